#include "runner/machine.hpp"

namespace runner {

Machine::Machine(const Catalogue& catalogue, Choice choice)
    : catalogue_(catalogue), choice_(choice) {
  if (choice.cpu_only && choice.gpu_only) throw BadInput("--gpu-only does not go with --cpu");
  if (choice.gpu_only && !uses_gpu()) {
    throw CannotRun("--gpu-only needs an NVIDIA GPU and the CUDA toolkit");
  }
}

bool Machine::uses_gpu() const {
  if (choice_.cpu_only) return false;
  if (!gpu_capability_) gpu_capability_ = call({"gpu_capability"});
  return gpu_capability_->status == 0;
}

void Machine::prepare(const Exercises& exercises) {
  Words for_simulator = {"prepare", "cpu"}, for_gpu = {"prepare", "gpu"};
  for (const Exercise* exercise : exercises) {
    if (uses_simulator(*exercise)) for_simulator.push_back(exercise->name);
    if (uses_gpu()) for_gpu.push_back(exercise->name);
  }
  if (for_simulator.size() > 2) {
    insist({"require_simulator", uses_gpu() ? "--gpu-only grades without it" : ""});
    insist(for_simulator);
  }
  if (for_gpu.size() > 2) insist(for_gpu);
  assume_prepared();
}

void Machine::prepare_headers(const Words& files) const {
  if (choice_.gpu_only || files.empty()) return;
  Words command = {"install_for_cccl"};
  for (const std::string& file : files) command.push_back(fs::absolute(file));
  insist(command);
}

void Machine::assume_prepared() {
  if (uses_gpu()) gpu_catalogue_ = read_catalogue(builds_ / "gpu");
  if (environment("LADDER_NO_NVCC").empty()) nvcc_ = call({"find_nvcc"}).output;
}

Recipe Machine::recipe(const Exercise& exercise, Place place) const {
  if (place == Place::simulator) return exercise.recipe;
  if (place == Place::nvcc) return nvcc_recipe(exercise);

  Recipe recipe = gpu_catalogue_.named(exercise.name).recipe;
  const std::string& capability = gpu_capability_->output;
  if (!capability.empty() && std::stoi(capability) < recipe.oldest_gpu) {
    recipe.obstacle = format("it is built for sm_%d or later, and this GPU is sm_%s",
                             recipe.oldest_gpu, capability.c_str());
  }
  return recipe;
}

Recipe Machine::nvcc_recipe(const Exercise& exercise) const {
  // Only sm_90a has all that an H100 can do.
  const int number = own_architecture(exercise);
  const std::string target = std::to_string(number) + (number == 90 ? "a" : "");
  Recipe recipe;
  recipe.command = {fs::absolute(nvcc_),
                    "-c",
                    "ANSWER",
                    "-std=c++17",
                    "--extended-lambda",
                    "-gencode=arch=compute_" + target + ",code=sm_" + target,
                    "-Wno-deprecated-gpu-targets"};
  append(recipe.command, exercise.fact("Flags"));
  if (const std::string host = environment("CUDAHOSTCXX"); !host.empty()) {
    append(recipe.command, {"-ccbin", host});
  }
  return recipe;
}

Reply Machine::call(const Words& function_and_arguments) const {
  Words command = {"bash", catalogue_.root / "tools/runner.sh"};
  append(command, function_and_arguments);
  return ask(command);
}

void Machine::insist(const Words& function_and_arguments) const {
  if (const int status = call(function_and_arguments).status) throw ScriptFailed{status};
}

int own_architecture(const Exercise& exercise) {
  constexpr int oldest_in_cuda_13 = 75, simulated_by_default = 90;
  if (exercise.least_sm >= oldest_in_cuda_13) return exercise.least_sm;
  const std::string simulated = environment("CUDASIM_ARCH");
  return starts_with(simulated, "sm_") ? std::stoi(simulated.substr(3)) : simulated_by_default;
}

}  // namespace runner
