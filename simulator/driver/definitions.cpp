#include "definitions.h"

#include <algorithm>
#include <map>

#include "syntax.h"

namespace cudasim::compiler {
namespace {

using Kind = Definition::Kind;

Index after_semicolon(const Code& code, Range range) {
  const Index semicolon = code.find(range, {";"});
  return semicolon == none ? range.end : semicolon + 1;
}

Definition first_definition(const Code& code, Range range) {
  const Index begin = range.begin;
  if (code[begin].kind == TokenKind::directive) return {Kind::other, {begin, begin + 1}, none, ""};
  if (code.is(begin + 1, ":")) return {Kind::other, {begin, begin + 2}, none, ""};  // public:

  const Index brace = code.find(range, {"{", ";"});
  if (code.is(brace, "{") && code.partner(brace) != none) {
    if (opens_namespace(code, brace)) return {Kind::scope, {begin, code.next(brace)}, brace, ""};
    if (opens_class(code, brace)) {
      return {Kind::scope, {begin, after_semicolon(code, range)}, brace, ""};
    }
    const bool is_variable = !code.is(begin, "template") && parse_variables(code, begin);
    const Index body = is_variable ? none : function_body(code, begin);
    if (body != none) return {Kind::function, {begin, code.next(body)}, body, ""};
  }
  return {Kind::other, {begin, after_semicolon(code, range)}, none, ""};
}

// Qualifiers are left out because they often come from a macro that tests __CUDA_ARCH__.
std::string key_of(const Code& code, const Definition& definition) {
  const Index begin = definition.range.begin;
  // Headers open the same namespace and repeat the same pragmas many times.
  const bool needs_location =
      opens_namespace(code, definition.body) || code[begin].kind == TokenKind::directive;
  std::string key = needs_location ? code.location(begin) : "";
  const Index end = definition.body == none ? definition.range.end : definition.body;
  for (Index i = begin; i < end; ++i) {
    if (!code.is_any(i, {"__host__", "__device__", "__constant__"})) {
      key.append(" ").append(code[i].text);
    }
  }
  return key;
}

}  // namespace

std::vector<Definition> split_definitions(const Code& code, Range range) {
  std::vector<Definition> definitions;
  std::map<std::string, int> times_seen;
  while (range.begin < range.end) {
    Definition definition = first_definition(code, range);
    const std::string key = key_of(code, definition);
    definition.key = key + " #" + std::to_string(++times_seen[key]);
    range.begin = definition.range.end;
    definitions.push_back(std::move(definition));
  }
  return definitions;
}

}  // namespace cudasim::compiler
