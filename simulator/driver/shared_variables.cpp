#include "shared_variables.h"

#include "syntax.h"

namespace cudasim::compiler {
namespace {

// A typedef cannot carry alignas, so the declaration's attributes move to a member of a struct
// that is declared after it. Returns the attributes, having erased them.
std::string take_attributes(const Code& code, Range declaration, Edits& edits) {
  std::string attributes;
  for (Index i = declaration.begin; i < declaration.end; i = code.next(i)) {
    const Range attribute{i, skip_attribute(code, i)};
    const bool belongs_to_type = code.is_any(i - 1, {"struct", "class", "union", "}"});
    if (attribute.end == i || (belongs_to_type && i > declaration.begin)) continue;
    attributes += ' ' + code.spelling(attribute);
    edits.erase(attribute);
  }
  return attributes;
}

Variables parse_shared(const Code& code, Index keyword) {
  const Index start = declaration_start(code, keyword);
  if (code.is(start, "template")) throw code.unsupported(keyword, "__shared__ variable templates");
  const auto variables = parse_variables(code, keyword);
  if (!variables) throw code.error(keyword, "expected a named variable and a ; after __shared__");
  for (const Declarator& declarator : variables->declarators) {
    if (!declarator.has_initializer) continue;
    throw code.error(declarator.end,
                     "a __shared__ variable cannot have an initializer; let one thread "
                     "set it, then call __syncthreads()");
  }
  return *variables;
}

}  // namespace

void SharedVariables::lower(const Code& code, Index keyword, Edits& edits) {
  const auto [declaration, declarators] = parse_shared(code, keyword);
  const bool is_dynamic = code.find(declaration, {"extern"}) != none;
  edits.replace(keyword, "typedef");
  for (Index i = declaration.begin; i < declaration.end; i = code.next(i)) {
    if (code.is_any(i, {"static", "extern"}) || code[i].kind == TokenKind::string) {
      edits.replace(i, "");
    }
  }

  std::string aligned_like = "char";
  const std::string attributes = take_attributes(code, declaration, edits);
  if (!attributes.empty()) {
    aligned_like = edits.fresh_name("alignment");
    edits.insert_after(declaration.end,
                       " struct " + aligned_like + " { char byte" + attributes + "; };");
  }

  for (const Declarator& declarator : declarators) {
    const std::string name = code.spelling(declarator.name);
    const std::string type = edits.fresh_name("shared");
    edits.replace(declarator.name.end - 1, type);
    if (is_dynamic && !dynamic_names_.insert(scope_identity(code, keyword) + ' ' + name).second) {
      continue;
    }
    const std::string address = is_dynamic ? "::cudasim::dynamic_shared()"
                                           : "::cudasim::place_shared(sizeof(" + type +
                                                 "), ::cudasim::strictest_alignment<" + type +
                                                 ", " + aligned_like + ">, \"" + name + "\")";
    edits.insert_after(declaration.end, " [[maybe_unused]] static thread_local " + type + "& " +
                                            name + " = *(" + type + "*)" + address + ";");
    if (!is_dynamic && !at_namespace_scope(code, keyword)) {
      edits.insert_after(declaration.end,
                         " (void)::cudasim::SharedRegistration<cudasim_kernel, struct " +
                             edits.fresh_name("tag") + ", sizeof(" + type + ")>::done;");
    }
  }
}

}  // namespace cudasim::compiler
