#include "runner/sheets.hpp"

namespace runner {
namespace {

std::string folded(const std::string& summary, const std::string& text) {
  return "<details><summary>" + summary + "</summary>\n\n" + text + "\n\n</details>\n\n";
}

std::string sheet_entry(const Exercise& exercise) {
  const std::string place = exercise.sheet() + '/' + exercise.folder.filename().string();
  std::string sort = exercise.sort(), needs = joined(exercise.fact("Needs"), ", ");
  sort[0] = static_cast<char>(std::toupper(sort[0]));
  needs = replaced(replaced(replaced(needs, "gpu", "a GPU"), "cudnn", "cuDNN"), "cufft", "cuFFT");

  std::string text = "### " + exercise.number + ' ' + exercise.title + "\n\n*" + sort +
                     ".* `./ladder start " + exercise.name + "` copies the [starter](" + place +
                     "/starter.cu)." + (needs.empty() ? "" : " Needs " + needs + '.') + "\n\n" +
                     exercise.task + "\n\n";
  for (size_t i = 0; i < exercise.hints.size(); ++i) {
    text += folded(format("Hint %zu", i + 1), exercise.hints[i]);
  }
  return text + folded("Solution", exercise.explanation + "\n\nThe code: [solution.cu](" + place +
                                       "/solution.cu).");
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
    text.insert(0, old, 0, std::min(old.find("## Lesson"), questions)).append(old, questions);
    text = trimmed(text, "\n") + '\n';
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
