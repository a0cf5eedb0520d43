#include "runner/judge/judge.hpp"

#include <utility>

#include "runner/judge/compiling.hpp"

namespace runner {
namespace {

// An nvcc that lacks a header or a host compiler is no fault of the answer's.
bool compiles_starter(const Recipe& recipe, const Exercise& exercise) {
  const Answer starter(exercise.starter, "starter.cu");
  Stage stage{Place::nvcc};
  compile(recipe, starter, starter.scratch_folder() / "starter", stage);
  return stage.result() == Result::pass;
}

void time_against_rival(const Recipe& recipe, const Answer& answer, Stage& stage) {
  if (recipe.rival.empty() || stage.milliseconds() == 0) return;
  Stage rival{stage.place};
  examine(recipe.rival, answer, Extent::to_first_failure, rival);
  if (rival.milliseconds() > 0) stage.race = {stage.milliseconds(), rival.milliseconds()};
}

}  // namespace

Stage judge_in(Place place, const Machine& machine, const Exercise& exercise, const Answer& answer,
               Extent extent) {
  const Recipe recipe = machine.recipe(exercise, place);
  Stage stage{place, recipe.obstacle};
  if (stage.result() != Result::pass) return stage;

  const fs::path program = answer.scratch_folder() / "answer";
  compile(recipe, answer, program, stage);
  if (place == Place::nvcc) {
    stage.architecture = own_architecture(exercise);
    if (stage.does_not_compile() && !compiles_starter(recipe, exercise)) {
      stage.obstacle =
          "it cannot compile the starter either; ./ladder doctor shows what is missing";
    }
    return stage;
  }
  if (stage.result() != Result::pass) return stage;

  const Words& wanted_calls = exercise.fact("Links");
  const bool lacks_a_call = !wanted_calls.empty() && !calls_any(program, wanted_calls);
  // Two answers on the GPU at once would spoil each other's times.
  std::optional<FileLock> turn;
  if (place == Place::gpu) turn.emplace(machine.builds() / "gpu/gpu.lock");
  examine(program, answer, extent, stage);
  if (stage.result() == Result::pass && lacks_a_call) {
    stage.refusal = {Refusal::Kind::no_call, wanted_calls[0]};
  }
  if (stage.result() == Result::pass) time_against_rival(recipe, answer, stage);
  return stage;
}

Verdict judge(const Machine& machine, const Exercise& exercise, const Answer& answer, Extent extent,
              const std::function<void(const Verdict&)>& on_stage) {
  Verdict verdict{answer.name(), answer.text(), {}};
  verdict.is_starter = lines_of(answer.text()) == lines_of(read_bytes(exercise.starter));
  const auto add = [&](Stage stage) {
    const bool is_last_chance = stage.place == Place::gpu || !machine.uses_gpu();
    if (is_last_chance && stage.result() == Result::skipped && verdict.result() != Result::pass &&
        (verdict.is_starter || plainly_does_nothing(answer.text()))) {
      stage.refusal = {Refusal::Kind::no_work};
    }
    verdict.stages.push_back(std::move(stage));
    if (on_stage) on_stage(verdict);
  };
  const auto try_in = [&](Place place) { add(judge_in(place, machine, exercise, answer, extent)); };

  if (machine.uses_simulator(exercise)) {
    try_in(Place::simulator);
  } else if (!machine.uses_gpu()) {
    add({Place::simulator, exercise.name + " needs an NVIDIA GPU and the CUDA toolkit"});
  }
  if (machine.uses_gpu() && verdict.result() != Result::fail) try_in(Place::gpu);

  const Stage& last = verdict.stages.back();
  const bool nvcc_has_seen_it = last.place == Place::gpu && last.compilation;
  if (verdict.result() == Result::pass && !nvcc_has_seen_it && !machine.nvcc().empty()) {
    try_in(Place::nvcc);
  }
  return verdict;
}

}  // namespace runner
