// What a program can ask of the simulator itself. Include it only where __CUDASIM__ is defined.
#pragma once

#include <cstdint>
#include <exception>
#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "cudasim/activity.h"

namespace cudasim {

// Thrown on the host when a program needs something the simulator lacks. Uncaught, it is status 77.
class Unsupported : public std::exception {
 public:
  explicit Unsupported(std::string feature, std::string where = "")
      : feature_(std::move(feature)), where_(std::move(where)) {}

  const char* what() const noexcept override { return feature_.c_str(); }  // "the driver API"
  const char* where() const noexcept { return where_.c_str(); }            // "FILE:LINE"

 private:
  std::string feature_;
  std::string where_;
};

// A request is one load or store instruction of one warp.
struct Counts {
  std::uint64_t global_requests = 0;
  std::uint64_t global_sectors = 0;
  std::uint64_t shared_requests = 0;
  std::uint64_t bank_conflicts = 0;
  std::uint64_t active_lanes = 0;       // summed over all requests
  std::uint64_t global_atomics = 0;     // one for each thread's call; they are part of no request
  std::uint64_t global_bytes_used = 0;  // of the sectors' 32 each
  std::uint64_t shared_wavefronts = 0;  // the turns that shared memory takes, conflicts included
};

// Counts the memory traffic of the kernels that `work` launches.
Counts profile(const std::function<void()>& work);

struct LineCounts {
  std::string line;  // "FILE:LINE"
  Counts counts;
};

// The same, for each line of source.
std::vector<LineCounts> profile_by_line(const std::function<void()>& work);

// Records what `work` does: which instructions do the work, which threads share it, and so on.
// Within it, expect_findings excuses nothing and reverse_blocks changes nothing.
Activity observe(const std::function<void()>& work);

struct Launched {
  std::uint64_t grids = 0, threads = 0;
};

// What has run so far, in graphs and as children too.
Launched launched();

// Whether later launches run their resident blocks last first, as CUDASIM_REVERSE=1 makes them. A
// right program gives the same answer both ways.
void reverse_blocks(bool reversed);

// A write to this memory that the host has not waited for, as in "the copy at FILE:LINE writes it".
// Empty if host code may read the memory now.
std::string pending_write(const void* pointer, std::size_t size);

// "FILE:LINE" of the host's call that made the allocation that holds `pointer`, or empty.
std::string line_of_allocation(const void* pointer);

// Reports will call the allocation that holds `pointer` by this name.
void name_allocation(const void* pointer, const std::string& name);

// Reports the failed calls and the refused launch that the program has not asked about, as its end
// would.
void report_unnoticed_errors();

// The faults so far that were not expected, counting repeats at a line already reported.
int findings();

// Runs a planted bug and returns how many faults of this kind ("race", ...) it had. They are
// printed, but set neither the exit status nor a CUDA error. Other kinds still do.
int expect_findings(const char* kind, const std::function<void()>& work);

}  // namespace cudasim
