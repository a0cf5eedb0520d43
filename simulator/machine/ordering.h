// Happens-before: which accesses are sure to be over before another, whatever the schedule.
//
// Barriers and warp primitives order the threads that meet, and a time per block or warp records
// that. Everything else carries a vector clock. Between any two threads it takes four steps:
//
//   writer:  store data;  fence (release);  write flag (publish)
//   reader:                                 read flag (observe);  fence (acquire);  load data
#pragma once

#include <unordered_map>
#include <vector>

#include "machine/clock.h"
#include "machine/lanes.h"
#include "machine/system.h"

namespace cudasim {

class Warp;
struct Block;

enum class Scope : std::uint8_t { block, cluster, device, system };
constexpr int scope_count = 4;

// Who makes an access: a thread itself, or hardware that works on its behalf until it is waited
// for.
using Agent = std::uint16_t;
namespace agents {
enum : Agent {
  thread,
  copy,              // cp.async
  bulk_store_read,   // a bulk copy out of shared memory, as it reads its source
  bulk_store_write,  // and as it writes
  wgmma,             // of the whole warpgroup
  first_mbarrier,    // plus an eighth of its address: bulk copies that complete on that mbarrier
};
inline bool uses_async_proxy(Agent agent) { return agent > copy; }
}  // namespace agents

// Blocks have serial numbers, counted from 1 across all launches. Besides threads, a clock has
// entries for whole warps and blocks, so that a barrier costs only one.
inline Actor thread_actor(std::uint32_t block, int thread, Agent agent = agents::thread) {
  return Actor{block} << 32 | Actor{agent} << 12 | thread;
}
inline Actor warp_actor(std::uint32_t block, int warp, Agent agent = agents::thread) {
  return thread_actor(block, 1024 + warp, agent);
}
inline Actor block_actor(std::uint32_t block, Agent agent = agents::thread) {
  return thread_actor(block, 2048, agent);
}

// The accesses that are known to be over, and those of them that a proxy fence has followed.
struct View {
  Clock seen, proxy_fenced;

  bool empty() const { return seen.empty() && proxy_fenced.empty(); }
  void join(const View& other) {
    seen.join(other.seen);
    proxy_fenced.join(other.proxy_fenced);
  }
};

using ViewByScope = std::array<View, scope_count>;
using Flags = std::unordered_map<Address, View>;  // what was published at each address

struct ThreadOrder {
  View acquired;
  ViewByScope observed, released;
  Time fence_time = 0;
};

struct WarpOrder {
  Time time = 0;       // stamped on its accesses
  Time sync_time = 0;  // when all its lanes last met
  View acquired;
  bool has_fenced = false;
  std::vector<PerLane<Time>> pair_sync_time;  // empty until only some of its lanes meet
  std::vector<ThreadOrder> threads;           // empty until a lane knows more than its warp
};

struct BlockOrder {
  Time clock = 0;
  Time barrier_time = 0;
  View acquired;
  ViewByScope released;  // by threads that have met at a barrier since
  Flags flags;
  bool uses_mbarriers = false;
};

// Moves the warp's time on. All that it did so far has an earlier time than the one returned.
Time tick(Warp& warp);

// Everything that happens before the next step of any of these lanes.
View history_of(Warp& warp, Lanes lanes);

// Orders all of `view` before what these lanes do next.
void learn(Warp& warp, Lanes lanes, const View& view);

void order_block(Block& block);
void order_lanes(Warp& warp, Lanes lanes);

void acquire(Warp& warp, Lanes lanes, Scope scope);
void release(Warp& warp, Lanes lanes, Scope scope);
void proxy_fence(Warp& warp, Lanes lanes);

// A flag in shared memory is named by its generic address within the cluster.
void publish(Warp& warp, int lane, Address flag, bool is_shared);
void observe(Warp& warp, int lane, Address flag);
bool may_publish(const Warp& warp);
bool may_observe(const Warp& warp);

}  // namespace cudasim
