// Runs one case, and gathers what went wrong.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "backend.hpp"
#include "diagnosis.hpp"
#include "grader.hpp"

namespace grader {

// Poison fills outputs and guard zones. These bytes make a huge positive and a huge negative float:
// a NaN would let fmaxf() pass over an output that was never cleared.
constexpr std::uint8_t poisons[] = {0x7b, 0xfb};

struct Outcome {
  std::vector<std::string> problems;
  std::string likely_cause;  // where one case is enough to tell
  std::optional<Mismatch> mismatch;
  bool had_fault = false;  // which the simulator has printed
  bool device_is_lost = false;
  size_t array_bytes = 0;  // a measure of the case's size
  std::optional<double> milliseconds;

  // What the simulator has seen.
  std::vector<backend::Measure> costs, rules;
  std::string why_not_by_kernels;
  bool blocks_communicate = false;
  std::int64_t bytes_kept = 0;
  const void* last_kept = nullptr;

  bool is_right() const { return problems.empty() && !device_is_lost; }
  bool passed() const { return is_right() && !had_fault; }
};

Outcome attempt(const Case& exam_case, std::uint8_t poison);

}  // namespace grader
