#include "syntax.h"

namespace cudasim::compiler {
namespace {

bool is_directive(const Code& code, Index i) { return code[i].kind == TokenKind::directive; }

bool is_specifier(const Code& code, Index i) {
  return code.is_any(i,
                     {"const", "volatile", "static", "extern", "constexpr", "inline", "__restrict",
                      "__restrict__", "__device__", "__shared__", "__constant__", "__managed__"});
}

// Steps over one token, one pair of brackets or one list of template arguments.
Index step(const Code& code, Index i) {
  const Index close = code.is(i, "<") && code.is_word(i - 1) ? code.closing_angle(i) : none;
  return close != none ? close + 1 : code.next(i);
}

// Tells `int count(0)` from `int count(int)`. A lone name in the brackets reads as a type.
bool opens_arguments(const Code& code, Index i) {
  return code[i + 1].kind == TokenKind::number || code[i + 1].kind == TokenKind::character ||
         code.is_any(i + 1, {"-", "true", "false", "nullptr"});
}

Range with_qualifiers(const Code& code, Index name) {
  Index begin = name;
  while (code.is(begin - 1, "::") && code.is_word(begin - 2)) begin -= 2;
  return {begin, name + 1};
}

// The name is the last word before the initializer. Reads from `start`, type and all.
std::optional<Declarator> parse_declarator(const Code& code, Index start) {
  Index name = none;
  bool name_is_final = false;
  for (Index i = start; i < code.size() && !code.is(i, "operator");) {
    if (skip_attribute(code, i) != i) {
      i = skip_attribute(code, i);
    } else if (code.is_any(i, {"decltype", "typeof", "__typeof__"})) {
      i = code.next(i + 1);
    } else if (code.is(i, "{") && opens_class(code, i)) {
      name = none;
      i = code.next(i);
    } else if (code.is(i, "(") && !name_is_final && code.is_any(i + 1, {"*", "&"})) {
      const auto inner = parse_declarator(code, i + 1);  // as in float (*rows)[32]
      if (!inner) return std::nullopt;
      name = inner->name.end - 1;
      name_is_final = true;
      i = code.next(i);
    } else if (code.is(i, "(") && name_is_final) {
      i = code.next(i);  // the parameters of a function pointer
    } else if (code.is_any(i, {",", ";", "=", "{", "("}) || code.is_closing(i)) {
      if (name == none || (code.is(i, "(") && !opens_arguments(code, i))) return std::nullopt;
      return Declarator{with_qualifiers(code, name), i, code.is_any(i, {"=", "{", "("})};
    } else {
      if (code.is_word(i) && !name_is_final && !is_specifier(code, i)) name = i;
      i = step(code, i);
    }
  }
  return std::nullopt;
}

}  // namespace

Index declaration_start(const Code& code, Index i) {
  while (i - 1 > code.enclosing(i) && !code.is_any(i - 1, {";", "}"}) &&
         !is_directive(code, i - 1)) {
    if (code.is(i - 1, ":")) break;  // a label
    i = code.previous(i);
  }
  return i;
}

bool starts_statement(const Code& code, Index i) {
  return declaration_start(code, i) == i || code.is_any(i - 1, {"else", "do"}) ||
         opens_condition(code, code.previous(i));
}

std::optional<Variables> parse_variables(const Code& code, Index specifier) {
  std::vector<Declarator> declarators;
  for (Index i = specifier;; ++i) {
    const auto declarator = parse_declarator(code, i);
    if (!declarator) return std::nullopt;
    declarators.push_back(*declarator);
    for (i = declarator->end; !code.is_any(i, {",", ";"}); i = step(code, i)) {
      if (i >= code.size() || code.is_closing(i)) return std::nullopt;
    }
    if (code.is(i, ";")) return Variables{{declaration_start(code, specifier), i}, declarators};
  }
}

Index function_body(const Code& code, Index i) {
  bool in_member_initializers = false;
  while (i < code.size() && !code.is(i, ";") && !code.is_closing(i)) {
    if (code.is(i, ":")) in_member_initializers = true;
    const bool initializes_member =
        in_member_initializers && (code.is_word(i - 1) || code.is(i - 1, ">"));
    if (code.is(i, "{") && !initializes_member) return code.partner(i) == none ? none : i;
    i = code.is(i - 1, "operator") ? code.next(i) : step(code, i);
  }
  return none;
}

bool qualifies_lambda(const Code& code, Index i) {
  while (code.is_any(i - 1, {"__host__", "__device__"})) --i;
  return code.is(i - 1, "]") && skip_attribute(code, code.previous(i)) != i;
}

Index skip_attribute(const Code& code, Index i) {
  if (code.is(i, "[") && code.is(i + 1, "[")) return code.next(i);
  const bool is_attribute =
      code.is_any(i, {"__attribute__", "alignas", "__launch_bounds__", "__cluster_dims__"});
  return is_attribute && code.is(i + 1, "(") ? code.next(i + 1) : i;
}

bool opens_condition(const Code& code, Index i) {
  return code.is(i, "(") && code.is_any(i - 1, {"if", "constexpr", "for", "while", "switch"});
}

bool opens_namespace(const Code& code, Index i) {
  if (!code.is(i, "{")) return false;
  if (code.is(i - 2, "extern") && code[i - 1].kind == TokenKind::string) return true;
  return code.find({declaration_start(code, i), i}, {"namespace"}) != none;
}

bool opens_class(const Code& code, Index brace) {
  Index i = brace;
  while (i - 1 > code.enclosing(brace) && !code.is_any(i - 1, {";", "}"})) i = code.previous(i);
  while (i < brace && !code.is_any(i, {"struct", "class", "union", "enum"})) i = step(code, i);
  if (i >= brace) return false;
  if (code.is_any(++i, {"struct", "class"})) ++i;  // enum class
  while (skip_attribute(code, i) != i) i = skip_attribute(code, i);
  if (code.is_word(i)) ++i;
  while (code.is_any(i, {"<", "::", "final"}) || code.is(i - 1, "::")) i = step(code, i);
  return i == brace || code.is(i, ":");
}

bool at_namespace_scope(const Code& code, Index i) {
  return code.enclosing(i) == none || opens_namespace(code, code.enclosing(i));
}

std::string scope_identity(const Code& code, Index i) {
  const Index brace = code.enclosing(i);
  if (brace == none) return "";
  if (!opens_namespace(code, brace)) return std::to_string(brace);
  const Index keyword = code.find({declaration_start(code, brace), brace}, {"namespace"});
  const std::string outer = scope_identity(code, brace);
  return keyword == none ? outer : outer + "::" + code.spelling({keyword + 1, brace});
}

}  // namespace cudasim::compiler
