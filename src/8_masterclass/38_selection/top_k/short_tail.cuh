// Steps 4 and 5: memory stands idle once the row has been read, so shorten what comes after.
#pragma once

#include "../../../common/gpu.cuh"
#include "entries.cuh"
#include "leaders.cuh"
#include "radix_select.cuh"

// An entry's place is the number of better ones. For a few, one barrier beats a sort's dozens.
inline __device__ void write_by_rank(const Entry* entries, int count, int k, Entry* best) {
  if (int(threadIdx.x) >= count) return;
  const Entry own = entries[threadIdx.x];
  int rank = 0;
#pragma unroll 8
  for (int other = 0; other < count; ++other) rank += entries[other] < own;
  if (rank < k) best[rank] = own;
}

// An entry for each thread, which for_each_entry shows to that thread alone.
struct OneEach {
  Entry own;
  int count;
  __device__ Entry operator[](int) const { return own; }
};

// A limit that k leaders or a few more are within. Searching only each thread's best is quicker,
// if there is room for all the leaders of k threads.
inline __device__ Entry loose_limit(const Leaders& leaders, int k) {
  const int threads = blockDim.x, each = (leaders.count + threads - 1) / threads;
  if (each == 1 || each * k > most_groups_chosen) return radix_select(leaders, k);
  __syncthreads();  // the leaders may have just been written
  OneEach best{no_entry, threads};
  for_each_entry(leaders, [&](Entry leader) { best.own = min(best.own, leader); });
  return radix_select(best, k);
}

// Step 4: k leaders are within the limit, so no value beyond it can be among the k best. That
// seldom leaves many more than k. Where it does, as in a sorted row, go on as step 3 did.
inline __device__ void finish_row(const TopK& job, const unsigned* leader_keys) {
  __shared__ Entry chosen[most_groups_chosen], finalists[256];
  const GroupedRow grouped(job);
  const Leaders leaders{leader_keys, grouped.groups()};
  const Entry limit = loose_limit(leaders, min(job.k, leaders.count));
  const int groups = collect(leaders, limit, chosen, most_groups_chosen);

  const Members members{grouped, chosen, 32 * groups};
  const int count = collect(members, with_its_ties(limit), finalists, 256);
  if (count >= job.k && count <= 256) {
    write_by_rank(finalists, count, job.k, job.best_of_row());
  } else {
    write_best(members, job.k, job.best_of_row());
  }
}

__global__ void __launch_bounds__(512) finish_rows(TopK job, unsigned* leaders) {
  finish_row(job, leaders_of_row(job, leaders));
}

inline void top_k_by_rank(const TopK& job, unsigned* leaders) {
  launch_write_leaders(job, leaders);
  finish_rows<<<job.rows, 512>>>(job, leaders);
}

constexpr int most_shared_leaders = 8193;

// Step 5: a block reads a whole row, and its leaders never leave shared memory.
__global__ void __launch_bounds__(512, 2) read_and_finish_rows(TopK job) {
  __shared__ unsigned leaders[most_shared_leaders];
  const GroupedRow grouped(job);
  for (int first = threadIdx.x / 32 * 32; first < grouped.groups(); first += 512) {
    find_leaders(grouped, first, leaders);
  }
  finish_row(job, leaders);
}

inline void top_k_in_one_kernel(const TopK& job) { read_and_finish_rows<<<job.rows, 512>>>(job); }

// For any shape and any k. `leaders` has room for most_groups() in each row.
inline void top_k(const ladder::Gpu& gpu, const TopK& job, unsigned* leaders) {
  if (job.k > most_groups_chosen || 32 * job.k >= job.length) {
    top_k_by_radix_select(job);
  } else if (job.rows >= gpu.multiprocessors() && most_groups(job.length) <= most_shared_leaders) {
    top_k_in_one_kernel(job);
  } else {
    top_k_by_rank(job, leaders);
  }
}
