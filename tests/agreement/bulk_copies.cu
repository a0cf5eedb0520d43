// Bulk copies and reductions with no tensor map, in each direction, and st.async and red.async.

#include <algorithm>
#include <cstring>
#include <iterator>

#include "hopper_instructions.cuh"

constexpr int words = 160, bytes = 4 * words;

__global__ void there_and_back(const int* in, int* out) {
  __shared__ __align__(16) int tile[words];
  __shared__ uint64_t landed;
  init(landed, 1);
  PTX("cp.async.bulk.prefetch.L2.global [%0], %1;", "l"(in), "n"(bytes));
  arrive_expecting(landed, bytes);
  bulk_load(tile, in + 4, bytes - 16, landed);
  bulk_load(tile + words - 4, in, 16, landed);
  wait(landed, 0);
  bulk_store(out, tile, bytes);
  commit_stores();
  wait_for_writes<0>();
  ++out[0];
}

void check_there_and_back(const int* in) {
  int* out = managed<int>(words);
  there_and_back<<<1, 1>>>(in, out);
  EXPECT_OK(cudaDeviceSynchronize());
  for (int i = 0; i < words; ++i) EXPECT(out[i] == in[(i + 4) % words] + (i == 0));
}

// Block 1 fetches for blocks 0 and 2. Block 0 passes that on to 1 twice, and 2 adds it to 3's.
__global__ void round_the_cluster(const int* in, int* out) {
  __shared__ __align__(16) int tile[words];
  __shared__ uint64_t landed;
  const int rank = blockIdx.x;
  for (int& word : tile) word = 1000;
  init(landed, 1);
  arrive_expecting(landed, bytes);
  sync_cluster();
  if (rank == 1) multicast(tile, in, bytes, landed, 0b0101);
  wait(landed, 0);
  for (int half = 0; rank == 0 && half < 2; ++half) {
    PTX("cp.async.bulk.shared::cluster.shared::cta.mbarrier::complete_tx::bytes [%0], [%1], %2, "
        "[%3];",
        "r"(in_block(1, tile + half * words / 2)), "r"(shared(tile)), "n"(bytes / 2),
        "r"(in_block(1, &landed)));
  }
  if (rank == 2) {
    PTX("cp.reduce.async.bulk.shared::cluster.shared::cta.mbarrier::complete_tx::bytes.add.s32 "
        "[%0], [%1], %2, [%3];",
        "r"(in_block(3, tile)), "r"(shared(tile)), "n"(bytes), "r"(in_block(3, &landed)));
  }
  for (int i = 0; i < words; ++i) out[rank * words + i] = tile[i];
  sync_cluster();
}

void check_cluster(const int* in) {
  int* out = managed<int>(4 * words);
  launch_cluster(round_the_cluster, 4, 1, in, out);
  EXPECT_OK(cudaDeviceSynchronize());
  for (int i = 0; i < words; ++i) {
    EXPECT(out[i] == in[i] && out[2 * words + i] == in[i]);
    EXPECT(out[words + i] == in[i % (words / 2)] && out[3 * words + i] == 1000 + in[i]);
  }
}

__global__ void from_registers(int* out) {
  __shared__ __align__(16) int inbox[32][8];
  __shared__ int totals[2];
  __shared__ uint64_t landed;
  const int lane = threadIdx.x, other = 1 - blockIdx.x, value = 100 * blockIdx.x + lane;
  if (lane == 0) {
    init(landed, 1);
    arrive_expecting(landed, 32 * (32 + 8));
    totals[0] = totals[1] = -5;  // these need no proxy fence
  }
  sync_cluster();
  const uint32_t row = in_block(other, inbox[lane]), total = in_block(other, totals),
                 barrier = in_block(other, &landed);
#define TO_NEIGHBOUR ".shared::cluster.mbarrier::complete_tx::bytes"
  PTX("st.async.weak" TO_NEIGHBOUR
      ".v4.b32 [%0], {%1, 1, 2, %1}, [%2];"
      "st.async" TO_NEIGHBOUR
      ".b64 [%0 + 16], 0x500000004, [%2];"
      "st.async" TO_NEIGHBOUR
      ".v2.s32 [%0 + 24], {6, %1}, [%2];"
      "red.async.relaxed.cluster" TO_NEIGHBOUR
      ".add.s32 [%3], %1, [%2];"
      "red.async.relaxed.cluster" TO_NEIGHBOUR ".max.s32 [%3 + 4], %1, [%2];",
      "r"(row), "r"(value), "r"(barrier), "r"(total));
  wait(landed, 0);
  const int theirs = 100 * other + lane, wanted[] = {theirs, 1, 2, theirs, 4, 5, 6, theirs};
  for (int i = 0; i < 8; ++i) atomicAdd(out, inbox[lane][i] == wanted[i]);
  atomicAdd(out, totals[0] == 3200 * other + 496 - 5 && totals[1] == 100 * other + 31);
  sync_cluster();
}

void check_from_registers() {
  int* right = managed<int>(1);
  launch_cluster(from_registers, 2, 32, right);
  EXPECT_OK(cudaDeviceSynchronize());
  EXPECT(*right == 2 * 32 * 9);
}

// Each kernel reduces the second 16 bytes into the first.
#define REDUCTION(name, operation)                                                          \
  __global__ void name(uint4* values) {                                                     \
    __shared__ uint4 brought;                                                               \
    brought = values[1];                                                                    \
    proxy_fence();                                                                          \
    PTX("cp.reduce.async.bulk.global.shared::cta.bulk_group." operation " [%0], [%1], 16;", \
        "l"(values), "r"(shared(&brought)));                                                \
    commit_stores();                                                                        \
    wait_for_reads<0>();                                                                    \
  }
REDUCTION(add_u64, "add.u64")
REDUCTION(min_s32, "min.s32")
REDUCTION(max_u32, "max.u32")
REDUCTION(min_s64, "min.s64")
REDUCTION(inc_u32, "inc.u32")
REDUCTION(dec_u32, "dec.u32")
REDUCTION(and_b32, "and.b32")
REDUCTION(or_b64, "or.b64")
REDUCTION(xor_b32, "xor.b32")
REDUCTION(add_f32, "add.f32")
REDUCTION(add_f64, "add.f64")
REDUCTION(add_f16, "add.noftz.f16")
REDUCTION(max_bf16, "max.bf16")

template <class T>
using Chunk = T[16 / sizeof(T)];

template <class T>
bool reduces(void (*kernel)(uint4*), const Chunk<T>& old, const Chunk<T>& brought,
             const Chunk<T>& wanted) {
  uint4* values = managed<uint4>(2);
  std::memcpy(values, old, 16);
  std::memcpy(values + 1, brought, 16);
  kernel<<<1, 1>>>(values);
  EXPECT_OK(cudaDeviceSynchronize());
  return std::equal(std::begin(wanted), std::end(wanted), reinterpret_cast<T*>(values));
}

void check_reductions() {
  EXPECT(reduces<int64_t>(add_u64, {0xffffffff, -1}, {1, 3}, {0x100000000, 2}));
  EXPECT(reduces<int>(min_s32, {1, -1, 5, -7}, {-2, 2, 6, -8}, {-2, -1, 5, -8}));
  EXPECT(reduces<int>(max_u32, {1, -1, 5, -7}, {-2, 2, 6, -8}, {-2, -1, 6, -7}));
  EXPECT(reduces<int64_t>(min_s64, {1, -1}, {-2, 2}, {-2, -1}));
  EXPECT(reduces<int>(inc_u32, {0, 4, 5, 9}, {5, 5, 5, 5}, {1, 5, 0, 0}));
  EXPECT(reduces<int>(dec_u32, {0, 4, 5, 9}, {5, 5, 5, 5}, {5, 3, 4, 5}));
  EXPECT(reduces<int>(and_b32, {12, -1, 0, 7}, {10, 3, 3, 7}, {8, 3, 0, 7}));
  EXPECT(reduces<int64_t>(or_b64, {12, 1LL << 40}, {10, 1}, {14, (1LL << 40) + 1}));
  EXPECT(reduces<int>(xor_b32, {12, -1, 0, 7}, {10, 3, 3, 7}, {6, -4, 3, 0}));
  EXPECT(reduces<float>(add_f32, {1, 0x1p24f, -3, 0x1p-140f}, {2, 3, 3, 0x1p-140f},
                        {3, 0x1p24f + 4, 0, 0x1p-139f}));
  EXPECT(reduces<double>(add_f64, {1, 0x1p53}, {0.5, 3}, {1.5, 0x1p53 + 4}));
  // 1 + 2, 2048 + 3, and two denormals.
  EXPECT(reduces<uint16_t>(add_f16, {0x3c00, 0x6800, 1}, {0x4000, 0x4200, 2}, {0x4200, 0x6802, 3}));
  // 1 or 2, -1 or -2, and NaN or 1.
  EXPECT(reduces<uint16_t>(max_bf16, {0x3f80, 0xbf80, 0x7fff}, {0x4000, 0xc000, 0x3f80},
                           {0x4000, 0xbf80, 0x3f80}));
}

int main() {
  require_hopper();
  int* in = managed<int>(words);
  for (int i = 0; i < words; ++i) in[i] = 7 * i - 300;
  check_there_and_back(in);
  check_cluster(in);
  check_from_registers();
  check_reductions();
  return exit_status();
}
