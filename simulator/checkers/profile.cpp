#include "checkers/profile.h"

#include <algorithm>
#include <cinttypes>
#include <cstdio>

namespace cudasim {
namespace {

std::string ratio(std::uint64_t total, std::uint64_t requests) {
  if (requests == 0) return "-";
  char text[32];
  std::snprintf(text, sizeof text, "%.1f", double(total) / double(requests));
  return text;
}

}  // namespace

Profiler::Recording::Recording(Profiler& profiler) : profiler_(profiler) {
  profiler.recordings_.push_back(this);
}

Profiler::Recording::~Recording() {
  auto& open = profiler_.recordings_;
  open.erase(std::find(open.begin(), open.end(), this));
}

std::vector<LineCounts> Profiler::Recording::by_line() const {
  std::vector<LineCounts> lines;
  for (const auto& [line, counts] : traffic_.by_line()) lines.push_back({line.text(), counts});
  return lines;
}

Profiler::Profiler(Machine&) {
  if (option_enabled("CUDASIM_PROFILE")) whole_program_.emplace(*this);
}

void Profiler::on_launch(Grid& grid) {
  ++launched.grids;
  launched.threads += volume_of(grid.launch.grid) * grid.threads_per_block;
}

void Profiler::on_access(const Access& access) {
  if (recordings_.empty() || !access.request.is_counted) return;
  const Counts counts = count_request(access);
  for (Recording* recording : recordings_) recording->traffic_.add(access, counts);
}

void Profiler::on_program_end() {
  if (!whole_program_) return;
  std::fprintf(
      stderr,
      "\nMemory requests by line. A request is one load or store by one warp. At best, 32 "
      "floats\ntake 4 sectors, there are no bank conflicts, and all 32 lanes are active.\n\n"
      "%15s %15s %15s %14s %12s  line\n",
      "global requests", "sectors/request", "shared requests", "bank conflicts", "active lanes");
  for (const auto& [line, counts] : whole_program_->by_line()) {
    if (counts.global_requests + counts.shared_requests == 0) continue;
    std::fprintf(
        stderr, "%15" PRIu64 " %15s %15" PRIu64 " %14" PRIu64 " %12s  %s\n", counts.global_requests,
        ratio(counts.global_sectors, counts.global_requests).c_str(), counts.shared_requests,
        counts.bank_conflicts,
        ratio(counts.active_lanes, counts.global_requests + counts.shared_requests).c_str(),
        line.c_str());
  }
}

}  // namespace cudasim
