// Choosing the next token on the GPU, so that the host never has to wait for one.
#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>

#include "dependent_launch.cuh"
#include "pass_kernels.cuh"

// Add Gumbel noise to each logit and take the highest. With no sum and no sort, that draws from
// softmax(logits / temperature). At temperature 0 it is the greedy choice.
struct Sampling {
  float temperature = 0;
  uint32_t seed = 0;

  __host__ __device__ float score(float logit, int position, int token) const {
    if (temperature == 0) return logit;
    uint64_t bits = ((uint64_t{seed} << 13 | position) << 18 | token) * 0x9e3779b97f4a7c15;
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
    const float uniform = (static_cast<float>(bits >> 41) + 0.5f) * 0x1p-23f;
    return logit - temperature * logf(-logf(uniform));
  }
};

// A score above a token's inverted id: the highest bid is the best token, and the first of equals.
using Bid = unsigned long long;
constexpr int bid_slots = 256;  // one address would make all the atomics queue

// The epilogue of the product that makes the logits.
struct PlaceBid {
  float* logits;  // kept only so that they can be checked
  Bid* bids;
  int vocabulary, first_position;
  Sampling sampling;

  __device__ void operator()(Place at, float logit) const {
    logits[static_cast<size_t>(at.position - first_position) * vocabulary + at.column] = logit;
    const unsigned bits = __float_as_uint(sampling.score(logit, at.position, at.column));
    const unsigned ordered = bits >> 31 ? ~bits : bits | 1u << 31;  // now it sorts like the float
    atomicMax(&bids[at.column % bid_slots], Bid{ordered} << 32 | ~static_cast<unsigned>(at.column));
  }
};

// A token's last kernel: takes the highest bid, appends that token and prepares the next pass.
__global__ void append_winner(Text text, Bid* bids, float* state) {
  __shared__ Bid warp_best[bid_slots / 32];
  const int next = *text.position + 1;
  wait_for_earlier_kernels();
  Bid best = bids[threadIdx.x];
  bids[threadIdx.x] = 0;
  for (int distance = 16; distance > 0; distance /= 2) {
    best = max(best, __shfl_xor_sync(all_lanes, best, distance));
  }
  if (threadIdx.x % 32 == 0) warp_best[threadIdx.x / 32] = best;
  __syncthreads();
  for (const Bid other : warp_best) best = max(best, other);
  const int token = static_cast<int>(~static_cast<unsigned>(best));
  text.embed(token, next, state);
  if (threadIdx.x == 0) text.tokens[next] = token, *text.position = next;
}
