// A tile of several warps. As on a GPU, they meet and exchange values in shared memory.
#pragma once

#include "within_warp.h"

namespace cudasim {

template <unsigned Size>
class WideTile {
 public:
  static constexpr unsigned warps = Size / 32;

  CUDASIM_INTRINSIC WideTile(unsigned part, unsigned parts) : part_(part), parts_(parts) {}

  // Every thread of the parent calls this before the tile is used.
  template <class Parent>
  static CUDASIM_INTRINSIC void prepare(const Parent& parent) {
    parent.sync();  // an earlier tile of this size may still be in use
    if (thread_rank() == 0) arrivals() = 0;
    parent.sync();
  }

  static CUDASIM_INTRINSIC unsigned thread_rank() { return rank_in_block() % Size; }
  static CUDASIM_HOST_DEVICE constexpr unsigned num_threads() { return Size; }
  static CUDASIM_HOST_DEVICE constexpr unsigned size() { return Size; }
  CUDASIM_INTRINSIC unsigned meta_group_rank() const { return part_; }
  CUDASIM_INTRINSIC unsigned meta_group_size() const { return parts_; }

  // Each warp takes a ticket, and waits until the last ticket of its round is taken.
  static CUDASIM_INTRINSIC void sync() {
    __syncwarp();
    if (own_lane() == 0) {
      __threadfence_block();
      const unsigned round = atomicAdd_block(&arrivals(), 1u) / warps;
      while (atomicOr_block(&arrivals(), 0u) / warps == round) continue;
      __threadfence_block();
    }
    __syncwarp();
  }

  // All threads must name the same rank.
  template <class T>
  static CUDASIM_INTRINSIC T shfl(T value, unsigned rank) {
    if (thread_rank() == rank % Size) slots<T>()[0] = value;
    sync();
    const T result = slots<T>()[0];
    sync();
    return result;
  }

  static CUDASIM_INTRINSIC int any(int predicate) {
    return fold(__any_sync(~0u, predicate), [](int a, int b) { return a | b; });
  }
  static CUDASIM_INTRINSIC int all(int predicate) { return !any(!predicate); }

  // Combines the values of the last lanes of the first `count` warps, or of one if that is 0.
  template <class T, class Combine>
  static CUDASIM_INTRINSIC T fold(T value, Combine combine, unsigned count = warps) {
    if (own_lane() == 31) slots<T>()[thread_rank() / 32] = value;
    sync();
    T result = slots<T>()[0];
    for (unsigned warp = 1; warp < count; ++warp) result = combine(result, slots<T>()[warp]);
    sync();
    return result;
  }

 private:
  static CUDASIM_INTRINSIC unsigned& arrivals() {
    __shared__ unsigned tile_arrivals[1024 / Size];
    return tile_arrivals[rank_in_block() / Size];
  }

  // Room for a value from each of the tile's warps.
  template <class T>
  static CUDASIM_INTRINSIC T* slots() {
    static_assert(sizeof(T) <= 8, "a tile of several warps exchanges at most 8 bytes");
    return reinterpret_cast<T*>(words() + rank_in_block() / Size * warps);
  }
  static CUDASIM_INTRINSIC unsigned long long* words() {
    __shared__ unsigned long long tile_values[32];
    return tile_values;
  }

  unsigned part_, parts_;
};

}  // namespace cudasim
