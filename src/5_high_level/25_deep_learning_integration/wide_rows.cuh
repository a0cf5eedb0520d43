// A layer over wide rows. A team, which is a block or a cluster, holds a row in shared memory.
// The grid's x counts the teams, and its y the blocks of one.
#pragma once

#include <cuda_pipeline.h>

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "mailbox.cuh"
#include "rows.cuh"

// The part of a row that this thread takes: some chunks of the body, and at most one value of the
// head or tail. No other thread touches them, so holding them needs no barrier.
template <class T>
struct Share {
  static constexpr int n = full_chunk<T>;

  // The row has at least n values. The thread has room for `slots` chunks.
  __device__ Share(const T* row, int cols, int slots) : members(gridDim.y * blockDim.x) {
    const int member = blockIdx.y * blockDim.x + threadIdx.x;
    head = -reinterpret_cast<uintptr_t>(row) % 16 / sizeof(T);
    chunks = (cols - head) / n;
    held_chunks = min(chunks, slots * members);
    edge_col = member < head ? member : member + n * chunks;
    has_edge = edge_col < cols;
    // Turning the team by a few chunks makes each warp's accesses start on a 128-byte line.
    first = member - static_cast<int>(reinterpret_cast<uintptr_t>(row + head) / 16 % 8);
    if (first < 0) first += members;
  }

  template <class Value>
  __device__ auto* body(Value* row) const {
    using Whole = std::conditional_t<std::is_const_v<Value>, const Chunk<T, n>, Chunk<T, n>>;
    return reinterpret_cast<Whole*>(row + head);
  }

  // Calls visit(index in the body, place in shared memory) for each chunk that the thread holds.
  template <class Visit>
  __device__ void each_held(Chunk<T, n>* shared, Visit visit) const {
    Chunk<T, n>* place = shared + threadIdx.x;
#pragma unroll 2
    for (int index = first; index < held_chunks; index += members, place += blockDim.x) {
      visit(index, place);
    }
  }

  // Calls visit(index in the body) for each of the others, which must be read twice.
  template <class Visit>
  __device__ void each_unheld(Visit visit) const {
#pragma unroll 2
    for (int index = held_chunks + first; index < chunks; index += members) visit(index);
  }

  // The weights of a chunk's columns. They start on 16 bytes only where the row has no head.
  __device__ Chunk<T, n> weights_of(const T* weights, int index) const {
    return head == 0 ? load_chunk<n>(weights, index) : gather<n, 1>(weights + head + index * n);
  }

  int members, head, chunks, held_chunks, first, edge_col;
  bool has_edge;
};

__device__ inline Mailbox* open_mailboxes() {
  __shared__ Mailbox mailboxes[2];
  if (gridDim.y > 1) {
    if (threadIdx.x < 2) mailboxes[threadIdx.x].open(gridDim.y);
    Mailbox::wait_until_open();
  }
  return mailboxes;
}

// Merges the summaries of all a team's threads, and gives each the result. Successive turns use
// different memory, so a fast warp cannot overwrite what a slow one has yet to read.
template <class Layer, class Summary>
__device__ Summary merge_team(Summary summary, Mailbox* mailboxes, int turn) {
  __shared__ Summary of_warp[2][32];
  const int lane = threadIdx.x % 32, warp = threadIdx.x / 32, warps = blockDim.x / 32;
  const int blocks = gridDim.y;
  summary = Layer::merge(summary, 32);
  if (warps > 1) {
    if (lane == 0) of_warp[turn % 2][warp] = summary;
    __syncthreads();
    if (blocks == 1 || warp == 0) {
      summary = Layer::merge(lane < warps ? of_warp[turn % 2][lane] : Layer::empty(), 32);
    }
  }
  if (blocks == 1) return summary;

  Mailbox& mailbox = mailboxes[turn % 2];
  if (warp == 0 && lane < blocks) mailbox.send(summary, lane);
  mailbox.wait(turn / 2);
  const int sender = lane % most_cluster_blocks;
  return Layer::merge(sender < blocks ? mailbox.from<Summary>(sender) : Layer::empty(),
                      most_cluster_blocks);
}

// A team for each row.
template <class Layer, class T = typename Layer::Value>
__global__ void __launch_bounds__(1024)
    wide_rows(Layer layer, const T* __restrict__ in, T* __restrict__ out, int cols, int slots) {
  constexpr int n = full_chunk<T>;
  extern __shared__ uint4 shared_chunks[];
  Chunk<T, n>* const held = reinterpret_cast<Chunk<T, n>*>(shared_chunks);
  in = row_of_block(in, cols);
  out = row_of_block(out, cols);
  const Share<T> share(in, cols, slots);
  const Chunk<T, n>* const body = share.body(in);

  share.each_held(held, [&](int index, Chunk<T, n>* place) {
    __pipeline_memcpy_async(place, body + index, 16);
  });
  __pipeline_commit();
  Mailbox* const mailboxes = open_mailboxes();

  auto summary = Layer::empty();
  if (share.has_edge) Layer::add(summary, load_chunk<1>(in, share.edge_col));
  share.each_unheld([&](int index) { Layer::add(summary, body[index]); });
  __pipeline_wait_prior(0);
  share.each_held(held, [&](int, Chunk<T, n>* place) { Layer::add(summary, *place); });
  const auto norm = Layer::finish(merge_team<Layer>(summary, mailboxes, /*turn=*/0));

  const auto write = [&](int index, Chunk<T, n> chunk) {
    const auto load = [&](int array) { return share.weights_of(layer.weights(array), index); };
    share.body(out)[index] = Layer::apply(chunk, norm, load);
  };
  share.each_unheld([&](int index) { write(index, body[index]); });  // first, while L2 has them
  share.each_held(held, [&](int index, Chunk<T, n>* place) { write(index, *place); });
  if (share.has_edge) {
    const int col = share.edge_col;
    const auto load = [&](int array) { return load_chunk<1>(layer.weights(array), col); };
    store_chunk(out, col, Layer::apply(load_chunk<1>(in, col), norm, load));
  }
}

// A team stays for many rows, and keeps its weights. Its rows are a multiple of 16 bytes apart, so
// all have the same head, and a thread always has the same columns. Shared memory has a plane for
// each of one or two rows in flight, and one for each array of weights. A whole row fits in a
// plane.
template <class Layer, class T = typename Layer::Value>
__global__ void __launch_bounds__(1024)
    persistent_rows(Layer layer, const T* __restrict__ in, T* __restrict__ out, int rows, int cols,
                    int slots, int stages) {
  constexpr int n = full_chunk<T>;
  extern __shared__ uint4 shared_chunks[];
  Chunk<T, n>* const planes = reinterpret_cast<Chunk<T, n>*>(shared_chunks);
  const int plane = slots * blockDim.x, turns = (rows - 1 - blockIdx.x) / gridDim.x + 1;
  const size_t stride = size_t{gridDim.x} * cols;
  in = row_of_block(in, cols);
  out = row_of_block(out, cols);
  const Share<T> share(in, cols, slots);

  for (int stage = 0; stage < stages; ++stage) {
    share.each_held(planes + stage * plane, [&](int index, Chunk<T, n>* place) {
      if (stage < turns)
        __pipeline_memcpy_async(place, share.body(in + stage * stride) + index, 16);
    });
    __pipeline_commit();
  }
  const int edge_col = share.has_edge ? share.edge_col : 0;
  Chunk<T, 1> edge = load_chunk<1>(in, edge_col), edge_weights[2];
  for (int array = 0; array < Layer::weight_arrays; ++array) {
    edge_weights[array] = load_chunk<1>(layer.weights(array), edge_col);
    share.each_held(planes + (stages + array) * plane, [&](int index, Chunk<T, n>* place) {
      *place = share.weights_of(layer.weights(array), index);
    });
  }
  Mailbox* const mailboxes = open_mailboxes();

  for (int turn = 0, stage = 0; turn < turns; ++turn, stage ^= stages - 1) {
    Chunk<T, n>* const held = planes + stage * plane;
    auto summary = Layer::empty();
    if (share.has_edge) Layer::add(summary, edge);
    stages == 1 ? __pipeline_wait_prior(0) : __pipeline_wait_prior(1);
    share.each_held(held, [&](int, Chunk<T, n>* place) { Layer::add(summary, *place); });
    const auto norm = Layer::finish(merge_team<Layer>(summary, mailboxes, turn));

    if (share.has_edge) {
      const auto load = [&](int array) { return edge_weights[array]; };
      store_chunk(out, edge_col, Layer::apply(edge, norm, load));
      if (turn + 1 < turns) edge = load_chunk<1>(in + stride, edge_col);
    }
    // As soon as a chunk has been used, a later row's chunk sets out for its place.
    const bool refill = turn + stages < turns;
    const Chunk<T, n>* const later = share.body(refill ? in + stages * stride : in);
    Chunk<T, n>* const results = share.body(out);
    share.each_held(held, [&](int index, Chunk<T, n>* place) {
      const auto load = [&](int array) { return place[(stages - stage + array) * plane]; };
      results[index] = Layer::apply(*place, norm, load);
      if (refill) __pipeline_memcpy_async(place, later + index, 16);
    });
    __pipeline_commit();
    in += stride;
    out += stride;
  }
}
