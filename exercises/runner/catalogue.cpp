#include "runner/catalogue.hpp"

#include <nlohmann/json.hpp>
#include <tuple>

namespace runner {
namespace {

// The task comes first, and then sections under "## " headings.
void divide_text(const std::string& text, Exercise& exercise) {
  std::string other_section;
  std::string* section = &exercise.task;
  for (const std::string& line : lines_of(text)) {
    if (!starts_with(line, "## ")) {
      *section += line + '\n';
    } else if (starts_with(line, "## Hint")) {
      section = &exercise.hints.emplace_back();
    } else {
      section = starts_with(line, "## Why it works") ? &exercise.explanation : &other_section;
    }
  }
  exercise.task = trimmed(exercise.task, "\n");
  exercise.explanation = trimmed(exercise.explanation, "\n");
  for (std::string& hint : exercise.hints) hint = trimmed(hint, "\n");
}

Exercise read_exercise(const nlohmann::json& entry) {
  Exercise exercise;
  entry.at("name").get_to(exercise.name);
  entry.at("number").get_to(exercise.number);
  exercise.folder = entry.at("folder").get<std::string>();
  exercise.starter = entry.at("starter").get<std::string>();
  entry.at("title").get_to(exercise.title);
  entry.at("lesson").get_to(exercise.lesson);
  entry.at("lesson_title").get_to(exercise.lesson_title);
  entry.at("facts").get_to(exercise.facts);
  entry.at("least_sm").get_to(exercise.least_sm);
  divide_text(entry.at("text").get<std::string>(), exercise);

  const nlohmann::json& recipe = entry.at("recipe");
  exercise.recipe = {recipe.value("obstacle", ""), recipe.value("command", Words{}),
                     recipe.value("rival", ""), recipe.value("oldest_gpu", 0)};
  return exercise;
}

}  // namespace

std::string with_links(const Exercise& exercise, std::string markdown, const LinkWriter& write) {
  // From the end, so that what is written is not searched. Code has "](" too, but not "](../".
  for (size_t open = markdown.size(); open > 0;) {
    const size_t middle = markdown.rfind("](../", open - 1);
    if (middle == markdown.npos) break;
    const size_t close = markdown.find(')', middle);
    open = markdown.rfind('[', middle);
    if (open == markdown.npos || close == markdown.npos) break;
    const fs::path target = exercise.folder / markdown.substr(middle + 2, close - middle - 2);
    markdown.replace(
        open, close + 1 - open,
        write(markdown.substr(open + 1, middle - open - 1), target.lexically_normal()));
  }
  return markdown;
}

std::vector<Ladder> Catalogue::ladders() const {
  std::vector<Ladder> all;
  for (const Exercise& exercise : exercises) {
    const std::string name = exercise.ladder();
    if (name.empty()) continue;
    const auto is_its = [&](const Ladder& ladder) { return ladder.name == name; };
    const auto known = std::find_if(all.begin(), all.end(), is_its);
    (known == all.end() ? all.emplace_back(Ladder{name, {}}) : *known).rungs.push_back(&exercise);
  }
  return all;
}

const Exercise* Catalogue::find(const std::string& wanted) const {
  std::string word = fs::path(wanted).filename();
  if (ends_with(word, ".cu")) word.resize(word.size() - 3);
  for (const Exercise& exercise : exercises) {
    const std::string& number = exercise.number;
    if (word == exercise.name) return &exercise;
    if (number.empty()) continue;
    for (const std::string& form : {number + '_' + exercise.name, number, number.substr(0, 2)}) {
      if (word == form || '0' + word == form) return &exercise;
    }
  }
  return nullptr;
}

const Exercise& Catalogue::named(const std::string& wanted) const {
  if (const Exercise* exercise = find(wanted)) return *exercise;
  throw BadInput("there is no exercise called '" + wanted + "'; ./ladder list shows them");
}

Exercises Catalogue::named(const Words& wanted) const {
  Exercises found;
  for (const std::string& word : wanted) {
    const Exercise* exercise = &named(word);
    if (std::find(found.begin(), found.end(), exercise) == found.end()) found.push_back(exercise);
  }
  return found;
}

Catalogue read_catalogue(const fs::path& build_tree) {
  const fs::path file = build_tree / "catalogue.json";
  Catalogue catalogue;
  try {
    const auto all = nlohmann::json::parse(read_bytes(file, 64 << 20));
    if (const std::string fault = all.value("fault", ""); !fault.empty()) throw BadInput(fault);
    catalogue.root = all.at("root").get<std::string>();
    for (const auto& entry : all.at("exercises"))
      catalogue.exercises.push_back(read_exercise(entry));
  } catch (const nlohmann::json::exception& error) {
    throw BadInput(format("cannot read %s. Is every exercise.md saved as UTF-8? %.200s",
                          file.c_str(), error.what()));
  }
  const auto place = [&](const Exercise& exercise) {
    return std::tuple(catalogue.is_private(exercise), exercise.number, exercise.name);
  };
  std::sort(catalogue.exercises.begin(), catalogue.exercises.end(),
            [&](const Exercise& a, const Exercise& b) { return place(a) < place(b); });
  return catalogue;
}

}  // namespace runner
