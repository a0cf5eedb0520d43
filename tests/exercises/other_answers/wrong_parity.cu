// One warp and two stages. It waits on the state that its arrival returned, and not on a parity.
__global__ void energies(const float* matrix, float* sums, int rows, int cols) {
  __shared__ __align__(16) float slots[2][32];
  __shared__ unsigned long long barriers[2];
  const auto at = [](const void* pointer) { return unsigned(__cvta_generic_to_shared(pointer)); };
  const int lane = threadIdx.x, col = 32 * blockIdx.x + lane;
  const int bytes = 4 * min(32, cols - 32 * int(blockIdx.x));
  if (lane < 2)
    asm volatile("mbarrier.init.shared.b64 [%0], 1;" ::"r"(at(barriers + lane)) : "memory");
  asm volatile("fence.proxy.async;" ::: "memory");

  float sum = 0;
  unsigned long long states[2] = {};
  for (int row = -1; row < rows; ++row) {
    const int now = row & 1, next = now ^ 1;
    __syncwarp();
    if (lane == 0 && row + 1 < rows) {
      asm volatile(
          "mbarrier.arrive.expect_tx.shared.b64 %0, [%1], %2;\n"
          "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%3], [%4], %2, [%1];"
          : "=l"(states[next])
          : "r"(at(barriers + next)), "r"(bytes), "r"(at(slots[next])),
            "l"(matrix + (row + 1) * cols + col)
          : "memory");
    }
    if (row < 0) continue;
    for (int polls = 0, landed = lane; !landed; ++polls) {
      if (polls == 1 << 24) __trap();
      asm volatile(
          "{ .reg .pred p; mbarrier.test_wait.shared.b64 p, [%1], %2; selp.b32 %0, 1, 0, p; }"
          : "=r"(landed)
          : "r"(at(barriers + now)), "l"(states[now])
          : "memory");
    }
    __syncwarp();
    if (col < cols) sum += slots[now][lane] * slots[now][lane];
  }
  if (col < cols) sums[col] = sum;
}

void solve(const float* matrix, float* sums, int rows, int cols) {
  energies<<<(cols + 31) / 32, 32>>>(matrix, sums, rows, cols);
}
