// Part 2: merging two sorted lists along their merge path. An Item needs only operator<. The merge
// is stable: among equals, those of `a` come first.
#pragma once

#include "../../common/lesson.cuh"

template <class Item>
struct Lists {
  const Item *a, *b;
  int a_size, b_size;
};

// How many of the first `outputs` items come from a. If b's last is smaller than a's next, then
// a has given enough.
template <class Item>
__device__ int taken_from_a(Lists<Item> lists, int outputs) {
  int low = max(0, outputs - lists.b_size), high = min(outputs, lists.a_size);
  while (low < high) {
    const int middle = (low + high) >> 1;
    if (lists.b[outputs - middle - 1] < lists.a[middle]) {
      high = middle;
    } else {
      low = middle + 1;
    }
  }
  return low;
}

// Steps 1 and 2: a thread searches for the start of its `each` outputs, and merges from there.
__global__ void merge_by_thread(Lists<unsigned> lists, unsigned* out, int each) {
  const int n = lists.a_size + lists.b_size, first = (blockIdx.x * 256 + threadIdx.x) * each;
  if (first >= n) return;
  int i = taken_from_a(lists, first), j = first - i;
  for (int place = first; place < min(first + each, n); ++place) {
    const bool take_b = j < lists.b_size && (i >= lists.a_size || lists.b[j] < lists.a[i]);
    out[place] = take_b ? lists.b[j++] : lists.a[i++];
  }
}

// Step 3: one kernel cuts the path into tiles of 32 KiB, and another merges each in shared memory.
template <class Item>
constexpr int merge_tile = 32768 / sizeof(Item);

// The same search, finding the answer's bits from the highest down. As a tile is a power of two,
// all the threads then start by reading the same few items, which stay in the cache.
template <class Item>
__global__ void cut_path(Lists<Item> lists, int tiles, int* cuts) {
  const int tile = blockIdx.x * 128 + threadIdx.x;
  if (tile > tiles) return;  // one more than the tiles, to tell where the last one ends
  const int outputs = min(tile * merge_tile<Item>, lists.a_size + lists.b_size);
  const int least = outputs - lists.b_size, most = min(outputs, lists.a_size);
  int taken = 0;
  for (int bit = 1 << 29; bit > 0; bit /= 2) {
    const int more = taken + bit;
    if (more > most) continue;
    if (more <= least || !(lists.b[outputs - more] < lists.a[more - 1])) taken = more;
  }
  cuts[tile] = taken;
}

// Visits the rows of 256 items in which this thread has one. Only the last tile needs the test.
template <int rows, class Visit>
__device__ void for_each_row(int count, Visit visit) {
  if (count == 256 * rows) {
#pragma unroll
    for (int row = 0; row < rows; ++row) visit(row);
  } else {
#pragma unroll
    for (int row = 0; row < rows; ++row) {
      if (256 * row + int(threadIdx.x) < count) visit(row);
    }
  }
}

template <class Item>
__global__ void __launch_bounds__(256, 4)
    merge_tiles(Lists<Item> lists, const int* cuts, Item* out) {
  constexpr int tile_size = merge_tile<Item>, rows = tile_size / 256;
  constexpr int each = rows + 1;  // an odd number puts the stores of a warp in different banks
  __shared__ Item tile[tile_size + each];  // the last walk may run over the end
  const int thread = threadIdx.x;
  const int first = blockIdx.x * tile_size;
  const int count = min(tile_size, lists.a_size + lists.b_size - first);
  const int a_first = cuts[blockIdx.x], a_count = cuts[blockIdx.x + 1] - a_first;

  // 1. Fetch the tile's part of a, and right after it the part of b.
  const Item *a = lists.a + a_first + thread, *b = lists.b + (first - a_first - a_count) + thread;
  Item items[each] = {};
  for_each_row<rows>(
      count, [&](int row) { items[row] = (256 * row < a_count - thread ? a : b)[256 * row]; });
#pragma unroll
  for (int row = 0; row < rows; ++row) tile[256 * row + thread] = items[row];
  if (thread == 0) tile[tile_size] = Item{};  // the walk reads one item beyond its lists
  __syncthreads();

  // 2. Search and walk, with the head of each list in a register: one load for each output.
  const int before = min(each * thread, count);
  int i = taken_from_a<Item>({tile, tile + a_count, a_count, count - a_count}, before);
  int j = a_count + before - i;
  Item a_head = tile[i], b_head = tile[j];
#pragma unroll
  for (Item& item : items) {
    const bool take_b = j < count && (i >= a_count || b_head < a_head);
    item = take_b ? b_head : a_head;
    const Item next = tile[take_b ? ++j : ++i];
    if (take_b) b_head = next;
    if (!take_b) a_head = next;
  }
  __syncthreads();

  // 3. A thread's outputs are neighbours, so they too pass through shared memory.
  if (before < count) {
#pragma unroll
    for (int k = 0; k < each; ++k) tile[before + k] = items[k];
  }
  __syncthreads();
  out += first + thread;
  for_each_row<rows>(count, [&](int row) { out[256 * row] = tile[256 * row + thread]; });
}

template <class Item>
class TiledMerge {
 public:
  explicit TiledMerge(int n) : tiles_(ladder::ceil_div(n, merge_tile<Item>)), cuts_(tiles_ + 1) {}

  void merge(Lists<Item> lists, Item* out) {
    cut_path<<<ladder::ceil_div(tiles_ + 1, 128), 128>>>(lists, tiles_, cuts_.data());
    merge_tiles<<<tiles_, 256>>>(lists, cuts_.data(), out);
  }

 private:
  int tiles_;
  ladder::DeviceBuffer<int> cuts_;
};
