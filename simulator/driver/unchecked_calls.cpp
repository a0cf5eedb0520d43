#include "unchecked_calls.h"

#include "syntax.h"

namespace cudasim::compiler {
namespace {

bool names_memory_function(std::string_view name) {
  for (const std::string_view start : {"cudaMemcpy", "cudaMemset", "cudaMalloc", "cudaFree"}) {
    if (name.substr(0, start.size()) == start) return true;
  }
  return false;
}

// The colon of `a ? b : c` looks like a label's.
bool follows_question_mark(const Code& code, Index i) {
  for (Index before = i; before > code.enclosing(i) && !code.is(before, ";"); --before) {
    if (code.is(before, "?")) return true;
  }
  return false;
}

}  // namespace

bool starts_unchecked_call(const Code& code, Index i) {
  return !code[i].from_system_header && names_memory_function(code[i].text) &&
         code.is(i + 1, "(") && code.is(code.next(i + 1), ";") && code.is(code.enclosing(i), "{") &&
         !opens_class(code, code.enclosing(i)) && starts_statement(code, i) &&
         !(code.is(i - 1, ":") && follows_question_mark(code, i));
}

void lower_unchecked_call(Index i, Edits& edits) {
  edits.insert_before(i, " ::cudasim::Unchecked(), ");
}

}  // namespace cudasim::compiler
