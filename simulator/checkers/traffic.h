// What memory traffic costs a GPU, by request: one instruction of one warp.
#pragma once

#include "cudasim.h"
#include "machine/access.h"
#include "machine/grid.h"

namespace cudasim {

constexpr std::size_t sector_size = 32;
constexpr std::size_t bank_count = 32;
constexpr std::size_t bank_width = 4;

inline int bank_of(Address address) { return int(address / bank_width % bank_count); }

// False for constants, which have a cache of their own.
bool is_counted(const Region& region);

Counts count_global(const Addresses& addresses, Lanes lanes, std::size_t width);

// `turns`, if given, is told in which turn each lane is served, counted from 0.
Counts count_shared(const Addresses& addresses, Lanes lanes, std::size_t width,
                    PerLane<int>* turns = nullptr);

Counts count_request(const Access& access);

// The sum of many requests.
class RequestSum {
 public:
  void add(const Access& access, const Counts& counts);

  Counts total() const;
  std::map<SourceLine, Counts> by_line() const;

 private:
  struct AtSite {
    std::shared_ptr<const LaunchRecord> launch;
    Counts counts;
  };

  std::unordered_map<Site, AtSite> by_site_;
};

}  // namespace cudasim
