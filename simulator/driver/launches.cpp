#include "launches.h"

#include "syntax.h"

namespace cudasim::compiler {
namespace {

constexpr int chevrons = 3;

bool is_three(const Code& code, Index i, std::string_view symbol) {
  return code.is(i, symbol) && code.is(i + 1, symbol) && code.is(i + 2, symbol);
}

bool is_name(const Code& code, Index i) {
  return code.is_word(i) && !code.is_any(i, {"return", "else", "do"});
}

// Whether token i can be the last of an expression like ns::k<T>, table[i] or pick(size).
bool ends_operand(const Code& code, Index i) {
  if (code.is_any(i, {")", "]"})) {
    const Index open = code.partner(i);
    return open != none && !opens_condition(code, open) && skip_attribute(code, open) == open;
  }
  return is_name(code, i) || (code.is(i, ">") && code.opening_angle(i) != none);
}

// The first token of the expression that ends just before `end`.
Index operand_start(const Code& code, Index end) {
  Index i = end;
  while (ends_operand(code, i - 1)) {
    i = code.is(i - 1, ">") ? code.opening_angle(i - 1) : code.previous(i);
    if (!code.is_word(i)) continue;
    if (code.is(i - 1, "template")) --i;
    if (!code.is_any(i - 1, {"::", ".", "->"})) break;
    --i;
    if (code.is(i, "::") && code.is(i - 1, ")") && !code.is(code.previous(i) - 1, "decltype")) {
      break;
    }
  }
  return i;
}

// The last `>>>(` of the statement: an earlier one closes templates, as in size<A<B<int>>>().
Index closing_chevrons(const Code& code, Index open) {
  Index close = none;
  for (Index i = open + chevrons; i < code.size(); i = code.next(i)) {
    if (code.is(i, ";") || code.is_closing(i) || opens_launch(code, i)) break;
    if (is_three(code, i, ">") && code.is(i + chevrons, "(")) close = i;
  }
  return close;
}

}  // namespace

bool opens_launch(const Code& code, Index i) {
  return is_three(code, i, "<") && !code.is_any(i - 1, {"operator", "<"});
}

void lower_launch(const Code& code, Index open, Edits& edits) {
  const Range kernel{operand_start(code, open), open};
  if (kernel.begin == open) throw code.error(open, "expected the name of a kernel before <<<");
  const Index close = closing_chevrons(code, open);
  const Index last = close == none ? none : code.partner(close + chevrons);
  if (last == none) {
    throw code.error(open, "a launch is written kernel<<<grid, block>>>(arguments)");
  }
  // The kernel's name moves; the configuration and the arguments stay on their lines.
  edits.erase({kernel.begin, open + chevrons});
  edits.replace(kernel.begin, "(::cudasim::push_launch(");
  edits.erase({close, close + chevrons});
  edits.replace(close, "), " + code.spelling(kernel));
  edits.insert_after(last, ")");
}

}  // namespace cudasim::compiler
