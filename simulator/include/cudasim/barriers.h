// Barriers, sleeping, and the waits between dependent launches. __syncthreads is built into clang,
// whose headers also bring its voting forms and the fences.
#pragma once

#include "qualifiers.h"

CUDASIM_INTRINSIC void __syncwarp(unsigned mask = 0xffffffff) {
  __asm__ volatile("bar.warp.sync %0;" ::"r"(mask) : "memory");
}

CUDASIM_INTRINSIC void __barrier_sync(unsigned id) {
  __asm__ volatile("barrier.sync %0;" ::"r"(id) : "memory");
}
CUDASIM_INTRINSIC void __barrier_sync_count(unsigned id, unsigned threads) {
  __asm__ volatile("barrier.sync %0, %1;" ::"r"(id), "r"(threads) : "memory");
}

CUDASIM_INTRINSIC void __nanosleep(unsigned nanoseconds) {
  __asm__ volatile("nanosleep.u32 %0;" ::"r"(nanoseconds));
}

#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= 900
CUDASIM_INTRINSIC void __threadfence_cluster() {
  __asm__ volatile("fence.sc.cluster;" ::: "memory");
}

CUDASIM_INTRINSIC void __cluster_barrier_arrive() {
  __asm__ volatile("barrier.cluster.arrive;" ::: "memory");
}
CUDASIM_INTRINSIC void __cluster_barrier_arrive_relaxed() {
  __asm__ volatile("barrier.cluster.arrive.relaxed;" ::: "memory");
}
CUDASIM_INTRINSIC void __cluster_barrier_wait() {
  __asm__ volatile("barrier.cluster.wait;" ::: "memory");
}

CUDASIM_INTRINSIC void cudaTriggerProgrammaticLaunchCompletion() {
  __asm__ volatile("griddepcontrol.launch_dependents;" ::: "memory");
}
CUDASIM_INTRINSIC void cudaGridDependencySynchronize() {
  __asm__ volatile("griddepcontrol.wait;" ::: "memory");
}
#endif
