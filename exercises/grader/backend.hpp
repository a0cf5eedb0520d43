// What only the simulator can tell the grader. On a GPU these learn nothing.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "grader.hpp"

namespace grader::backend {

struct Limit {
  Cost cost;
  size_t most;
  std::string advice;
};

struct Excess {
  std::string problem, advice;
};

void name_allocation(const void* pointer, const std::string& name);

// Whether later launches start with their last block.
void reverse_blocks(bool reversed);

// Runs the work, has its faults printed, and returns the limits that it went over. Throws
// ladder::CannotRun if the simulator lacks something that the work uses.
std::vector<Excess> run_within(const std::vector<Limit>& limits, const std::function<void()>& work);

int faults_so_far();
std::optional<size_t> launches_so_far();

}  // namespace grader::backend
