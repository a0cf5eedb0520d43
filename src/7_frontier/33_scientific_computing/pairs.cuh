// Part 4: Newton's third law. j pulls i as hard as i pulls j, so one distance and one root can
// serve both. That takes 17 instructions where two separate pulls take 24 at best.
//
// The catch is that a source now has a sum too. Were all lanes to meet the same source at once,
// they would all add to that sum. So each lane takes its own source, and passes it on, sum and all.
#pragma once

#include "../../common/lesson.cuh"
#include "bodies.cuh"
#include "nbody.cuh"

namespace gravity {

constexpr int mutual_threads = 128;
constexpr int mutual_targets = 8;  // for each thread; they share the cost of seven shuffles
constexpr int mutual_tile = mutual_threads * mutual_targets;

// A body, and the acceleration that it has collected so far.
struct Collector {
  float4 body;
  float3 sum;
};

// Beyond the last body come massless ones, which pull on nothing.
__device__ inline Collector load(const Field& field, int i) {
  return {i < field.n ? field.bodies[i] : float4{}, float3{}};
}

__device__ inline void deposit(const Field& field, int i, float3 sum) {
  if (i < field.n) add_atomically(field.accelerations[i], sum);
}

enum class Root { library, bare };  // rsqrtf, or bare_rsqrt

template <Root root>
__device__ void attract(Collector& a, Collector& b, float softening_squared) {
  const float3 d = from_to(a.body, b.body);
  const float squared = softened(d, softening_squared);
  const float inverse = root == Root::bare ? bare_rsqrt(squared) : rsqrtf(squared);
  const float cube = inverse * inverse * inverse;
  const float on_a = b.body.w * cube, on_b = a.body.w * cube;
  a.sum = {a.sum.x + on_a * d.x, a.sum.y + on_a * d.y, a.sum.z + on_a * d.z};
  b.sum = {b.sum.x - on_b * d.x, b.sum.y - on_b * d.y, b.sum.z - on_b * d.z};
}

__device__ inline Collector from_next_lane(const Collector& mine) {
  const int next = (threadIdx.x + 1) % 32;
  const auto take = [next](float value) { return __shfl_sync(0xffffffff, value, next); };
  return {{take(mine.body.x), take(mine.body.y), take(mine.body.z), take(mine.body.w)},
          {take(mine.sum.x), take(mine.sum.y), take(mine.sum.z)}};
}

// Block (x, y) takes its targets from tile x and its sources from tile y.
template <Root root>
__global__ void __launch_bounds__(mutual_threads) accelerate_both(Field field) {
  if (blockIdx.x > blockIdx.y) return;  // block (y, x) does these pairs
  const int first_target = blockIdx.x * mutual_tile + threadIdx.x, lane = threadIdx.x % 32;
  Collector targets[mutual_targets];
  for (int t = 0; t < mutual_targets; ++t) {
    targets[t] = load(field, first_target + t * mutual_threads);
  }

  const int begin = blockIdx.y * mutual_tile, end = min(begin + mutual_tile, field.n);
  for (int start = begin; start < end; start += 32) {
    // After 32 turns, each source has met all of the warp's targets and is back in its own lane.
    Collector source = load(field, start + lane);
#pragma unroll 4
    for (int turn = 0; turn < 32; ++turn) {
#pragma unroll
      for (Collector& target : targets) attract<root>(target, source, field.softening_squared);
      source = from_next_lane(source);
    }
    // Within one tile, each pair comes up both ways round, so the targets' sums are enough.
    if (blockIdx.x != blockIdx.y) deposit(field, start + lane, source.sum);
  }

  for (int t = 0; t < mutual_targets; ++t) {
    deposit(field, first_target + t * mutual_threads, targets[t].sum);
  }
}

template <Root root>
void accelerate_mutually(const Field& field) {
  const int tiles = ladder::ceil_div(field.n, mutual_tile);
  CUDA_CHECK(cudaMemsetAsync(field.accelerations, 0, field.n * sizeof(float3)));
  accelerate_both<root><<<dim3(tiles, tiles), mutual_threads>>>(field);
}

// ---- The experiment -----------------------------------------------------------------------------

// The steps deliver the same n^2 pulls from unequal arithmetic, so the rate is in pulls.
inline void compare_pairs(ladder::Lesson& lesson, const ladder::Shape& shape) {
  const int n = shape.side(0), multiprocessors = lesson.gpu().multiprocessors();
  RandomBodies bodies(n);
  const Field field = bodies.field();

  auto pairs = lesson.experiment("nbody_pairs", shape.text() + " bodies f32",
                                 {1e-9 * n * n, "G pulls/s", 0}, bodies.check());
  pairs.step("mass folded into lengths",
             [&] { launch_evenly(accelerate_stretched, multiprocessors, field); });
  pairs.step("each pair once, rsqrtf", [&] { accelerate_mutually<Root::library>(field); });
  pairs.step("each pair once, bare root", [&] { accelerate_mutually<Root::bare>(field); });
}

inline void run_pairs(ladder::Lesson& lesson) {
  compare_pairs(lesson, body_count(lesson));
  lesson.check_shapes(compare_pairs, {{1}, {3}, {257}, {mutual_tile + 1}, {mutual_tile + 45}});
}

}  // namespace gravity
