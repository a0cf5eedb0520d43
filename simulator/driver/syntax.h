// Just enough of C++'s grammar to find declarations, without knowing which names are types.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "code.h"

namespace cudasim::compiler {

// One of the names in `float tile[32][33], *rows[32];`.
struct Declarator {
  Range name;  // several tokens if it is qualified
  Index end;   // the token after it: the start of its initializer, a comma or the semicolon
  bool has_initializer;
};

struct Variables {
  Range range;  // from the first specifier to the semicolon, which is at range.end
  std::vector<Declarator> declarators;
};

// The first token of the declaration or statement that holds token i.
Index declaration_start(const Code& code, Index i);

bool starts_statement(const Code& code, Index i);

// The variables of the declaration that has a specifier here; nothing if it declares a function.
std::optional<Variables> parse_variables(const Code& code, Index specifier);

// The `{` of the body of the function or lambda whose head holds token i; none if it has no body.
Index function_body(const Code& code, Index i);

// Whether the __host__ or __device__ at i follows a lambda's captures.
bool qualifies_lambda(const Code& code, Index i);

// The token after the attribute, such as alignas(16) or [[nodiscard]], that starts at i; else i.
Index skip_attribute(const Code& code, Index i);

// Whether the parenthesis at i holds the condition of an if, for, while or switch.
bool opens_condition(const Code& code, Index i);

// Whether the brace at i opens a namespace or an extern "C" block.
bool opens_namespace(const Code& code, Index i);

// Whether the brace at i opens the members of a class, struct, union or enum.
bool opens_class(const Code& code, Index i);

bool at_namespace_scope(const Code& code, Index i);

// The same text for all tokens of one scope, even of a namespace that is opened twice.
std::string scope_identity(const Code& code, Index i);

}  // namespace cudasim::compiler
