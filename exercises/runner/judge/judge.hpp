// Grades one answer: on the simulator first, and then on the GPU or else with nvcc alone.
#pragma once

#include "runner/judge/examining.hpp"

namespace runner {

Stage judge_in(Place place, const Machine& machine, const Exercise& exercise, const Answer& answer,
               Extent extent);

// `on_stage` hears of each stage as it ends, since the next may take much longer.
Verdict judge(const Machine& machine, const Exercise& exercise, const Answer& answer, Extent extent,
              const std::function<void(const Verdict&)>& on_stage = {});

}  // namespace runner
