// Every exercise has its parts, and together they cover the course.
#include <set>

#include "runner_test.hpp"

namespace runner {
namespace {

size_t occurrences(const std::string& text, const std::string& part) {
  return (text.size() - replaced(text, part, "").size()) / part.size();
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
    for (const char* file : {"starter.cu", "solution.cu"}) {
      EXPECT_FALSE(contains(read_bytes(exercise.folder / file), "#include \""));
    }
    if (exercise.sort() == "make it fast") {
      EXPECT_TRUE(contains(read_bytes(exercise.folder / "grader.cpp"), "add_timed"));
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
