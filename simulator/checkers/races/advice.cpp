#include "checkers/races/advice.h"

namespace cudasim {
namespace {

std::string advice_on_agent(const Event& earlier) {
  const char* then_sync =
      " If another thread waits than the one that touches the data, a barrier must follow the "
      "wait.";
  switch (earlier.agent) {
    case agents::copy:
      return std::string(
                 "The copy is in flight until its thread has committed it and waited for its "
                 "group: check for a "
                 "missing commit, and that the wait leaves few enough groups pending.") +
             then_sync;
    case agents::bulk_store_read:
    case agents::bulk_store_write:
      return std::string(
                 "The copy is in flight until its thread has run cp.async.bulk.commit_group and "
                 "then a "
                 "cp.async.bulk.wait_group that covers it; wait_group.read frees only its "
                 "source.") +
             then_sync;
    case agents::wgmma:
      return "A wgmma reads shared memory until wgmma.commit_group and a wgmma.wait_group that "
             "covers it. Release or "
             "refill the stage only after that wait, and make whoever refills it wait for the "
             "release.";
    default:
      return "The copy is in flight until the phase of its mbarrier that counts its bytes has "
             "ended: wait for that "
             "mbarrier, with that phase's parity, and check that expect_tx names all the bytes. "
             "In a ring, fill a stage again only when all its readers have released it.";
  }
}

}  // namespace

const char* verb_for(AccessKind kind) {
  if (kind == AccessKind::atomic) return "atomically updates";
  return is_read(kind) ? "reads" : "writes";
}

std::string ThreadAccess::who() const {
  if (event.agent >= agents::first_mbarrier) return "a bulk copy";
  std::string thread = launch.describe_thread(event.block, event.warp * warp_size + lane);
  if (event.agent == agents::thread) return thread;
  return (event.agent == agents::copy    ? "a cp.async of "
          : event.agent == agents::wgmma ? "a wgmma of "
                                         : "a bulk copy of ") +
         thread;
}

std::string advice_within_launch(const ThreadAccess& first, const ThreadAccess& second,
                                 bool uses_mbarriers) {
  const Event &earlier = first.event, &later = second.event;
  if (earlier.agent != agents::thread) return advice_on_agent(earlier);
  if (is_atomic(earlier.kind()) && is_atomic(later.kind())) {
    return "Both are atomic, but the scope of one does not reach the other thread: use a wider "
           "one, such as atomicAdd "
           "in place of atomicAdd_block.";
  }
  if (later.agent != agents::thread && is_read(earlier.kind())) {
    return "The stage is refilled while it may still be read. Put __syncthreads() before the copy, "
           "or have the readers "
           "arrive at an mbarrier that the copying thread waits for, with the right parity.";
  }
  if (earlier.site == later.site && later.kind() == AccessKind::write) {
    return "Two threads arrive at the same index: check how it is worked out, and the bounds "
           "check. If they are meant "
           "to update one value, use an atomic such as atomicAdd.";
  }

  std::string text = is_volatile(earlier.kind()) || is_volatile(later.kind())
                         ? "volatile does not order them. "
                         : "";
  if (earlier.block != later.block) {
    const auto cluster_of = [&](const Event& event) {
      return (event.block - first.launch.first_serial) / volume_of(first.launch.cluster);
    };
    if (cluster_of(earlier) == cluster_of(later))
      return text +
             "__syncthreads() does not reach across blocks: sync the cluster between the two.";
    return text +
           "Blocks run in any order, and __syncthreads() does not reach across them: use atomics "
           "for every access, "
           "give each thread its own element, or split the kernel in two. A lock or a flag needs "
           "__threadfence() on "
           "both sides.";
  }
  if (uses_mbarriers)
    text +=
        "If an mbarrier is meant to order them, check the wait's parity, which flips each time "
        "round. ";
  text += "Put __syncthreads() between the two";
  if (earlier.warp == later.warp)
    text += " (or __syncwarp() within a warp, whose threads do not run in lockstep)";
  if ((!is_read(earlier.kind()) && !is_read(later.kind())) || earlier.site == later.site) {
    return text + ", or give each thread its own element, or use an atomic such as atomicAdd.";
  }
  return text + ". If many threads update one value, use an atomic such as atomicAdd.";
}

std::string advice_between_tasks(const Task& earlier, const Task& later) {
  const Task::Origin &first = earlier.origin, &second = later.origin;
  const std::string event =
      "record an event after the first (cudaEventRecord), and make the other stream wait for it "
      "(cudaStreamWaitEvent).";
  if (later.may_start_early && earlier.is_before(later.awaited)) {
    return "A programmatic dependent launch starts early: call cudaGridDependencySynchronize() "
           "(griddepcontrol.wait) "
           "before this access.";
  }
  if (second.parent == &earlier) {
    return "A child sees only what its launching thread had done or waited for: put "
           "__syncthreads() before the launch, "
           "and leave the data alone after it, or launch the child into cudaStreamTailLaunch.";
  }
  if (first.parent || second.parent) {
    return "Kernels that a kernel launches run at the same time unless they are in one stream of "
           "one block: use one "
           "stream, or launch the later one into cudaStreamTailLaunch.";
  }
  if (first.graph_launch && first.graph_launch == second.graph_launch) {
    return "No path of edges leads from one node to the other: add a dependency or, in a "
           "capture, " +
           event;
  }
  if (first.is_from_pageable_memory && first.is_legacy) {
    return "cudaMemcpy from pageable memory may return before its data has landed, and only "
           "blocking streams of its device "
           "wait for it: copy in the stream that uses the data, or call cudaDeviceSynchronize() "
           "after the copy.";
  }
  if (earlier.device != later.device)
    return "They are on different devices, whose streams never wait for each other: " + event;
  if ((first.is_legacy && second.is_non_blocking) || (first.is_non_blocking && second.is_legacy)) {
    return "A non-blocking stream and the default stream do not wait for each other, and "
           "cudaMemset or a copy within the "
           "device does not make the host wait: use one stream for both, or " +
           event;
  }
  return "They are in different streams: use one for both, or " + event;
}

std::string advice_for_host(const Task& earlier) {
  return std::string(earlier.what.rfind("kernel", 0) == 0 ? "A launch" : "That call") +
         " returns before its work is done: wait for it first, with cudaStreamSynchronize, "
         "cudaEventSynchronize or "
         "cudaDeviceSynchronize.";
}

}  // namespace cudasim
