#include "runner/class/csv.hpp"

namespace runner {
namespace {

// The length of the UTF-8 character that `text` starts with, or 0 if XML does not allow it.
size_t allowed_character(std::string_view text) {
  const auto byte = [&](size_t i) -> unsigned { return static_cast<unsigned char>(text[i]); };
  if (byte(0) < 0x80)
    return byte(0) >= ' ' || byte(0) == '\t' || byte(0) == '\n' || byte(0) == '\r';
  const size_t length = byte(0) < 0xc0 ? 0 : byte(0) < 0xe0 ? 2 : byte(0) < 0xf0 ? 3 : 4;
  if (length == 0 || length > text.size() || byte(0) > 0xf4) return 0;
  unsigned code = byte(0) & (0x7f >> length);
  for (size_t i = 1; i < length; ++i) {
    if (byte(i) >> 6 != 2) return 0;
    code = code << 6 | (byte(i) & 0x3f);
  }
  constexpr unsigned least_of_length[] = {0, 0, 0x80, 0x800, 0x10000};
  const bool is_reserved = (code >= 0xd800 && code < 0xe000) || code == 0xfffe || code == 0xffff;
  return code < least_of_length[length] || code > 0x10ffff || is_reserved ? 0 : length;
}

// Whether a spreadsheet would run it as a formula, or respell it as a number or date: 007, 1e5,
// 3-4.
bool spreadsheet_would_change(std::string_view cell) {
  const size_t start = cell.find_first_not_of(" \t\r\n");
  if (start == cell.npos) return false;
  if (std::string_view("=+-@").find(cell[start]) != cell.npos) return true;
  if (cell.find_first_not_of("0123456789") == cell.npos)
    return (cell[0] == '0' && cell.size() > 1) || cell.size() > 11;
  return cell.find_first_of("0123456789") != cell.npos &&
         cell.find_first_not_of("0123456789 .,:/%eE+-") == cell.npos;
}

}  // namespace

Table parse_csv(std::string_view text, char delimiter) {
  Table table(1, Words(1));
  bool in_quotes = false;
  for (size_t at = 0; at < text.size(); ++at) {
    std::string& cell = table.back().back();
    const char c = text[at];
    if (in_quotes && text.substr(at, 2) == "\"\"") {
      cell += text[++at];
    } else if (c == '"' && (in_quotes || trimmed(cell).empty())) {
      in_quotes = !in_quotes;
    } else if (!in_quotes && c == delimiter) {
      table.back().emplace_back();
    } else if (!in_quotes && (c == '\n' || c == '\r')) {
      at += text.substr(at, 2) == "\r\n";
      table.emplace_back(1);
    } else {
      cell += c;
    }
  }
  for (Words& row : table) {
    for (std::string& cell : row) cell = trimmed(replaced(cell, "\u00a0", " "));
  }
  return table;
}

std::string as_text(std::string_view bytes) {
  std::string text;
  while (!bytes.empty()) {
    const size_t length = allowed_character(bytes);
    text += length ? std::string(bytes.substr(0, length))
                   : format("\\x%02x", static_cast<unsigned char>(bytes[0]));
    bytes.remove_prefix(std::max<size_t>(length, 1));
  }
  return text;
}

std::string csv_cell(std::string_view bytes) {
  std::string text = (spreadsheet_would_change(bytes) ? "'" : "") + as_text(bytes);
  if (text.find_first_of("\",;\t\r\n") == text.npos) return text;
  std::string cell = "\"";
  for (const char c : text) cell.append(c == '"' ? 2 : 1, c);
  return cell + '"';
}

std::string to_csv(const Table& table) {
  std::string csv;
  for (Words row : table) {
    for (std::string& cell : row) cell = csv_cell(cell);
    csv += joined(row, ",") + "\r\n";
  }
  // Without a byte-order mark, Excel misreads all but ASCII.
  const bool is_ascii =
      std::all_of(csv.begin(), csv.end(), [](unsigned char c) { return c < 0x80; });
  return is_ascii ? csv : "\xef\xbb\xbf" + csv;
}

}  // namespace runner
