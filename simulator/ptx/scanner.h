// Reads PTX a token at a time.
#pragma once

#include <optional>

#include "ptx/module.h"

namespace cudasim::ptx {

struct Number {
  std::uint64_t bits = 0;
  int float_bits = 0;  // 32 or 64, or 0 for an integer

  // The same value as a float of that many bits. With 0, as it is.
  std::uint64_t as(int wanted_float_bits) const;
};

class Scanner {
 public:
  explicit Scanner(std::string_view text) : text_(text) {}

  // The next token's first character, or 0 at the end.
  char peek();
  bool take(char punctuation);
  void expect(char punctuation);

  // A name, an opcode with its modifiers, or one directive.
  std::string_view word();
  bool take(std::string_view wanted_word);

  bool at_number();
  Number number();
  std::int64_t integer_expression(int least_binding = 1);
  std::size_t count(std::size_t most);
  std::string quoted();

  void skip_line();
  std::string_view braces();  // what is between the next { and its }

  [[noreturn]] void fail(const std::string& problem) const;

 private:
  std::int64_t factor();

  std::string_view text_;
  std::size_t next_ = 0;
  int nesting_ = 0;
};

// The size of a type such as ".b32", or nothing for another word. A predicate has 1 bit.
std::optional<int> bits_of_type(std::string_view type);

std::optional<Space> space_named(std::string_view directive);

// What follows a declaration's state space: `.align 4 .b8 name[16] = {...}`.
Variable parse_variable(Scanner& scanner, Space space);

}  // namespace cudasim::ptx
