// All that the kit does differently on the CPU simulator. Lessons never need to ask.
#pragma once

#include <algorithm>
#include <optional>
#include <string>

#include "results.hpp"
#include "status.hpp"
#include "timing.cuh"

#ifdef __CUDASIM__
#include <cudasim.h>
#endif

namespace ladder::simulation {

#ifdef __CUDASIM__

constexpr bool active = true;

// Turns what the simulator cannot do, such as mapping virtual memory, into a missing feature.
inline void run(const Action& work) {
  try {
    work();
  } catch (const cudasim::Unsupported& unsupported) {
    throw Unavailable(format("the simulator cannot run %s", unsupported.what()));
  }
}

inline std::optional<AccessCounts> run_and_count(const Action& work) {
  const uint64_t earlier_launches = cudasim::launched().grids;
  cudasim::Counts seen{};
  run([&] { seen = cudasim::profile(work); });

  constexpr int sector_bytes = 32;
  const auto ratio = [](double part, double whole) { return part / std::max(whole, 1.0); };
  AccessCounts counts{};
  counts.global_bytes = seen.global_sectors * sector_bytes;
  counts.shared_wavefronts = seen.shared_wavefronts;
  counts.bank_conflicts = seen.bank_conflicts;
  counts.atomics = seen.global_atomics;
  counts.launches = cudasim::launched().grids - earlier_launches;
  counts.sector_efficiency = ratio(seen.global_bytes_used, counts.global_bytes);
  counts.sectors_per_request = ratio(seen.global_sectors, seen.global_requests);
  counts.active_lanes = ratio(seen.active_lanes, seen.global_requests + seen.shared_requests);
  return counts;
}

inline int findings() { return cudasim::findings(); }

inline int run_expecting(const char* kind, const Action& work) {
  return cudasim::expect_findings(kind, work);
}

#else

constexpr bool active = false;

inline void run(const Action& work) { work(); }

inline std::optional<AccessCounts> run_and_count(const Action& work) {
  work();
  return std::nullopt;
}

inline int findings() { return 0; }

inline int run_expecting(const char* /*kind*/, const Action& work) {
  work();
  return 0;
}

#endif

}  // namespace ladder::simulation
