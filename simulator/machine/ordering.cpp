#include "machine/ordering.h"

#include <algorithm>

#include "machine/machine.h"

namespace cudasim {
namespace {

std::vector<ThreadOrder>& threads_of(Warp& warp) {
  warp.order.threads.resize(warp_size);
  return warp.order.threads;
}

void join(ViewByScope& into, const ViewByScope& from) {
  for (int scope = 0; scope < scope_count; ++scope) into[scope].join(from[scope]);
}

// What all the warp's lanes know.
View common_history(const Warp& warp) {
  const Block& block = warp.block;
  View history = warp.order.acquired;
  history.join(block.order.acquired);
  history.seen.advance(block_actor(block.serial), block.order.barrier_time);
  if (warp.order.sync_time > block.order.barrier_time) {
    history.seen.advance(warp_actor(block.serial, warp.index), warp.order.sync_time);
  }
  return history;
}

void add_own_history(View& history, const Warp& warp, int lane, Time now) {
  const WarpOrder& order = warp.order;
  const auto actor = [&](int of) {
    return thread_actor(warp.block.serial, warp.thread_number(of));
  };
  if (!order.threads.empty()) history.join(order.threads[lane].acquired);
  for (int other = 0; other < int(order.pair_sync_time.size()); ++other) {
    history.seen.advance(actor(other), order.pair_sync_time[lane][other]);
  }
  history.seen.advance(actor(lane), now);
}

// From the narrowest scope to the widest.
std::array<Flags*, scope_count> flags_seen_by(const Warp& warp) {
  Block& block = warp.block;
  Machine& machine = warp.machine();
  return {&block.order.flags, &block.cluster.flags, &machine.device(block.grid.device()).flags,
          &machine.flags};
}

}  // namespace

Time tick(Warp& warp) { return warp.order.time = ++warp.block.order.clock; }

View history_of(Warp& warp, Lanes lanes) {
  View history = common_history(warp);
  const Time now = tick(warp);
  if (lanes != warp.live) {
    for (const int lane : each(lanes)) add_own_history(history, warp, lane, now);
    return history;
  }
  for (const ThreadOrder& thread : warp.order.threads) history.join(thread.acquired);
  history.seen.advance(warp_actor(warp.block.serial, warp.index), now);
  return history;
}

void learn(Warp& warp, Lanes lanes, const View& view) {
  if (Listener* listener = warp.machine().attached_last()) listener->on_wait(warp, view);
  if (lanes == warp.live) return warp.order.acquired.join(view);
  for (const int lane : each(lanes)) threads_of(warp)[lane].acquired.join(view);
}

void order_block(Block& block) {
  BlockOrder& order = block.order;
  const Time previous_barrier = std::exchange(order.barrier_time, ++order.clock);
  const auto all_lanes_fenced = [&](const Warp& warp) {
    const auto fenced = [&](int lane) {
      const ThreadOrder& thread = warp.order.threads[lane];
      return thread.fence_time > previous_barrier && !thread.released[int(Scope::device)].empty();
    };
    return !warp.live || (!warp.order.threads.empty() && !(warp.live & ~lanes_where(fenced)));
  };
  const bool all_fenced = std::all_of(block.warps.begin(), block.warps.end(), all_lanes_fenced);

  for (Warp& warp : block.warps) {
    warp.order.time = order.barrier_time;
    warp.order.pair_sync_time.clear();
    if (!warp.order.acquired.empty()) order.acquired.join(std::exchange(warp.order.acquired, {}));
    for (ThreadOrder& thread : warp.order.threads) {
      order.acquired.join(thread.acquired);
      // A barrier serves as the reader's fence, as in the CUDA guide's single-pass reduction.
      for (const View& observed : thread.observed) order.acquired.join(observed);
      const int first_kept = all_fenced ? int(Scope::system) : 0;  // one entry, below, has the rest
      for (int scope = first_kept; scope < scope_count; ++scope) {
        order.released[scope].join(thread.released[scope]);
      }
    }
    warp.order.threads.clear();
  }
  if (all_fenced) {
    View history = common_history(block.warps.front());
    history.seen.join(block.grid.task.before);
    std::fill_n(order.released.begin(), int(Scope::system), history);
  }
}

void order_lanes(Warp& warp, Lanes lanes) {
  WarpOrder& order = warp.order;
  const Time now = tick(warp);
  if (lanes == warp.live) {
    order.sync_time = now;
    order.pair_sync_time.clear();
  } else {
    // Each lane learns of the others, and of all that they had learnt.
    order.pair_sync_time.resize(warp_size);
    PerLane<Time> merged{};
    for (const int lane : each(lanes)) {
      for (int other = 0; other < warp_size; ++other) {
        merged[other] = std::max(merged[other], order.pair_sync_time[lane][other]);
      }
    }
    for (const int lane : each(lanes)) merged[lane] = now;
    for (const int lane : each(lanes)) order.pair_sync_time[lane] = merged;
  }
  if (order.threads.empty()) return;

  ThreadOrder merged;
  for (const int lane : each(lanes)) {
    const ThreadOrder& thread = order.threads[lane];
    merged.acquired.join(thread.acquired);
    join(merged.observed, thread.observed);
    join(merged.released, thread.released);
  }
  if (lanes == warp.live) order.acquired.join(std::exchange(merged.acquired, {}));
  for (const int lane : each(lanes)) {
    merged.fence_time = order.threads[lane].fence_time;
    order.threads[lane] = merged;
  }
}

void acquire(Warp& warp, Lanes lanes, Scope scope) {
  if (warp.order.threads.empty()) return;
  for (const int lane : each(lanes)) {
    ThreadOrder& thread = warp.order.threads[lane];
    for (int within = 0; within <= int(scope); ++within) {
      thread.acquired.join(std::exchange(thread.observed[within], {}));
    }
  }
}

void release(Warp& warp, Lanes lanes, Scope scope) {
  View common = common_history(warp);
  if (scope >= Scope::device) common.seen.join(warp.block.grid.task.before);
  const Time now = tick(warp);
  warp.order.has_fenced = true;
  for (const int lane : each(lanes)) {
    View history = common;
    add_own_history(history, warp, lane, now);
    ThreadOrder& thread = threads_of(warp)[lane];
    thread.fence_time = now;
    std::fill_n(thread.released.begin(), int(scope) + 1, history);
  }
}

void proxy_fence(Warp& warp, Lanes lanes) {
  if (lanes != warp.live && count_lanes(lanes) > 1) {
    for (const int lane : each(lanes)) proxy_fence(warp, only_lane(lane));
    return;
  }
  // Lanes that fence together have not met, so this says only that the fence follows their writes.
  learn(warp, lanes, {{}, history_of(warp, lanes).seen});
}

bool may_publish(const Warp& warp) {
  return !warp.order.threads.empty() || !warp.block.order.released[0].empty();
}

bool may_observe(const Warp& warp) {
  const auto tables = flags_seen_by(warp);
  return std::any_of(tables.begin(), tables.end(),
                     [](const Flags* flags) { return !flags->empty(); });
}

void publish(Warp& warp, int lane, Address flag, bool is_shared) {
  const auto tables = flags_seen_by(warp);
  const bool is_alone = warp.block.cluster.blocks.size() == 1;
  for (int scope = 0; scope <= int(is_shared ? Scope::cluster : Scope::system); ++scope) {
    if (scope == int(Scope::cluster) && is_alone) continue;
    View released = warp.block.order.released[scope];
    if (!warp.order.threads.empty()) released.join(warp.order.threads[lane].released[scope]);
    if (!released.empty()) (*tables[scope])[flag].join(released);
  }
}

void observe(Warp& warp, int lane, Address flag) {
  const auto tables = flags_seen_by(warp);
  for (int scope = 0; scope < scope_count; ++scope) {
    if (tables[scope]->empty()) continue;
    const auto published = tables[scope]->find(flag);
    if (published == tables[scope]->end()) continue;
    threads_of(warp)[lane].observed[scope].join(published->second);
  }
}

}  // namespace cudasim
