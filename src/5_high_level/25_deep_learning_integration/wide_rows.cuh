// A layer over wide rows. A team, which is a block or a cluster, holds a row in shared memory.
// The grid's x counts the teams, and its y the blocks of one.
#pragma once

#include <cuda_pipeline.h>

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <type_traits>

#include "mailbox.cuh"
#include "rows.cuh"

// The 16 bytes that start `skipped` bytes into pair[0], where that is an even number.
__device__ inline uint4 load_straddling(const uint4* pair, int skipped) {
  const uint4 low = __ldg(pair), high = __ldg(skipped > 0 ? pair + 1 : pair);
  uint32_t words[8] = {low.x, low.y, low.z, low.w, high.x, high.y, high.z, high.w};
  // Registers cannot be indexed, so move down by 8, 4 and 2 bytes, as the bits of `skipped` say.
  for (int i = 0; i < 6; ++i) words[i] = skipped & 8 ? words[i + 2] : words[i];
  for (int i = 0; i < 5; ++i) words[i] = skipped & 4 ? words[i + 1] : words[i];
  for (int i = 0; i < 4; ++i) words[i] = __funnelshift_r(words[i], words[i + 1], skipped % 4 * 8);
  return make_uint4(words[0], words[1], words[2], words[3]);
}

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

  // The weights of a chunk's columns, which start `head` values into a chunk of their own array.
  __device__ Chunk<T, n> weights_of(const T* weights, int index) const {
    const uint4* const pair = reinterpret_cast<const uint4*>(weights) + index;
    const uint4 words = load_straddling(pair, head * sizeof(T));
    Chunk<T, n> chunk;
    memcpy(static_cast<void*>(&chunk), &words, sizeof chunk);
    return chunk;
  }

  int members, head, chunks, held_chunks, first, edge_col;
  bool has_edge;
};

__device__ inline Mailbox* open_mailboxes() {
  __shared__ Mailbox mailboxes[2];
  if (gridDim.y > 1) {
    if (threadIdx.x == 0) {
      mailboxes[0].open(gridDim.y);
      mailboxes[1].open(gridDim.y);
    }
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

// A team for each row. Unless `weights_straddle`, the rows have no heads or the layer no weights.
template <class Layer, bool weights_straddle, class T = typename Layer::Value>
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
    const auto load = [&](int array) {
      const T* const weights = layer.weights(array);
      return weights_straddle ? share.weights_of(weights, index) : load_chunk<n>(weights, index);
    };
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
// all have the same head, and a thread always has the same columns. Shared memory has four planes,
// and a whole row fits in a team's: two for rows in flight, then the gains and the biases.
template <class Layer, class T = typename Layer::Value>
__global__ void __launch_bounds__(1024)
    persistent_rows(Layer layer, const T* __restrict__ in, T* __restrict__ out, int rows, int cols,
                    int slots) {
  constexpr int n = full_chunk<T>;
  extern __shared__ uint4 shared_chunks[];
  Chunk<T, n>* const planes = reinterpret_cast<Chunk<T, n>*>(shared_chunks);
  const int plane = slots * blockDim.x, turns = (rows - 1 - blockIdx.x) / gridDim.x + 1;
  const size_t stride = size_t{gridDim.x} * cols;
  in = row_of_block(in, cols);
  out = row_of_block(out, cols);
  const Share<T> share(in, cols, slots);

  for (int turn = 0; turn < 2; ++turn) {  // every team has at least two rows
    share.each_held(planes + turn * plane, [&](int index, Chunk<T, n>* place) {
      __pipeline_memcpy_async(place, share.body(in + turn * stride) + index, 16);
    });
    __pipeline_commit();
  }
  share.each_held(planes + 2 * plane, [&](int index, Chunk<T, n>* place) {
    place[0] = share.weights_of(layer.weights(0), index);
    place[plane] = share.weights_of(layer.weights(1), index);
  });
  const int edge_col = share.has_edge ? share.edge_col : 0;
  const Chunk<T, 1> edge_weights[] = {load_chunk<1>(layer.weights(0), edge_col),
                                      load_chunk<1>(layer.weights(1), edge_col)};
  Chunk<T, 1> edge = load_chunk<1>(in, edge_col);
  Mailbox* const mailboxes = open_mailboxes();

  for (int turn = 0; turn < turns; ++turn) {
    Chunk<T, n>* const held = planes + turn % 2 * plane;
    auto summary = Layer::empty();
    if (share.has_edge) Layer::add(summary, edge);
    __pipeline_wait_prior(1);  // the next row may still be on its way
    share.each_held(held, [&](int, Chunk<T, n>* place) { Layer::add(summary, *place); });
    const auto norm = Layer::finish(merge_team<Layer>(summary, mailboxes, turn));

    if (share.has_edge) {
      const auto load = [&](int array) { return edge_weights[array]; };
      store_chunk(out, edge_col, Layer::apply(edge, norm, load));
      if (turn + 1 < turns) edge = load_chunk<1>(in + stride, edge_col);
    }
    // As soon as a chunk has been used, one of the row after next sets out for its place.
    const bool refill = turn + 2 < turns;
    const Chunk<T, n>* const later = share.body(refill ? in + 2 * stride : in);
    Chunk<T, n>* const results = share.body(out);
    share.each_held(held, [&](int index, Chunk<T, n>* place) {
      const auto load = [&](int array) { return place[(2 - turn % 2 + array) * plane]; };
      results[index] = Layer::apply(*place, norm, load);
      if (refill) __pipeline_memcpy_async(place, later + index, 16);
    });
    __pipeline_commit();
    in += stride;
    out += stride;
  }
}
