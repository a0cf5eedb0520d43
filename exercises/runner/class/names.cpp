#include "runner/class/names.hpp"

#include <climits>
#include <cwchar>
#include <cwctype>
#include <regex>

namespace runner {
namespace {

// A word ends at punctuation, between letters and digits, and before a capital: "Ada_vectorAdd2".
Words words_in(const std::string& name) {
  static const std::regex word("[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[0-9]+");
  Words words;
  for (std::sregex_iterator found(name.begin(), name.end(), word), end; found != end; ++found) {
    words.push_back(lower_case(found->str()));
  }
  return words;
}

bool some_words_spell(const Words& words, const std::string& wanted) {
  for (size_t first = 0; first < words.size(); ++first) {
    std::string run;
    for (size_t i = first; i < words.size() && run.size() < wanted.size(); ++i) run += words[i];
    if (run == wanted) return true;
  }
  return false;
}

}  // namespace

std::optional<Label> read_label(const std::string& name, bool is_folder) {
  // NAME_ID_assignsubmission_PLUGIN, then the file's name unless it is a folder.
  static const std::regex moodle("(.+?)(?:_([0-9]+))?_assignsubmission_[a-z]+_?(.*)");
  // NAME_USER_FILE_, then the file's name. Typed text and links are pages with no number.
  static const std::regex canvas("(.+?)_(?:LATE_)?([0-9]+)_(?:[0-9]+_(.+)|(?:text|link)\\.html)");
  static const std::regex anonymous_canvas("(?:LATE_)?(anon)_([A-Za-z0-9]+)_[0-9]+_(.+)");

  std::smatch parts;
  // Canvas makes no folders, and a teacher's may well be called cs_101_1_ada.
  if (std::regex_match(name, parts, moodle) ||
      (!is_folder && (std::regex_match(name, parts, anonymous_canvas) ||
                      std::regex_match(name, parts, canvas)))) {
    return Label{parts[1], parts[2], parts[3]};
  }
  return std::nullopt;
}

bool is_cuda_file(const std::string& name) {
  return ends_with(lower_case(name), ".cu") || ends_with(lower_case(name), ".cu.txt");
}

Match match_exercise(const std::string& name, const Catalogue& catalogue) {
  static const std::regex suffixes("( ?\\([0-9]+\\)|-[0-9]+)*(\\.[A-Za-z]+)*$");
  const Words words = words_in(std::regex_replace(name, suffixes, ""));
  const std::string whole = joined(words, "");
  Match best;
  for (const Exercise& exercise : catalogue.exercises) {
    const std::string plain = replaced(exercise.name, "_", ""), &number = exercise.number;
    const bool is_number = !number.empty() && (whole == number || '0' + whole == number);
    if (whole == plain || whole == number + plain || is_number) return {&exercise, true};
    // "ada_tiled_matmul" holds "matmul" too.
    const bool is_longer = !best.exercise || exercise.name.size() > best.exercise->name.size();
    if (is_longer && some_words_spell(words, plain)) best.exercise = &exercise;
  }
  return best;
}

std::string squashed(const std::string& name) {
  std::string letters;
  for (size_t at = 0; at < name.size();) {
    wchar_t letter = 0;
    std::mbstate_t state{};
    const size_t length = std::mbrtowc(&letter, &name[at], name.size() - at, &state);
    if (length == 0 || length > MB_LEN_MAX) {
      letters += name[at++];  // not UTF-8, and so equal only to itself
      continue;
    }
    char bytes[MB_LEN_MAX];
    const auto small = static_cast<wchar_t>(std::towlower(letter));
    if (std::iswalnum(letter)) letters.append(bytes, std::wcrtomb(bytes, small, &state));
    at += length;
  }
  return letters;
}

}  // namespace runner
