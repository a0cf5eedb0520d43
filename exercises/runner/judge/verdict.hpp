// All that grading one answer has found. report.hpp puts it into words.
#pragma once

#include <optional>

#include "runner/machine.hpp"
#include "runner/process.hpp"

namespace runner {

enum class Result { pass, fail, skipped, missing };
Status status_of(Result result);

// What a compiler or an answer printed: the first lines, and the first errors however late.
class Transcript {
 public:
  void add(const std::string& line);
  Words lines() const;

 private:
  Words lines_;
  size_t left_out_ = 0;
};

struct Limit {
  std::string name;
  double value, bound;
  std::string advice;

  bool is_broken() const { return value > bound; }
};

// One case, or one of the further checks of an answer.
struct Step {
  enum class Values { unchecked, right, wrong };

  std::string name;
  bool is_case = false;
  Values values = Values::unchecked;
  Transcript printed = {};
  Words problems = {};  // with the results
  Words findings = {};  // races, leaks and the like. Empty text means that it is in `printed`.
  std::vector<Limit> limits = {};
  std::string likely_cause = {};
  double milliseconds = 0;
  std::optional<Ending> ending = {};  // if the program ended here, and should not have
  bool is_after_the_end = false;

  bool breaks_a_limit() const;
  bool failed() const;
};

// A reason to fail an answer, whatever its results.
struct Refusal {
  enum class Kind {
    unreadable,         // `detail` says why
    no_work,            // it could not be run here, but solve() is empty or the starter's
    includes_solution,  // `detail` is that file
    forged_record,
    no_call,  // `detail` is the library's function that it should call
  } kind;
  std::string detail = {};
};

struct Compilation {
  Ending ending;
  Transcript messages;
  std::string missing_solve;  // the signature that the linker looked for
  std::string likely_cause;
};

struct Race {
  double answer_ms, solution_ms;
};

struct Medal {
  const char* name;
  double most_ratio;  // of the answer's time to the solution's
};
inline constexpr Medal medals[] = {{"gold", 1.1}, {"silver", 1.5}, {"bronze", 3}};
// Null for none.
const Medal* medal_for(const Race& race);

// How the answer fared in one place.
struct Stage {
  Place place;
  std::string obstacle = {};  // why it could not be graded there
  std::optional<Compilation> compilation = {};
  std::optional<Refusal> refusal = {};
  size_t cases = 0;  // that the exercise has
  std::vector<Step> steps = {};
  std::optional<Race> race = {};
  int architecture = 0;  // that nvcc compiled for

  bool does_not_compile() const;
  const Step* first_failure() const;
  double milliseconds() const;
  Result result() const;
};

struct Verdict {
  std::string file, source;   // the answer's name as it is shown, and its text
  std::vector<Stage> stages;  // none if nothing was handed in. Only the last may have failed.
  bool is_starter = false;    // whose right results are no credit to the student

  Result result() const;
  // "gold", "silver", "bronze", or empty.
  std::string medal() const;
  // Out of 100. Nothing if it could not be graded here.
  std::optional<int> score() const;
};

}  // namespace runner
