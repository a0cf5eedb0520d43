#include "translator.h"

#include "device_variables.h"
#include "edits.h"
#include "kernels.h"
#include "launches.h"
#include "shared_variables.h"
#include "syntax.h"
#include "unchecked_calls.h"

namespace cudasim::compiler {
namespace {

// The label in `void f() asm("g");` starts no statement, and stays.
void lower_asm(const Code& code, Index keyword, Edits& edits) {
  if (code[keyword].from_system_header || !starts_statement(code, keyword)) return;
  Index open = keyword + 1;
  while (code.is_word(open)) ++open;
  if (!code.is(open, "(") || code.partner(open) == none) return;
  const bool is_compiler_barrier =
      code.is(open + 1, "\"\"") && code[open + 2].kind != TokenKind::string;
  if (is_compiler_barrier) return;
  if (at_namespace_scope(code, keyword)) {
    throw code.unsupported(keyword, "inline PTX at file scope");
  }
  edits.erase({keyword, code.next(open)});
  edits.replace(keyword, "::cudasim::unsupported(\"inline PTX\")");
}

// A call that is not inlined hides some accesses (see run_kernel), so __noinline__ is dropped.
// The C++ library has the same word inside __attribute__((...)).
void lower_noinline(const Code& code, Index keyword, Edits& edits) {
  if (!code.is(code.enclosing(keyword), "(") && !code.is(code.enclosing(keyword), "[")) {
    edits.replace(keyword, "");
  }
}

// Clang would obey #pragma unroll, and one access in the source would become many.
bool is_nvcc_pragma(const Token& token) {
  if (token.kind != TokenKind::directive) return false;
  const Tokenized words = tokenize(token.text.substr(1), "");
  if (words.tokens.size() < 3 || words.tokens[0].text != "pragma") return false;
  const std::string_view name = words.tokens[1].text;
  return name == "unroll" || name == "nounroll" || name.substr(0, 3) == "nv_";
}

}  // namespace

std::string translate(const Code& code) {
  Edits edits;
  SharedVariables shared_variables;
  std::vector<Index> kernels;
  for (Index i = 0; i < code.size(); ++i) {
    if (opens_launch(code, i)) {
      lower_launch(code, i, edits);
    } else if (code.is(i, "__global__")) {
      kernels.push_back(i);
      lower_kernel(code, i, edits);
      lower_static_locals(code, i, edits);
    } else if (code.is(i, "__shared__")) {
      shared_variables.lower(code, i, edits);
    } else if (code.is_any(i, {"__device__", "__constant__", "__managed__"})) {
      edits.replace(i, "");
      lower_device_variables(code, i, edits);
      if (code.is(i, "__device__")) lower_static_locals(code, i, edits);
    } else if (code.is_any(i, {"__launch_bounds__", "__cluster_dims__"})) {
      edits.erase({i, skip_attribute(code, i)});
    } else if (code.is(i, "__host__") || is_nvcc_pragma(code[i])) {
      edits.replace(i, "");
    } else if (code.is(i, "__noinline__")) {
      lower_noinline(code, i, edits);
    } else if (code.is_any(i, {"asm", "__asm", "__asm__"})) {
      lower_asm(code, i, edits);
    } else if (starts_unchecked_call(code, i)) {
      lower_unchecked_call(i, edits);
    }
  }
  refuse_plain_calls(code, kernels);
  return edits.apply_to(code);
}

}  // namespace cudasim::compiler
