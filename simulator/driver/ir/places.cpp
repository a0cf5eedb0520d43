#include "driver/ir/places.h"

#include "driver/headers.h"
#include "driver/text.h"

namespace cudasim::driver::ir {
namespace {

bool is_location(std::string_view node) {
  return starts_with(node, "!DILocation(") || starts_with(node, "distinct !DILocation(");
}

bool is_function(std::string_view node) { return starts_with(node, "distinct !DISubprogram("); }

std::string location(long place, long scope) {
  return "!DILocation(line: " + std::to_string(place) + ", scope: !" + std::to_string(scope) + ')';
}

// IR writes an awkward byte as `\` and two hex digits, and a backslash as two.
std::string unescaped(std::string_view text) {
  std::string bytes;
  for (size_t i = 0; i < text.size(); ++i) {
    const bool is_escaped = text[i] == '\\';
    if (is_escaped) ++i;
    if (is_escaped && text[i] != '\\') {
      bytes += static_cast<char>(std::stoi(std::string(text.substr(i++, 2)), nullptr, 16));
    } else {
      bytes += text[i];
    }
  }
  return bytes;
}

void set_field(std::string& node, std::string_view label, const std::string& value) {
  const size_t found = node.rfind(label);
  if (found == std::string::npos) return;
  const size_t start = found + label.size();
  node.replace(start, node.find_first_of(",)", start) - start, value);
}

}  // namespace

Places::Places(Module& module) : module_(module) {
  std::vector<std::string> renumbered = module.metadata;
  for (long node = 0; node < static_cast<long>(renumbered.size()); ++node) {
    std::string& text = renumbered[node];
    if (is_location(text)) {
      text = location(place_of_node(node), outermost_scope(node));
    } else if (is_function(text)) {
      const std::string place = std::to_string(place_of_node(node));
      set_field(text, ", line: ", place);
      set_field(text, ", scopeLine: ", place);
    } else if (starts_with(text, "distinct !DICompileUnit(")) {
      set_field(text, "emissionKind: ", "DebugDirectivesOnly");
      set_field(text, "debugInfoForProfiling: ", "false");
    }
  }
  module.metadata = std::move(renumbered);
}

long Places::of(std::string_view line) const {
  const auto found = node_places_.find(debug_node(line));
  return found == node_places_.end() ? 0 : found->second;
}

Position Places::position(long place) const {
  const Place& found = places_.at(place - 1);
  return {files_[found.file - 1].path, found.line, found.column};
}

bool Places::is_users(long place) const {
  return place != 0 && !files_[places_[place - 1].file - 1].is_library;
}

long Places::users_place(long place) const {
  while (place != 0 && !is_users(place)) place = places_[place - 1].inlined_into;
  return place;
}

long Places::forgiving_copy(long node) {
  if (node < 0 || node_places_[node] == 0) return node;
  Place place = places_[node_places_[node] - 1];
  place.forgives_unwritten = true;
  module_.metadata.push_back(location(number(place), outermost_scope(node)));
  return static_cast<long>(module_.metadata.size()) - 1;
}

long Places::file_number(const std::string& path) {
  for (size_t i = 0; i < files_.size(); ++i) {
    if (files_[i].path == path) return static_cast<long>(i) + 1;
  }
  files_.push_back({path, is_library_file(path)});
  return static_cast<long>(files_.size());
}

std::string Places::directives() const {
  std::string text;
  long count = 0;
  for (const File& file : files_) {
    text += ".cudasim.file " + std::to_string(++count) + (file.is_library ? " 1 " : " 0 ") +
            in_quotes(full_path(file.path)) + '\n';
  }
  count = 0;
  for (const Place& place : places_) {
    text += ".cudasim.place";
    for (const long field : {++count, place.file, place.line, place.column, place.inlined_into}) {
      text += ' ' + std::to_string(field);
    }
    text += place.forgives_unwritten ? " 1\n" : " 0\n";
  }
  return text;
}

long Places::number(const Place& place) {
  const auto [entry, is_new] = numbers_.emplace(place, places_.size() + 1);
  if (is_new) places_.push_back(place);
  return entry->second;
}

long Places::file_of_scope(long scope) {
  const long node = leading_number(after(module_.metadata[scope], " file: !"));
  long& file = node_files_[node];
  if (file == 0) {
    file = file_number(unescaped(before(after(module_.metadata[node], "filename: \""), "\"")));
  }
  return file;
}

// Code that belongs to no line counts as its caller's.
long Places::place_of_node(long node) {
  if (const auto known = node_places_.find(node); known != node_places_.end()) return known->second;
  const std::string& text = module_.metadata[node];
  const std::string_view caller = after(text, "inlinedAt: !");
  const long inlined_into = caller.empty() ? 0 : place_of_node(leading_number(caller));
  const long line = leading_number(after(text, "line: "));
  if (line == 0) return node_places_[node] = inlined_into;
  const long scope = is_function(text) ? node : leading_number(after(text, "scope: !"));
  const long column = is_function(text) ? 1 : leading_number(after(text, "column: "));
  return node_places_[node] = number({file_of_scope(scope), line, column, inlined_into, false});
}

long Places::outermost_scope(long node) const {
  const std::string& text = module_.metadata[node];
  const std::string_view caller = after(text, "inlinedAt: !");
  if (!caller.empty()) return outermost_scope(leading_number(caller));
  return is_function(text) ? node : outermost_scope(leading_number(after(text, "scope: !")));
}

}  // namespace cudasim::driver::ir
