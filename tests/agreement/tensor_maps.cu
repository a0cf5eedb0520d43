// The TMA's boxes: every rank and swizzle, edges, element strides and reductions, on seeded shapes.

#include <algorithm>
#include <cstring>
#include <random>
#include <tuple>
#include <vector>

#include "hopper_instructions.cuh"

constexpr int tile_bytes = 16 << 10, tensor_bytes = 1 << 18;

enum Direction { loading, storing, adding };

struct Copy {
  Direction direction;
  int rank, corner[5];
  int offset, bytes;  // in shared memory, and for the mbarrier
};

#define COPY_OF_RANK(n, coordinates)                                                               \
  if (copy.rank == n && copy.direction == loading) {                                               \
    PTX("cp.async.bulk.tensor." #n                                                                 \
        "d.shared::cluster.global.tile.mbarrier::complete_tx::bytes [%0], [%1, " coordinates       \
        "], [%2];",                                                                                \
        OPERANDS);                                                                                 \
  } else if (copy.rank == n && copy.direction == storing) {                                        \
    PTX("cp.async.bulk.tensor." #n "d.global.shared::cta.bulk_group [%1, " coordinates "], [%0];", \
        OPERANDS);                                                                                 \
  } else if (copy.rank == n) {                                                                     \
    PTX("cp.reduce.async.bulk.tensor." #n "d.global.shared::cta.add.bulk_group [%1, " coordinates  \
        "], [%0];",                                                                                \
        OPERANDS);                                                                                 \
  }
#define OPERANDS                                                                         \
  "r"(shared(tile) + copy.offset), "l"(&map), "r"(shared(&landed)), "r"(copy.corner[0]), \
      "r"(copy.corner[1]), "r"(copy.corner[2]), "r"(copy.corner[3]), "r"(copy.corner[4])

// Shared memory starts as `image`, and ends up there.
__global__ void copy_box(const __grid_constant__ CUtensorMap map, Copy copy, uint4* image) {
  __shared__ __align__(1024) uint4 tile[tile_bytes / 16];
  __shared__ uint64_t landed;
  for (int i = threadIdx.x; i < tile_bytes / 16; i += blockDim.x) tile[i] = image[i];
  if (threadIdx.x == 0) init(landed, 1);
  proxy_fence();
  __syncthreads();
  if (threadIdx.x == 0) {
    PTX("prefetch.tensormap [%0];", "l"(&map));
    arrive_expecting(landed, copy.direction == loading ? copy.bytes : 0);
    // NOLINTBEGIN(bugprone-branch-clone): they differ only in code for sm_90a
    COPY_OF_RANK(1, "{%3}")
    COPY_OF_RANK(2, "{%3, %4}")
    COPY_OF_RANK(3, "{%3, %4, %5}")
    COPY_OF_RANK(4, "{%3, %4, %5, %6}")
    COPY_OF_RANK(5, "{%3, %4, %5, %6, %7}")
    // NOLINTEND(bugprone-branch-clone)
    commit_stores();
    wait_for_reads<0>();
  }
  wait(landed, 0);
  for (int i = threadIdx.x; i < tile_bytes / 16; i += blockDim.x) image[i] = tile[i];
}

std::mt19937 random_bits(1);
int between(int least, int most) { return least + int(random_bits() % (most - least + 1)); }

struct Trial {
  Tensor tensor;
  Copy copy{};
  int element = 0;  // bytes

  Trial(int number, void* address) {
    const std::pair<CUtensorMapDataType, int> types[] = {
        {CU_TENSOR_MAP_DATA_TYPE_UINT32, 4},  {CU_TENSOR_MAP_DATA_TYPE_UINT64, 8},
        {CU_TENSOR_MAP_DATA_TYPE_UINT8, 1},   {CU_TENSOR_MAP_DATA_TYPE_FLOAT16, 2},
        {CU_TENSOR_MAP_DATA_TYPE_FLOAT32, 4}, {CU_TENSOR_MAP_DATA_TYPE_FLOAT64, 8}};
    copy.direction = Direction(number % 3);
    tensor.rank = copy.rank = number % 5 + 1;
    tensor.swizzle = CUtensorMapSwizzle(number % 4);
    tensor.address = address;
    const int type = between(0, copy.direction == adding ? 1 : 5);
    std::tie(tensor.type, element) = types[type];
    if (type >= 3 && between(0, 1)) tensor.fill = CU_TENSOR_MAP_FLOAT_OOB_FILL_NAN_REQUEST_ZERO_FMA;
    copy.offset = 128 * between(0, 7);

    const int chunk = 16 / element, least = copy.direction == loading ? -1 : 0;
    tensor.box[0] = chunk * between(1, tensor.swizzle ? 1 << tensor.swizzle : 7);
    tensor.sizes[0] = between(1, 9 * chunk);
    copy.corner[0] = chunk * between(least, 2);
    cuuint64_t stride = 160;
    for (int i = 1; i < copy.rank; ++i) {
      const int longest = copy.rank == 2 ? 20 : 3;
      tensor.strides[i - 1] = stride;
      tensor.sizes[i] = between(2, longest + 2);
      tensor.box[i] = between(1, longest);
      tensor.steps[i] = between(1, 2);
      copy.corner[i] = between(least, 1);
      stride *= tensor.sizes[i];
    }
  }

  // Does the copy one element at a time, and returns the size of the box.
  int imitate(unsigned char* memory, unsigned char* tile) const {
    int counts[5] = {}, total = 1;
    for (int i = 0; i < copy.rank; ++i)
      total *= counts[i] = (tensor.box[i] - 1) / tensor.steps[i] + 1;
    const int width = tensor.swizzle ? 16 << tensor.swizzle : counts[0] * element;
    for (int n = 0; n < total; ++n) {
      int in_tile = copy.offset + n / counts[0] * width + n % counts[0] * element, in_memory = 0;
      in_tile ^= in_tile / 128 % (1 << tensor.swizzle) * 16;
      bool is_inside = true;
      for (int i = 0, rest = n; i < copy.rank; rest /= counts[i++]) {
        const int at = copy.corner[i] + rest % counts[i] * int(tensor.steps[i]);
        // A store goes on to the end of a row's last 16 bytes.
        const int grain = i == 0 && copy.direction != loading ? 16 / element : 1;
        is_inside &= at >= 0 && at / grain * grain < int(tensor.sizes[i]);
        in_memory += at * (i == 0 ? element : int(tensor.strides[i - 1]));
      }
      uint64_t value = tensor.fill ? 0x7ff77ff77ff77ff7 : 0, old = 0;
      if (copy.direction == loading) {
        if (is_inside) std::memcpy(&value, memory + in_memory, element);
        std::memcpy(tile + in_tile, &value, element);
      } else if (is_inside) {
        std::memcpy(&value, tile + in_tile, element);
        if (copy.direction == adding) std::memcpy(&old, memory + in_memory, element);
        value += old;
        std::memcpy(memory + in_memory, &value, element);
      }
    }
    return total * element;
  }
};

void check_boxes() {
  auto* memory = managed<unsigned char>(tensor_bytes + tile_bytes);
  unsigned char* tile = memory + tensor_bytes;
  std::vector<unsigned char> start(tensor_bytes + tile_bytes);
  std::generate(start.begin(), start.end(), std::ref(random_bits));
  for (int number = 0; number < 120; ++number) {
    Trial trial(number, memory);
    std::vector<unsigned char> wanted = start;
    std::memcpy(memory, start.data(), start.size());
    trial.copy.bytes = trial.imitate(wanted.data(), wanted.data() + tensor_bytes);
    copy_box<<<1, 128>>>(trial.tensor.map(), trial.copy, reinterpret_cast<uint4*>(tile));
    const bool has_run = EXPECT(cudaDeviceSynchronize() == cudaSuccess);
    if (has_run && EXPECT(std::memcmp(memory, wanted.data(), wanted.size()) == 0)) continue;
    std::printf("  in trial %d\n", number);
    if (!has_run) std::exit(exit_status());
  }
}

// Four floats go one way or the other, onto zeros. A step along the row must make no difference.
bool floats_become(CUtensorMapDataType type, Direction direction, uint4 given, uint4 wanted) {
  uint4 *memory = managed<uint4>(1), *tile = managed<uint4>(tile_bytes / 16);
  Tensor tensor{memory, type, 1, {4}, {}, {4}, {direction == loading ? 2u : 1u}};
  *(direction == loading ? memory : tile) = given;
  copy_box<<<1, 128>>>(tensor.map(), {direction, 1, {}, 0, 16}, tile);
  EXPECT_OK(cudaDeviceSynchronize());
  return std::memcmp(direction == loading ? tile : memory, &wanted, 16) == 0;
}

void check_floats() {
  const uint4 ties{0x3f801000, 0x3f803000, 0x3f801001, 0x3f800fff};
  const uint4 extremes{0x00012345, 0x7fc12345, 0x7f7fffff, 0x80002000};
  const uint4 denormal{0x00012345, 0x3f800000, 0, 0};
  constexpr auto tf32 = CU_TENSOR_MAP_DATA_TYPE_TFLOAT32_FTZ;
  EXPECT(floats_become(tf32, loading, ties, {0x3f800000, 0x3f804000, 0x3f802000, 0x3f800000}));
  EXPECT(floats_become(tf32, loading, extremes, {0x00012000, 0x7fffe000, 0x7f800000, 0x80002000}));
  EXPECT(floats_become(tf32, storing, ties, ties));
  EXPECT(floats_become(CU_TENSOR_MAP_DATA_TYPE_FLOAT32, adding, denormal, denormal));
  EXPECT(
      floats_become(CU_TENSOR_MAP_DATA_TYPE_FLOAT32_FTZ, adding, denormal, {0, 0x3f800000, 0, 0}));
}

// Each block fetches one row of 32 words for both, through a map in global memory.
__global__ void share_rows(const CUtensorMap* map, uint32_t* out) {
  __shared__ __align__(128) uint32_t rows[2][32];
  __shared__ uint64_t landed;
  init(landed, 1);
  arrive_expecting(landed, sizeof rows);
  sync_cluster();
  PTX("cp.async.bulk.prefetch.tensor.2d.L2.global [%1, {0, %2}];"
      "cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes.multicast::"
      "cluster"
      " [%0], [%1, {0, %2}], [%3], %4;",
      "r"(shared(rows[blockIdx.x])), "l"(map), "r"(blockIdx.x), "r"(shared(&landed)),
      "h"(uint16_t{3}));
  wait(landed, 0);
  for (int i = 0; i < 64; ++i) out[64 * blockIdx.x + i] = rows[i / 32][i % 32];
  sync_cluster();
}

void check_multicast_and_new_address() {
  uint32_t *words = managed<uint32_t>(64 * 65), *out = managed<uint32_t>(128);
  for (int i = 0; i < 64 * 65; ++i) words[i] = i;
  Tensor tensor{words};
  tensor.box[0] = 32, tensor.box[1] = 1;
  CUtensorMap map = tensor.map(), *on_device = nullptr;
  const auto replace =
      driver_function<decltype(cuTensorMapReplaceAddress)>("cuTensorMapReplaceAddress");
  EXPECT(replace(&map, words + 1) == CUDA_ERROR_INVALID_VALUE);
  EXPECT(replace(&map, words + 4) == CUDA_SUCCESS);
  EXPECT_OK(cudaMalloc(&on_device, sizeof map));
  EXPECT_OK(cudaMemcpy(on_device, &map, sizeof map, cudaMemcpyHostToDevice));
  launch_cluster(share_rows, 2, 1, on_device, out);
  EXPECT_OK(cudaDeviceSynchronize());
  for (uint32_t i = 0; i < 128; ++i) EXPECT(out[i] == 4 + i / 32 % 2 * 64 + i % 32);
}

void check_refusals() {
  char* memory = managed<char>(1 << 14);
  CUtensorMap map;
#define EXPECT_ENCODING(result, ...)                    \
  {                                                     \
    Tensor t{memory};                                   \
    __VA_ARGS__;                                        \
    EXPECT(t.encode(&map) == (result) && #__VA_ARGS__); \
  }
#define EXPECT_REFUSED(...) EXPECT_ENCODING(CUDA_ERROR_INVALID_VALUE, __VA_ARGS__)
  EXPECT_ENCODING(CUDA_SUCCESS, t.sizes[1] = 1ull << 32, t.box[1] = 256, t.steps[1] = 8)
  EXPECT_ENCODING(CUDA_SUCCESS, t.box[0] = 256, t.box[1] = 228)
  EXPECT_REFUSED(t.address = memory + 8)
  EXPECT_REFUSED(t.rank = 0)
  EXPECT_REFUSED(t.sizes[0] = 0)
  EXPECT_REFUSED(t.sizes[1] = (1ull << 32) + 1)
  EXPECT_REFUSED(t.strides[0] = 264)
  EXPECT_REFUSED(t.strides[0] = 1ull << 40)
  EXPECT_REFUSED(t.box[0] = 3)
  EXPECT_REFUSED(t.box[1] = 0)
  EXPECT_REFUSED(t.box[1] = 257)
  EXPECT_REFUSED(t.box[0] = 256, t.box[1] = 229)
  EXPECT_REFUSED(t.steps[1] = 0)
  EXPECT_REFUSED(t.steps[1] = 9)
  EXPECT_REFUSED(t.box[0] = 12, t.swizzle = CU_TENSOR_MAP_SWIZZLE_32B)
  EXPECT_REFUSED(t.fill = CU_TENSOR_MAP_FLOAT_OOB_FILL_NAN_REQUEST_ZERO_FMA)
}

int main() {
  require_hopper();
  check_refusals();
  check_multicast_and_new_address();
  check_floats();
  check_boxes();
  return exit_status();
}
