#include "checkers/profile.h"

#include <algorithm>
#include <cinttypes>
#include <cstdio>

#include "machine/compiler_tables.h"

namespace cudasim {
namespace {

constexpr std::size_t sector_size = 32;
constexpr std::size_t bank_count = 32;
constexpr std::size_t bank_width = 4;

void operator+=(Counts& sum, const Counts& more) {
  sum.global_requests += more.global_requests;
  sum.global_sectors += more.global_sectors;
  sum.shared_requests += more.shared_requests;
  sum.bank_conflicts += more.bank_conflicts;
  sum.active_lanes += more.active_lanes;
  sum.global_atomics += more.global_atomics;
  sum.global_bytes_used += more.global_bytes_used;
  sum.shared_wavefronts += more.shared_wavefronts;
}

// The different units of memory that some lanes of a request start in.
class DistinctUnits {
 public:
  DistinctUnits(const Addresses& addresses, Lanes lanes, std::size_t unit_size) {
    const int shift = __builtin_ctzll(unit_size);
    for (const int lane : each(lanes)) units_[size_++] = addresses[lane] >> shift;
    if (!std::is_sorted(units_, units_ + size_)) std::sort(units_, units_ + size_);
    size_ = std::unique(units_, units_ + size_) - units_;
  }

  const Address* begin() const { return units_; }
  const Address* end() const { return units_ + size_; }
  std::size_t size() const { return size_; }

 private:
  Address units_[warp_size];
  std::size_t size_ = 0;
};

// Shared memory serves 128 bytes at once: a warp of 4-byte accesses, half a warp of 8-byte ones, a
// quarter of 16-byte ones. Within such a group, lanes that want the same word share it, and each
// further word in the busiest bank is one conflict.
void count_shared(const Addresses& addresses, Lanes lanes, std::size_t width, Counts& counts) {
  const std::size_t unit = std::max(width, bank_width);
  const int group_size = int(bank_count * bank_width / unit);
  for (int first = 0; first < warp_size; first += group_size) {
    const Lanes group = lanes & (all_lanes >> (warp_size - group_size) << first);
    if (!group) continue;
    int in_bank[bank_count] = {};
    int busiest = 1;
    for (const Address word : DistinctUnits(addresses, group, unit)) {
      busiest = std::max(busiest, ++in_bank[word & (group_size - 1)]);
    }
    counts.bank_conflicts += busiest - 1;
    counts.shared_wavefronts += busiest;
  }
  ++counts.shared_requests;
  counts.active_lanes += count_lanes(lanes);
}

bool is_counted(const Region& region) {
  return region.space != MemorySpace::constant && !is_compiler_table(region);
}

Counts count_request(const Access& access) {
  const Request& request = access.request;
  Addresses addresses;
  Lanes shared = 0, global = 0;
  for (const auto& [region, lanes] : access) {
    if (is_counted(*region)) (region->owner ? shared : global) |= lanes;
    for (const int lane : each(lanes)) addresses[lane] = region->begin + access.offsets[lane];
  }

  Counts counts;
  if (shared) count_shared(addresses, shared, request.size, counts);
  if (global && request.kind == AccessKind::atomic) {
    counts.global_atomics = count_lanes(global);
  } else if (global) {
    ++counts.global_requests;
    counts.global_sectors = DistinctUnits(addresses, global, sector_size).size();
    counts.global_bytes_used = request.size * DistinctUnits(addresses, global, 1).size();
    counts.active_lanes += count_lanes(global);
  }
  return counts;
}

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

Counts Profiler::Recording::total() const {
  Counts total;
  for (const auto& [site, at] : by_site_) total += at.counts;
  return total;
}

std::vector<LineCounts> Profiler::Recording::by_line() const {
  std::map<SourceLine, Counts> gathered;
  for (const auto& [site, at] : by_site_)
    gathered[at.launch->location_of(site).resolve()] += at.counts;
  std::vector<LineCounts> lines;
  lines.reserve(gathered.size());
  for (const auto& [line, counts] : gathered) lines.push_back({line.text(), counts});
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
  for (Recording* recording : recordings_) {
    Recording::AtSite& at = recording->by_site_[access.site];
    if (!at.launch) at.launch = access.warp.block.grid.record;
    at.counts += counts;
  }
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
