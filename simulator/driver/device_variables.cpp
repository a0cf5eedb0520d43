#include "device_variables.h"

#include <algorithm>

#include "syntax.h"

namespace cudasim::compiler {
namespace {

// This alignment is how separate_device_variables knows them in the assembly.
constexpr const char* alignment_attribute = " __attribute__((aligned(4096))) ";

// As g++ for x86, clang, and g++ for Arm write it.
bool aligns_device_variable(std::string_view line) {
  for (const std::string_view directive : {"\t.align 4096", "\t.p2align\t12", "\t.align\t12"}) {
    if (line.substr(0, directive.size()) == directive) return true;
  }
  return false;
}

Index first_space_keyword(const Code& code, Range range) {
  return code.find(range, {"__device__", "__constant__", "__managed__"});
}

std::string space_of(const Code& code, Range declaration) {
  if (code.find(declaration, {"__managed__"}) != none) return "managed";
  return code.find(declaration, {"__constant__"}) != none ? "constant" : "device";
}

void register_variables(const Code& code, const Variables& variables, Edits& edits) {
  const Range declaration = variables.range;
  const bool is_extern = code.find(declaration, {"extern"}) != none;
  // A plain static local has a guard in host memory, which a kernel must not be seen to read.
  const std::string storage =
      at_namespace_scope(code, declaration.begin) ? "static" : "static thread_local";
  for (const Declarator& declarator : variables.declarators) {
    if (is_extern && !declarator.has_initializer) continue;
    const std::string name = code.spelling(declarator.name);
    edits.insert_before(declarator.end, alignment_attribute);
    edits.insert_after(
        declaration.end,
        " [[maybe_unused]] " + storage + " const bool " + edits.fresh_name("registered") +
            " = ::cudasim::register_variable(__builtin_addressof(" + name + "), sizeof(" + name +
            "), \"" + name + "\", ::cudasim::Space::" + space_of(code, declaration) + ");");
  }
}

}  // namespace

void lower_device_variables(const Code& code, Index keyword, Edits& edits) {
  if (qualifies_lambda(code, keyword)) return;
  const auto variables = parse_variables(code, keyword);
  if (!variables || code.find(variables->range, {"__shared__", "typedef", "using"}) != none) return;
  if (first_space_keyword(code, variables->range) != keyword) return;
  if (code.is(variables->range.begin, "template")) {
    throw code.unsupported(keyword, "variable templates in device memory");
  }
  if (!at_namespace_scope(code, keyword) &&
      code.find(variables->range, {"static", "extern"}) == none) {
    throw code.error(keyword, "declare a " + std::string(code[keyword].text) +
                                  " variable at file scope, outside any function or class");
  }
  register_variables(code, *variables, edits);
}

void lower_static_locals(const Code& code, Index keyword, Edits& edits) {
  if (code.is(keyword - 1, "__host__") || code.is(keyword + 1, "__host__")) return;
  const Index body = function_body(code, keyword);
  for (Index i = body; i < code.partner(body); ++i) {
    if (!code.is(i, "static") || opens_class(code, code.enclosing(i))) continue;
    const auto variables = parse_variables(code, i);
    if (!variables || first_space_keyword(code, variables->range) != none) continue;
    if (code.find(variables->range, {"__shared__", "const", "constexpr"}) != none) continue;
    register_variables(code, *variables, edits);
  }
}

std::string separate_device_variables(std::string_view assembly) {
  std::string separated;
  while (!assembly.empty()) {
    const std::string_view line =
        assembly.substr(0, std::min(assembly.find('\n'), assembly.size() - 1) + 1);
    if (aligns_device_variable(line)) separated += "\t.zero 4096\n";
    separated += line;
    assembly.remove_prefix(line.size());
  }
  return separated;
}

}  // namespace cudasim::compiler
