#include "runner/sheets.hpp"

namespace runner {
namespace {

std::string folded(const std::string& summary, const std::string& text) {
  return "<details><summary>" + summary + "</summary>\n\n" + text + "\n\n</details>\n\n";
}

std::string sheet_entry(const Exercise& exercise) {
  std::string sort = exercise.sort(), needs = joined(exercise.fact("Needs"), ", ");
  sort[0] = static_cast<char>(std::toupper(sort[0]));
  needs = replaced(replaced(replaced(needs, "gpu", "a GPU"), "cudnn", "cuDNN"), "cufft", "cuFFT");

  const fs::path sheets = exercise.folder.parent_path().parent_path();
  const auto link = [&](const std::string& words, const fs::path& target) {
    return '[' + words + "](" + target.lexically_relative(sheets).string() + ')';
  };
  const Words& below = exercise.fact("After");
  const std::string starter = below.empty() ? "starter" : "solution of `" + below[0] + '`';
  const std::string ladder = exercise.ladder();

  std::string text = exercise.task + "\n\n";
  for (size_t i = 0; i < exercise.hints.size(); ++i) {
    text += folded(format("Hint %zu", i + 1), exercise.hints[i]);
  }
  text += folded("Solution", exercise.explanation + "\n\nThe code: " +
                                 link("solution.cu", exercise.folder / "solution.cu") + '.');
  // Lessons link to a rung by its name.
  return (ladder.empty() ? "" : "<a id=\"" + exercise.name + "\"></a>\n\n") + "### " +
         exercise.number + ' ' + exercise.title + "\n\n*" + sort +
         (ladder.empty() ? "" : ", on the ladder \"" + ladder + '"') + ".* `./ladder start " +
         exercise.name + "` copies the " + link(starter, exercise.starter) + '.' +
         (needs.empty() ? "" : " Needs " + needs + '.') + "\n\n" + with_links(exercise, text, link);
}

std::string table_of_ladders(const Catalogue& catalogue) {
  std::string table = "| Ladder | Rungs |\n|---|---|\n";
  for (const auto& [name, rungs] : catalogue.ladders()) {
    Words links;
    for (const Exercise* rung : rungs) {
      if (catalogue.is_private(*rung)) continue;
      links.push_back('[' + rung->number + ' ' + rung->title + "](" + rung->sheet() + ".md#" +
                      rung->name + ')');
    }
    if (!links.empty()) table += "| " + name + " | " + joined(links, "; ") + " |\n";
  }
  return table;
}

// What each sheet's file should hold.
std::map<fs::path, std::string> fresh_sheets(const Catalogue& catalogue) {
  std::map<fs::path, std::string> sheets;
  std::string lesson;
  for (const Exercise& exercise : catalogue.exercises) {
    if (catalogue.is_private(exercise)) continue;
    std::string& text = sheets[catalogue.root / "exercises" / (exercise.sheet() + ".md")];
    if (exercise.lesson != lesson) {
      lesson = exercise.lesson;
      text += format("## Lesson %.2s\n\nAfter [%s](../docs/lessons/%s.md).\n\n", lesson.c_str(),
                     exercise.lesson_title.c_str(), lesson.c_str());
    }
    text += sheet_entry(exercise);
  }
  for (auto& [file, text] : sheets) {
    const std::string old = read_bytes(file);
    const size_t questions = std::min(old.find("## Concept questions"), old.size());
    std::string opening = old.substr(0, std::min(old.find("## Lesson"), questions));
    if (const size_t table = opening.find("| Ladder |"); table != opening.npos) {
      opening.replace(table, opening.npos, table_of_ladders(catalogue) + '\n');
    }
    text = trimmed(text.insert(0, opening).append(old, questions), "\n") + '\n';
  }
  return sheets;
}

}  // namespace

void write_sheets(const Catalogue& catalogue) {
  for (const auto& [file, text] : fresh_sheets(catalogue)) ladder::write_file(file, text);
}

void check_sheets(const Catalogue& catalogue) {
  for (const auto& [file, text] : fresh_sheets(catalogue)) {
    if (read_bytes(file) == text) continue;
    throw ladder::Fault(file.lexically_relative(catalogue.root).string() +
                        " is stale: run tools/exercise_sheets.sh");
  }
}

}  // namespace runner
