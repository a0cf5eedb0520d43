// What this machine can grade with, and getting that ready. tools/runner.sh does the work.
#pragma once

#include <optional>

#include "runner/catalogue.hpp"
#include "runner/process.hpp"

namespace runner {

// Where an answer is tried. nvcc only compiles it.
enum class Place { simulator, gpu, nvcc };

struct Choice {
  bool cpu_only = false, gpu_only = false;
};

// Once prepare() has returned, several threads may use the rest.
class Machine {
 public:
  Machine(const Catalogue& catalogue, Choice choice);

  const Catalogue& catalogue() const { return catalogue_; }
  const fs::path& builds() const { return builds_; }

  bool uses_simulator(const Exercise& exercise) const {
    return !choice_.gpu_only && !exercise.needs_gpu();
  }
  bool uses_gpu() const;
  bool can_grade(const Exercise& exercise) const { return !exercise.needs_gpu() || uses_gpu(); }
  // Empty if there is none, or it is not wanted.
  const std::string& nvcc() const { return nvcc_; }

  // Installs and builds what grading these exercises needs.
  void prepare(const Exercises& exercises);
  // The same for the headers that these files include.
  void prepare_headers(const Words& files) const;
  // Takes the builds as they are.
  void assume_prepared();

  Recipe recipe(const Exercise& exercise, Place place) const;

 private:
  Reply call(const Words& function_and_arguments) const;
  void insist(const Words& function_and_arguments) const;
  Recipe nvcc_recipe(const Exercise& exercise) const;

  const Catalogue& catalogue_;
  const Choice choice_;
  const fs::path builds_ = environment("LADDER_BUILD_DIR");
  // Asking the driver is slow, so that waits until somebody needs to know.
  mutable std::optional<Reply> gpu_capability_;
  Catalogue gpu_catalogue_;
  std::string nvcc_;
};

// Ends the program with this status. A script has already said why.
struct ScriptFailed {
  int status;
};

// The architecture that nvcc compiles an answer for, as in 90: the one that the exercise names, or
// else the simulated one.
int own_architecture(const Exercise& exercise);

}  // namespace runner
