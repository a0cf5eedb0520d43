// Every exercise has its parts, and together they cover the course.
#include <set>

#include "runner_test.hpp"

namespace runner {
namespace {

size_t occurrences(const std::string& text, const std::string& part) {
  return (text.size() - replaced(text, part, "").size()) / part.size();
}

// In the grader, or in a header that it shares with others.
bool has_timed_case(const fs::path& source) {
  for (const std::string& line : lines_of(read_bytes(source))) {
    if (contains(line, ".add_timed(")) return true;
    if (!starts_with(line, "#include \"")) continue;
    const fs::path header = course().root / "exercises/grader" / trimmed(line.substr(9), "\"");
    if (is_file(header) && has_timed_case(header)) return true;
  }
  return false;
}

TEST(Catalogue, EveryExerciseHasItsParts) {
  const fs::path tests = course().root / "tests/exercises";
  std::set<std::string> numbers;
  for (const Exercise& exercise : course().exercises) {
    if (course().is_private(exercise)) continue;
    SCOPED_TRACE(exercise.name);
    EXPECT_TRUE(numbers.insert(exercise.number).second);
    EXPECT_TRUE(exercise.hints.size() == 2 || exercise.hints.size() == 3);
    EXPECT_FALSE(exercise.task.empty() || exercise.explanation.empty() || exercise.lesson.empty());
    for (const fs::path& file : {exercise.starter, exercise.folder / "solution.cu"}) {
      EXPECT_FALSE(contains(read_bytes(file), "#include \""));
    }
    if (exercise.sort() == "make it fast") {
      EXPECT_TRUE(has_timed_case(exercise.folder / "grader.cpp"));
    }
    EXPECT_EQ(exercise.needs_gpu(), is_among("cudnn", exercise.fact("Needs")));
    if (exercise.sheet() != "basics") continue;
    EXPECT_FALSE(exercise.needs_gpu());
    EXPECT_GE(occurrences(read_bytes(tests / "mistakes" / (exercise.name + ".txt")), "\nsays:"),
              3u);
    EXPECT_TRUE(is_file(tests / "other_answers" / (exercise.name + ".cu")));
  }
  EXPECT_GE(numbers.size(), 50u);
}

TEST(Catalogue, EveryRungIsProvedAndStartsFromTheOneBelow) {
  const fs::path tests = course().root / "tests/exercises";
  EXPECT_GE(course().ladders().size(), 7u);
  for (const auto& [name, rungs] : course().ladders()) {
    const bool is_chained = !rungs.back()->fact("After").empty();
    for (size_t i = 0; i < rungs.size(); ++i) {
      const Exercise& rung = *rungs[i];
      if (course().is_private(rung)) continue;
      SCOPED_TRACE(rung.name);
      if (is_chained && i > 0) {
        EXPECT_EQ(rung.starter, rungs[i - 1]->folder / "solution.cu");
      }
      const std::string mistakes = contents_if_any(tests / "mistakes" / (rung.name + ".txt"));
      EXPECT_GE(occurrences(mistakes, "\nsays:"), 2u);
      EXPECT_TRUE(is_file(tests / "other_answers" / (rung.name + ".cu")));
    }
  }
}

TEST(Catalogue, RewritesLinksAndLeavesCodeAlone) {
  Exercise exercise;
  exercise.folder = "/course/exercises/sheet/one";
  const auto bare = [](const std::string& words, const fs::path& target) {
    return words + " at " + target.string();
  };
  EXPECT_EQ(with_links(exercise, "[a\nb](../../../a.md#x), `f[i](x)`, [c](../two)", bare),
            "a\nb at /course/a.md#x, `f[i](x)`, c at /course/exercises/sheet/two");
}

TEST(Catalogue, EveryLessonHasAnExercise) {
  for (const std::string& row : lines_of(read_bytes(environment("LADDER_TREE") + "/lessons.txt"))) {
    EXPECT_NE(course().find(row.substr(0, 2)), nullptr) << row;
  }
}

TEST(Catalogue, KnowsAnExerciseByEachOfItsNames) {
  for (const char* name :
       {"vector_add", "04a", "4a", "04", "4", "04a_vector_add", "w/vector_add.cu"}) {
    EXPECT_EQ(course().named(name).name, "vector_add") << name;
  }
  for (const char* name : {"", "0", "vector", "99z"})
    EXPECT_EQ(course().find(name), nullptr) << name;
}

}  // namespace
}  // namespace runner
