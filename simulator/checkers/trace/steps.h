// What is recorded of a launch: for some of its blocks, the steps that their warps took.
#pragma once

#include "checkers/traffic.h"

namespace cudasim::trace {

struct Array {
  std::string name;         // empty unless it is a variable
  std::string description;  // as in a finding
  AddressRange range;
  bool is_shared = false;
  int rank = -1;     // of the block that has it, if that is another one
  std::string type;  // of a __shared__ array: "[32 x [33 x float]]"
};

struct LaunchTrace {
  explicit LaunchTrace(const LaunchRecord& of) : record(of) {}

  // Its place in `arrays`, or -1 if there are too many.
  int number_of(const Region& region, const Block& user);

  const LaunchRecord record;
  std::uint64_t number = 0;  // counted from 1, or 0 if the launch had been forgotten
  const Kernel* kernel = nullptr;
  std::vector<Array> arrays;
  RequestSum traffic;

 private:
  std::map<std::pair<Address, int>, int> numbers_;
};

// One instruction of one warp.
struct Step {
  enum Kind : std::uint8_t {
    read,
    write,
    update,
    split,     // a branch that only some lanes take
    barrier,   // that the warp has passed
    arrive,    // at a barrier or an mbarrier, without waiting
    wait,      // that has ended
    commit,    // of a group of copies or products
    fence,     //
    exchange,  // a shuffle, a vote or __syncwarp
    product,   // on tensor cores
    stuck,     // a wait that never ended
    fault,     // all that is known of it is what a finding says
  };
  enum Worth : std::uint8_t { of_finding, near_finding, ordinary };
  struct Span {
    std::int64_t offset, size;
  };

  Kind kind;
  int warp;  // one past the last for a write by another block of the cluster
  Site site;
  Lanes lanes;
  Lanes marked = 0;  // those that jump, or that are outside the array

  std::uint32_t number = 0, number_in_warp = 0;
  std::uint32_t pass = 0;  // how often the warp had been here before
  Worth worth = ordinary;

  // An access has an offset for each lane or, if it is a bulk copy's or a wgmma's, spans.
  int array = -1;
  std::uint32_t size = 0;
  Agent agent = agents::thread;
  bool is_counted = false;
  std::vector<std::int64_t> offsets{};
  std::vector<Span> spans{};
  std::string values{};                   // written to shared memory, span after span
  std::optional<std::uint32_t> landed{};  // the first step to know that its agent is done

  std::optional<std::uint32_t> mbarrier{};
  std::optional<Time> phase{};  // that it ended, or waited for

  std::vector<Span> bytes_touched() const;
  std::size_t footprint() const;
};

struct BlockTrace {
  BlockTrace(std::shared_ptr<LaunchTrace> of, std::uint32_t its_serial);

  Step& add(Step step);
  Step* find(std::uint32_t number);

  // Drops steps until the rest take about this much memory. Each warp keeps its first pass over
  // every line, and then as much of its start as fits. The steps of findings always stay.
  void thin(std::size_t bytes, std::size_t newest_spared = 0);
  void keep_first_values(std::size_t bytes);

  std::shared_ptr<LaunchTrace> launch;
  std::uint32_t serial;
  int warp_count;
  std::vector<Step> steps;
  std::size_t footprint = 0;
  bool is_complete = true;  // false if the block had been forgotten by the time of its finding

  std::uint32_t steps_taken = 0;
  std::vector<std::uint32_t> steps_by_warp;
  std::optional<std::uint32_t> first_write_dropped;  // to shared memory
};

}  // namespace cudasim::trace
