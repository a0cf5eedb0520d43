#include "checkers/traffic.h"

#include <algorithm>

#include "machine/compiler_tables.h"

namespace cudasim {
namespace {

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

}  // namespace

bool is_counted(const Region& region) {
  return region.space != MemorySpace::constant && !is_compiler_table(region);
}

Counts count_global(const Addresses& addresses, Lanes lanes, std::size_t width) {
  Counts counts;
  counts.global_requests = 1;
  counts.global_sectors = DistinctUnits(addresses, lanes, sector_size).size();
  counts.global_bytes_used = width * DistinctUnits(addresses, lanes, 1).size();
  counts.active_lanes = count_lanes(lanes);
  return counts;
}

// Shared memory serves 128 bytes at once: a warp of 4-byte accesses, half a warp of 8-byte ones, a
// quarter of 16-byte ones. Within such a group, lanes that want the same word share it, and each
// further word in the busiest bank is one conflict.
Counts count_shared(const Addresses& addresses, Lanes lanes, std::size_t width,
                    PerLane<int>* turns) {
  Counts counts;
  const std::size_t unit = std::max(width, bank_width);
  const int group_size = int(bank_count * bank_width / unit);
  for (int first = 0; first < warp_size; first += group_size) {
    const Lanes group = lanes & (all_lanes >> (warp_size - group_size) << first);
    if (!group) continue;
    int in_bank[bank_count] = {};
    int busiest = 1;
    for (const Address word : DistinctUnits(addresses, group, unit)) {
      const int place = in_bank[word & (group_size - 1)]++;
      busiest = std::max(busiest, place + 1);
      for (const int lane : each(turns ? group : 0)) {
        if (addresses[lane] / unit == word) (*turns)[lane] = int(counts.shared_wavefronts) + place;
      }
    }
    counts.bank_conflicts += busiest - 1;
    counts.shared_wavefronts += busiest;
  }
  counts.shared_requests = 1;
  counts.active_lanes = count_lanes(lanes);
  return counts;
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
  if (shared) counts = count_shared(addresses, shared, request.size);
  if (global && request.kind == AccessKind::atomic) {
    counts.global_atomics = count_lanes(global);
  } else if (global) {
    counts += count_global(addresses, global, request.size);
  }
  return counts;
}

void RequestSum::add(const Access& access, const Counts& counts) {
  AtSite& at = by_site_[access.site];
  if (!at.launch) at.launch = access.warp.block.grid.record;
  at.counts += counts;
}

Counts RequestSum::total() const {
  Counts total;
  for (const auto& [site, at] : by_site_) total += at.counts;
  return total;
}

std::map<SourceLine, Counts> RequestSum::by_line() const {
  std::map<SourceLine, Counts> lines;
  for (const auto& [site, at] : by_site_)
    lines[at.launch->location_of(site).resolve()] += at.counts;
  return lines;
}

}  // namespace cudasim
