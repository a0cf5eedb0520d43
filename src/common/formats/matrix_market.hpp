// Matrix Market files (.mtx), the format of the SuiteSparse collection and of scipy.io.mmwrite.
#pragma once

#include <algorithm>
#include <cctype>
#include <charconv>
#include <climits>
#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <numeric>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include "../files.hpp"
#include "../status.hpp"
#include "../text.hpp"
#include "plain_text.hpp"

namespace ladder {

// Compressed sparse rows. Row r owns entries row_starts[r] up to row_starts[r + 1], sorted by
// column, each column at most once. Indices count from 0.
struct SparseMatrix {
  size_t entries() const { return values.size(); }

  double at(int row, int col) const {
    const auto first = columns.begin() + row_starts[row];
    const auto last = columns.begin() + row_starts[row + 1];
    const auto found = std::lower_bound(first, last, col);
    return found != last && *found == col ? values[found - columns.begin()] : 0.0;
  }

  int rows = 0, cols = 0;
  std::vector<int> row_starts{0};
  std::vector<int> columns;
  std::vector<double> values;
};

namespace matrix_market {

// Every row and column costs memory, however short the file, so few may go without an entry.
constexpr int64_t spare_side = 1 << 22, side_per_entry = 16;
constexpr int64_t most_entries = INT_MAX / 2;  // mirroring may double them

class Parser {
 public:
  Parser(std::string_view text, std::string name) : rest_(text), name_(std::move(name)) {}

  SparseMatrix parse() {
    read_banner();
    read_sizes();
    dense_ ? read_array() : read_coordinates();
    if (next_data_line()) {
      refuse(format("more entries than the %lld that line %u promises", promised_, size_line_));
    }
    return compress();
  }

 private:
  enum class Field { real, integer, pattern };
  enum class Symmetry { general, symmetric, skew };

  struct Entry {
    int row, col;
    double value;
    unsigned line;
    bool mirrored;
  };

  [[noreturn]] void refuse(const std::string& cause) const { refuse(cause, line_); }
  [[noreturn]] void refuse(const std::string& cause, unsigned line) const {
    throw BadInput(format("%s, line %u: %s", name_.c_str(), std::max(line, 1u), cause.c_str()));
  }

  static std::string lower_case(std::string_view word) {
    std::string text(word);
    for (char& letter : text) letter = std::tolower(static_cast<unsigned char>(letter));
    return text;
  }

  // Splits the next line that is not blank into words_. A banner has the most that matter: five.
  bool next_line() {
    constexpr std::string_view blanks = " \t";
    for (words_.clear(); words_.empty() && !rest_.empty(); ++line_) {
      const std::string_view line = take_line(rest_);
      for (size_t at = line.find_first_not_of(blanks); at != line.npos && words_.size() <= 5;) {
        const size_t end = line.find_first_of(blanks, at);
        words_.push_back(line.substr(at, end - at));
        at = line.find_first_not_of(blanks, end);
      }
    }
    return !words_.empty();
  }

  bool next_data_line() {
    const auto opens_comment = [](std::string_view word) { return word[0] == '%'; };
    while (next_line()) {
      words_.erase(std::find_if(words_.begin(), words_.end(), opens_comment), words_.end());
      if (!words_.empty()) return true;
    }
    return false;
  }

  void expect_words(size_t count, const char* meaning) const {
    if (words_.size() == count) return;
    const bool too_few = words_.size() < count;
    refuse(format("%sexpected %s, and found too %s numbers",
                  too_few && rest_.empty() ? "the file is cut short: " : "", meaning,
                  too_few ? "few" : "many"));
  }

  int64_t whole_number(std::string_view word, const char* what, int64_t least, int64_t most) const {
    int64_t number = 0;
    const char* const end = word.data() + word.size();
    const auto [stop, error] = std::from_chars(word.data() + (word[0] == '+'), end, number);
    if (error == std::errc() && stop == end && number >= least && number <= most) return number;
    refuse(format("%s %s is not a whole number from %lld to %lld", what, shown(word).c_str(),
                  static_cast<long long>(least), static_cast<long long>(most)));
  }

  double value(std::string_view word) const {
    std::string digits = lower_case(word);
    std::replace(digits.begin(), digits.end(), 'd', 'e');  // Fortran writes 1.5D+03
    char* stop = nullptr;
    const double number = std::strtod(digits.c_str(), &stop);
    if (stop != digits.c_str() + digits.size() || !std::isfinite(number) ||
        digits.find('x') != digits.npos) {
      refuse("the value " + shown(word) + " is not a finite decimal number");
    }
    if (field_ == Field::integer && number != std::floor(number)) {
      refuse("the header says integer, but the value is " + shown(word));
    }
    return number;
  }

  void read_banner() {
    if (rest_.substr(0, 2) == "\x1f\x8b") refuse("the file is compressed; unpack it first");
    if (!next_line()) refuse("the file is empty");
    const std::string mark = lower_case(words_[0]);
    if ((mark != "%%matrixmarket" && mark != "%matrixmarket") || words_.size() != 5 ||
        lower_case(words_[1]) != "matrix") {
      refuse("expected a header such as \"%%MatrixMarket matrix coordinate real general\"");
    }

    const std::string layout = lower_case(words_[2]);
    dense_ = layout == "array";
    if (!dense_ && layout != "coordinate") refuse(shown(layout) + " is not coordinate or array");

    const std::string field = lower_case(words_[3]);
    if (field == "integer" || field == "unsigned-integer") {
      field_ = Field::integer;
    } else if (field == "pattern") {
      field_ = Field::pattern;
      if (dense_) refuse("an array must have values, so it cannot be a pattern");
    } else if (field != "real" && field != "double") {
      refuse(shown(field) + " values are not supported, only real, integer and pattern");
    }

    const std::string symmetry = lower_case(words_[4]);
    if (symmetry == "symmetric" || symmetry == "hermitian") {  // the same, for real values
      symmetry_ = Symmetry::symmetric;
    } else if (symmetry == "skew-symmetric") {
      symmetry_ = Symmetry::skew;
    } else if (symmetry != "general") {
      refuse(shown(symmetry) + " is not general, symmetric or skew-symmetric");
    }
  }

  void read_sizes() {
    if (!next_data_line()) refuse("the file is cut short: it ends before the matrix's size");
    size_line_ = line_;
    expect_words(dense_ ? 2 : 3, dense_ ? "ROWS COLUMNS" : "ROWS COLUMNS ENTRIES");
    rows_ = whole_number(words_[0], "the row count", 1, INT_MAX - 1);
    cols_ = whole_number(words_[1], "the column count", 1, INT_MAX - 1);
    if (symmetry_ != Symmetry::general && rows_ != cols_) {
      refuse(format("a symmetric or skew matrix must be square, not %d x %d", rows_, cols_));
    }

    const int64_t rows = rows_;
    promised_ = !dense_ ? whole_number(words_[2], "the entry count", 0, most_entries)
                : symmetry_ == Symmetry::general ? rows * cols_
                : symmetry_ == Symmetry::skew    ? rows * (rows - 1) / 2
                                                 : rows * (rows + 1) / 2;
    if (promised_ > most_entries) {
      refuse(format("%d x %d is too large: the limit is %d entries", rows_, cols_,
                    static_cast<int>(most_entries)));
    }
    const long long longest_side = spare_side + side_per_entry * promised_;
    if (std::max(rows_, cols_) > longest_side) {
      refuse(format("%d x %d is too large for %lld entries: the limit is %lld a side", rows_, cols_,
                    promised_, longest_side));
    }
  }

  // Memory grows with the entries that are really there, never with the promise.
  void next_entry(size_t words, const char* meaning) {
    if (!next_data_line()) {
      refuse(format("the file is cut short: it has %lld of the %lld entries that line %u promises",
                    found_, promised_, size_line_));
    }
    expect_words(words, meaning);
    ++found_;
  }

  void read_coordinates() {
    const bool pattern = field_ == Field::pattern;
    while (found_ < promised_) {
      next_entry(pattern ? 2 : 3, pattern ? "ROW COLUMN" : "ROW COLUMN VALUE");
      const int row = whole_number(words_[0], "row", 1, rows_);
      const int col = whole_number(words_[1], "column", 1, cols_);
      add(row - 1, col - 1, pattern ? 1.0 : value(words_[2]));
    }
  }

  // An array lists its columns in turn; with a symmetry, only their lower parts.
  void read_array() {
    for (int col = 0; col < cols_; ++col) {
      const int top = symmetry_ == Symmetry::general ? 0 : col + (symmetry_ == Symmetry::skew);
      for (int row = top; row < rows_; ++row) {
        next_entry(1, "one VALUE");
        if (const double number = value(words_[0]); number != 0) add(row, col, number);
      }
    }
  }

  void add(int row, int col, double number) {
    if (symmetry_ == Symmetry::skew && row == col && number != 0) {
      refuse("the header says skew-symmetric, but this diagonal entry is not zero");
    }
    entries_.push_back({row, col, number, line_, false});
    if (symmetry_ == Symmetry::general || row == col) return;
    entries_.push_back({col, row, symmetry_ == Symmetry::skew ? -number : number, line_, true});
  }

  // Repeated entries add up, as they do when a finite element matrix is assembled.
  SparseMatrix compress() {
    std::sort(entries_.begin(), entries_.end(), [](const Entry& a, const Entry& b) {
      return std::tie(a.row, a.col, a.line) < std::tie(b.row, b.col, b.line);
    });
    SparseMatrix matrix{rows_, cols_, std::vector<int>(rows_ + 1), {}, {}};
    const Entry* previous = nullptr;
    for (const Entry& entry : entries_) {
      if (previous && previous->row == entry.row && previous->col == entry.col) {
        if (previous->mirrored != entry.mirrored) {
          refuse(format("this entry mirrors line %u, but the header says that only one of each "
                        "pair is listed; if both are, call the matrix general",
                        previous->line),
                 entry.line);
        }
        matrix.values.back() += entry.value;
        if (std::isinf(matrix.values.back())) refuse("repeated entries overflow", entry.line);
      } else {
        matrix.columns.push_back(entry.col);
        matrix.values.push_back(entry.value);
        ++matrix.row_starts[entry.row + 1];
      }
      previous = &entry;
    }
    std::partial_sum(matrix.row_starts.begin(), matrix.row_starts.end(), matrix.row_starts.begin());
    return matrix;
  }

  std::string_view rest_;
  std::string name_;
  std::vector<std::string_view> words_;
  unsigned line_ = 0, size_line_ = 0;

  bool dense_ = false;
  Field field_ = Field::real;
  Symmetry symmetry_ = Symmetry::general;
  int rows_ = 0, cols_ = 0;
  long long promised_ = 0, found_ = 0;
  std::vector<Entry> entries_;
};

}  // namespace matrix_market

// The whole matrix, with a symmetric file's missing half filled in. Messages call the text `name`.
inline SparseMatrix parse_matrix_market(std::string_view bytes, const std::string& name) {
  return matrix_market::Parser(decode_text(bytes, name, Alphabet::ascii), name).parse();
}

inline SparseMatrix read_matrix_market(const std::string& path) {
  return parse_matrix_market(as_chars(read_file(path, /*most_bytes=*/size_t{2} << 30)), path);
}

}  // namespace ladder
