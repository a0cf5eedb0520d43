#include "ptx/scanner.h"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cstdlib>
#include <cstring>

namespace cudasim::ptx {
namespace {

constexpr int deepest_expression = 64;
constexpr std::size_t largest_variable = std::size_t{1} << 36;

bool is_digit(char c) { return c >= '0' && c <= '9'; }

bool is_name_character(char c) {
  return std::isalnum(static_cast<unsigned char>(c)) || c == '_' || c == '$' || c == '%';
}

// How tightly the operator that starts with this character binds, or 0 if there is none.
int binding_of(char sign) {
  constexpr std::string_view levels[] = {"|", "^", "&", "<>", "+-", "*"};
  for (int level = 0; level < int(std::size(levels)); ++level) {
    if (levels[level].find(sign) != std::string_view::npos) return level + 1;
  }
  return 0;
}

template <class To, class From>
To with_bits_of(From from) {
  To to{};
  std::memcpy(&to, &from, std::min(sizeof to, sizeof from));
  return to;
}

// One element of an initialiser: 7, name, generic(name)+4, or 0xFF00(name) for one of its bytes.
void parse_initial_value(Scanner& scanner, std::string_view type, Variable& variable) {
  const std::size_t at = variable.initial_bytes.size(), size = *bits_of_type(type) / 8;
  variable.initial_bytes.resize(at + size);
  Variable::Pointer pointer{at, 0, size, {}, 0};
  const bool is_masked = scanner.at_number();
  if (is_masked) {
    const std::uint64_t bits = scanner.number().as(type[1] == 'f' ? int(8 * size) : 0);
    if (!scanner.take('(')) {
      std::memcpy(&variable.initial_bytes[at], &bits, std::min(size, sizeof bits));
      return;
    }
    if (bits == 0) scanner.fail("an empty mask");
    pointer.first_byte = __builtin_ctzll(bits) / 8;
  }
  if (pointer.first_byte + size > sizeof(std::uint64_t)) scanner.fail("too wide an address");
  const bool is_generic = scanner.take("generic");
  if (is_generic) scanner.expect('(');
  pointer.symbol = scanner.word();
  if (is_generic) scanner.expect(')');
  if (scanner.peek() == '+' || scanner.peek() == '-') pointer.offset = scanner.integer_expression();
  if (is_masked) scanner.expect(')');
  variable.initial_pointers.push_back(pointer);
}

}  // namespace

std::uint64_t Number::as(int wanted_float_bits) const {
  if (wanted_float_bits < 32 || wanted_float_bits == float_bits) return bits;
  const double value = float_bits == 32   ? with_bits_of<float>(bits)
                       : float_bits == 64 ? with_bits_of<double>(bits)
                                          : double(std::int64_t(bits));
  return wanted_float_bits == 32 ? with_bits_of<std::uint64_t>(float(value))
                                 : with_bits_of<std::uint64_t>(value);
}

char Scanner::peek() {
  while (next_ < text_.size()) {
    const char c = text_[next_];
    if (c == ' ' || c == '\t' || c == '\n' || c == '\r') {
      ++next_;
    } else if (c == '/' && text_.substr(next_, 2) == "//") {
      skip_line();
    } else if (c == '/' && text_.substr(next_, 2) == "/*") {
      next_ = std::min(text_.find("*/", next_ + 2), text_.size() - 2) + 2;
    } else {
      return c;
    }
  }
  return 0;
}

bool Scanner::take(char punctuation) {
  if (peek() != punctuation) return false;
  ++next_;
  return true;
}

void Scanner::expect(char punctuation) {
  if (!take(punctuation)) fail(std::string("no ") + punctuation);
}

std::string_view Scanner::word() {
  const char first = peek();
  if (first != '.' && !is_name_character(first)) fail("no name");
  const std::size_t start = next_++;
  // Directives may touch, as in `.reg.b32`. Ours have a second part.
  const bool has_parts = first != '.' || text_.substr(start, 9) == ".cudasim.";
  for (; next_ < text_.size(); ++next_) {
    const char c = text_[next_];
    if (c == ':' && text_.substr(next_, 2) == "::") {
      ++next_;
    } else if (!is_name_character(c) && !(c == '.' && has_parts)) {
      break;
    }
  }
  return text_.substr(start, next_ - start);
}

bool Scanner::take(std::string_view wanted_word) {
  if (peek() != wanted_word.front()) return false;
  const std::size_t start = next_;
  if (word() == wanted_word) return true;
  next_ = start;
  return false;
}

bool Scanner::at_number() { return is_digit(peek()) || peek() == '-'; }

Number Scanner::number() {
  const bool negative = take('-');
  if (!is_digit(peek())) fail("no number");
  const std::size_t start = next_;
  std::string_view digits = word();
  const char prefix = digits.size() > 2 && digits[0] == '0' ? char(digits[1] | 0x20) : '\0';

  Number number;
  if (prefix != 'x' && prefix != 'f' && prefix != 'd' &&
      digits.find_first_of(".eE") != digits.npos) {
    const std::string text(text_.substr(start, 64));
    char* end = nullptr;
    number = {with_bits_of<std::uint64_t>(std::strtod(text.c_str(), &end)), 64};
    next_ = start + (end - text.c_str());
  } else {
    int base = digits[0] == '0' ? 8 : 10;
    if (prefix == 'x' || prefix == 'f' || prefix == 'd' || prefix == 'b') {
      base = prefix == 'b' ? 2 : 16;
      number.float_bits = prefix == 'f' ? 32 : prefix == 'd' ? 64 : 0;
      digits.remove_prefix(2);
    }
    if (digits.back() == 'U') digits.remove_suffix(1);
    const char *start = digits.data(), *end = start + digits.size();
    const auto read = std::from_chars(start, end, number.bits, base);
    if (read.ec != std::errc() || read.ptr != end) fail("a bad number");
  }
  if (negative) {
    number.bits = number.float_bits ? number.bits ^ std::uint64_t{1} << (number.float_bits - 1)
                                    : 0 - number.bits;
  }
  return number;
}

// Results wrap around, so they are worked out unsigned.
std::int64_t Scanner::integer_expression(int least_binding) {
  std::uint64_t left = factor();
  for (char sign = peek(); binding_of(sign) >= least_binding; sign = peek()) {
    ++next_;
    if (sign == '<' || sign == '>') expect(sign);
    const std::uint64_t right = integer_expression(binding_of(sign) + 1);
    if (sign == '|') left |= right;
    if (sign == '^') left ^= right;
    if (sign == '&') left &= right;
    if (sign == '<') left <<= right % 64;
    if (sign == '>') left = std::int64_t(left) >> right % 64;
    if (sign == '+') left += right;
    if (sign == '-') left -= right;
    if (sign == '*') left *= right;
  }
  return std::int64_t(left);
}

std::int64_t Scanner::factor() {
  if (++nesting_ > deepest_expression) fail("too deep an expression");
  std::uint64_t value;
  if (take('+')) {
    value = factor();
  } else if (take('-')) {
    value = 0 - std::uint64_t(factor());
  } else if (take('~')) {
    value = ~factor();
  } else if (take('(')) {
    value = integer_expression();
    expect(')');
  } else {
    const Number read = number();
    if (read.float_bits) fail("a float in an expression");
    value = read.bits;
  }
  --nesting_;
  return std::int64_t(value);
}

std::size_t Scanner::count(std::size_t most) {
  const Number read = number();
  if (read.float_bits || read.bits > most) fail("too large a number");
  return read.bits;
}

std::string Scanner::quoted() {
  expect('"');
  std::string text;
  for (; next_ < text_.size() && text_[next_] != '"'; ++next_) {
    if (text_[next_] == '\\' && next_ + 1 < text_.size()) ++next_;
    text += text_[next_];
  }
  expect('"');
  return text;
}

void Scanner::skip_line() { next_ = std::min(text_.find('\n', next_), text_.size()); }

std::string_view Scanner::braces() {
  expect('{');
  const std::size_t start = next_;
  for (int depth = 1; depth > 0; ++next_) {
    const char c = peek();
    if (c == 0) fail("no }");
    depth += (c == '{') - (c == '}');
  }
  return text_.substr(start, next_ - 1 - start);
}

void Scanner::fail(const std::string& problem) const {
  const std::size_t at = std::min(next_, text_.size());
  const std::size_t start = at == 0 ? 0 : text_.rfind('\n', at - 1) + 1;
  std::string_view line =
      text_.substr(start, std::min<std::size_t>(text_.find('\n', at) - start, 120));
  line.remove_prefix(std::min(line.find_first_not_of(" \t"), line.size()));
  throw SyntaxError("the PTX `" + std::string(line) + "` (" + problem + ")");
}

std::optional<int> bits_of_type(std::string_view type) {
  if (type == ".pred") return 1;
  if (type == ".f16x2" || type == ".bf16x2") return 32;
  if (type == ".bf16") return 16;
  if (type.size() < 3 || std::string_view("bsuf").find(type[1]) == type.npos) return std::nullopt;
  for (const int bits : {8, 16, 32, 64, 128}) {
    if (type.substr(2) == std::to_string(bits)) return bits;
  }
  return std::nullopt;
}

std::optional<Space> space_named(std::string_view directive) {
  if (directive == ".global") return Space::global;
  if (directive == ".const") return Space::constant;
  if (directive == ".shared") return Space::shared;
  if (directive == ".local") return Space::local;
  if (directive == ".param") return Space::parameter;
  return std::nullopt;
}

Variable parse_variable(Scanner& scanner, Space space) {
  Variable variable;
  variable.space = space;
  std::string_view type;
  while (scanner.peek() == '.') {
    const std::string_view word = scanner.word();
    if (word == ".align") {
      const std::size_t alignment = scanner.count(1 << 16);
      if (__builtin_popcountll(alignment) != 1) scanner.fail("a bad alignment");
      // After the type, it speaks of what a pointer points to.
      if (type.empty()) variable.alignment = alignment;
    } else if (bits_of_type(word).value_or(0) >= 8) {
      type = word;
    }
  }
  if (type.empty()) scanner.fail("no type");
  variable.size = *bits_of_type(type) / 8;
  variable.alignment = std::max(variable.alignment, variable.size);
  variable.name = scanner.word();
  variable.is_array = scanner.peek() == '[';
  while (scanner.take('[')) {
    const std::size_t most = largest_variable / std::max<std::size_t>(variable.size, 1);
    variable.size *= scanner.peek() == ']' ? 0 : scanner.count(most);
    scanner.expect(']');
  }

  if (!scanner.take('=')) return variable;
  const bool is_list = scanner.take('{');
  do parse_initial_value(scanner, type, variable);
  while (is_list && scanner.take(','));
  if (is_list) scanner.expect('}');
  variable.size = std::max(variable.size, variable.initial_bytes.size());
  return variable;
}

}  // namespace cudasim::ptx
