// LLVM's IR as text, taken apart only as far as the driver's changes need. The forms are those that
// clang 14 and later print, with typed pointers (`i8*`) or without (`ptr`).
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace cudasim::driver::ir {

struct Function {
  std::string name;
  std::string head;               // the `define` line
  std::vector<std::string> body;  // an instruction or a label a line
};

struct Module {
  explicit Module(std::string_view text);
  std::string text() const;

  // Adds the line, unless it is there.
  void declare(const std::string& declaration);

  std::vector<std::string> globals;  // types, variables, declarations and attributes
  std::vector<Function> functions;
  std::vector<std::string> named_metadata;
  std::vector<std::string> metadata;  // at N, what follows `!N = `
};

// The name after the first `@`.
std::string_view first_symbol(std::string_view text);

// The items of a list, up to the bracket that closes it or the end. Inner lists stay whole.
std::vector<std::string_view> list_items(std::string_view text);

// Likewise for the parts of one item, which spaces separate.
std::vector<std::string_view> words(std::string_view text);

// The type that an operand starts with.
std::string_view type_of(std::string_view operand);

// The function that an instruction calls by name; else empty.
std::string_view callee(std::string_view instruction);

// The arguments of such a call, or the parameters in a function's head.
std::vector<std::string_view> arguments(std::string_view instruction);

// Replaces a value's name in a line, except where the line defines it.
void replace_uses(std::string& line, const std::string& symbol, const std::string& replacement);

// The number of the metadata after `!dbg`, or -1.
long debug_node(std::string_view line);

// `, !dbg !N`, or nothing for -1.
std::string debug_suffix(long node);

}  // namespace cudasim::driver::ir
