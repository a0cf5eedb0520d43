// Small tiles, a butterfly within the warp, and CUDA's own atomics. One thread looks back, a tile
// at a time.
constexpr int threads = 128, per_thread = 4, tile_size = threads * per_thread;
enum Known : unsigned long long { nothing, own, running };

__device__ void offer(unsigned long long* word, Known known, unsigned value) {
  atomicExch(word, known << 32 | value);
}

__device__ unsigned sum_before(const volatile unsigned long long* words, int tile) {
  unsigned sum = 0;
  for (int polls = 0; tile > 0; ++polls) {
    if (polls == 1 << 26) __trap();
    const unsigned long long seen = words[tile - 1];
    if (seen >> 32 == nothing) continue;
    sum += unsigned(seen);
    tile = seen >> 32 == running ? 0 : tile - 1;
  }
  return sum;
}

__global__ void scan(const int* in, int* out, int n, unsigned* tickets, unsigned long long* words) {
  __shared__ int ticket, offsets[threads / 32];
  if (threadIdx.x == 0) ticket = atomicAdd(tickets, 1);
  __syncthreads();
  const int tile = ticket, lane = threadIdx.x % 32, warp = threadIdx.x / 32;
  const int first = tile * tile_size + warp * 32 * per_thread + lane;

  int sums[per_thread], carry = 0;
  for (int k = 0; k < per_thread; ++k) {
    int sum = first + 32 * k < n ? in[first + 32 * k] : 0, total = sum;
    for (int bit = 1; bit < 32; bit *= 2) {
      const int partner = __shfl_xor_sync(~0u, total, bit);
      total += partner;
      if (lane & bit) sum += partner;
    }
    sums[k] = carry + sum;
    carry += total;
  }
  if (lane == 0) offsets[warp] = carry;
  __syncthreads();

  if (threadIdx.x == 0) {
    const int total = offsets[0] + offsets[1] + offsets[2] + offsets[3];
    offer(words + tile, own, total);
    int before = sum_before(words, tile);
    offer(words + tile, running, before + total);
    for (int& offset : offsets) {
      before += offset;
      offset = before - offset;
    }
  }
  __syncthreads();
  for (int k = 0; k < per_thread; ++k) {
    if (first + 32 * k < n) out[first + 32 * k] = offsets[warp] + sums[k];
  }
}

void solve(const int* in, int* out, int n, void* scratch) {
  const int tiles = (n + tile_size - 1) / tile_size;
  cudaMemset(scratch, 0, 8 * (tiles + 1));
  scan<<<tiles, threads>>>(in, out, n, static_cast<unsigned*>(scratch),
                           static_cast<unsigned long long*>(scratch) + 1);
}
