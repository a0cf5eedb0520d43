// What only the simulator can tell the grader. On a GPU these learn nothing.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "grader.hpp"

namespace grader::backend {

struct Limit {
  std::variant<Cost, Tally> cost;
  size_t most;
  std::string advice;
};

// A cost or a rule, and what to say if the value is over its bound.
struct Measure {
  std::string name;
  size_t value, bound;
  std::string problem, advice;

  bool is_kept() const { return value <= bound; }
};

struct Observation {
  std::vector<Measure> costs;  // one for each limit
  std::optional<Activity> activity;
};

void name_allocation(const void* pointer, const std::string& name);
std::string line_of_allocation(const void* pointer);

// Whether later launches start with their last block.
void reverse_blocks(bool reversed);

// Runs the work and has its faults printed. Throws ladder::CannotRun if the simulator lacks
// something that the work uses.
Observation observe(const std::vector<Limit>& limits, const std::function<void()>& work);

int faults_so_far();

}  // namespace grader::backend
