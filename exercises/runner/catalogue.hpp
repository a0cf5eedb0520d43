// The exercises, as cmake/Catalogue.cmake has read them into a build tree's catalogue.json.
#pragma once

#include <functional>
#include <map>

#include "runner/words.hpp"

namespace runner {

// How one build tree makes an answer into a graded program.
struct Recipe {
  std::string obstacle;  // why it cannot, or empty
  Words command;         // with ANSWER for the file
  std::string rival;     // the solution's program, where an answer is timed against it
  int oldest_gpu = 0;    // that the program runs on, as in 75
};

struct Exercise {
  std::string name, number;  // "vector_add" and "04a". A teacher's may have no number.
  fs::path folder;
  fs::path starter;  // its own, or the solution of the exercise that it comes after
  std::string title, task, explanation;
  Words hints;
  std::string lesson, lesson_title;  // "04_vector_add", or empty
  std::map<std::string, Words> facts;
  int least_sm = 0;
  Recipe recipe;

  const Words& fact(const std::string& label) const { return facts.at(label); }
  std::string sort() const { return joined(fact("Sort"), " "); }
  bool needs_gpu() const { return is_among("gpu", fact("Needs")); }
  std::string sheet() const { return folder.parent_path().filename(); }
  std::string ladder() const { return joined(fact("Ladder"), " "); }
};

using Exercises = std::vector<const Exercise*>;

// An exercise's Markdown, with each link to a file made anew from its words and that file's path.
using LinkWriter = std::function<std::string(const std::string& words, const fs::path& target)>;
std::string with_links(const Exercise& exercise, std::string markdown, const LinkWriter& write);

struct Ladder {
  std::string name;
  Exercises rungs;  // from the lowest
};

struct Catalogue {
  fs::path root;
  std::vector<Exercise> exercises;  // the course's by number, and then a teacher's

  // The one that "vector_add", "04a", "4a" or "work/vector_add.cu" names, or a lesson's first.
  const Exercise* find(const std::string& wanted) const;
  // The same, but throws if there is none.
  const Exercise& named(const std::string& wanted) const;
  Exercises named(const Words& wanted) const;

  // In the order of their lowest rungs.
  std::vector<Ladder> ladders() const;

  bool is_private(const Exercise& exercise) const {
    return exercise.folder.parent_path().parent_path() != root / "exercises";
  }
};

Catalogue read_catalogue(const fs::path& build_tree);

}  // namespace runner
