// expect: clean
// prints: 32
// prints: 48
// prints: 48
// prints: 16000
// prints: 16
// prints: 96
#include "../wgmma.cuh"

__device__ void by_reference(float4& sums, const Ones& ones) { wgmma(sums, ones); }

__device__ float4 by_value(float4 sums, const Ones& ones) {
  by_reference(sums, ones);
  return sums;
}

__global__ void sums_travel_in_flight(float* out) {
  Ones& ones = ready_ones();
  wgmma_fence();
  const float4 first = by_value({}, ones), second = by_value({}, ones);
  wgmma_commit();
  wgmma_wait<0>();
  out[threadIdx.x] = first.x + second.w;
}

__global__ void older_group_is_used_meanwhile(float* out) {
  Ones& ones = ready_ones();
  float4 older{}, newer{};
  start_group(older, ones);
  start_group(newer, ones);
  wgmma_wait<1>();
  older.x *= 2;
  wgmma_wait<0>();
  out[threadIdx.x] = older.x + newer.x;
}

__global__ void one_fence_for_untouched_registers(float* out) {
  Ones& ones = ready_ones();
  const float lane = threadIdx.x;
  float4 first{lane}, second{-lane};
  const uint32_t a = ones.words[threadIdx.x];
  wgmma_fence();
  for (float4* sums : {&first, &second, &first}) {
    wgmma(*sums, a, ones);
    wgmma_commit();
    wgmma_wait<0>();
  }
  out[threadIdx.x] = first.x + second.x;
}

__global__ void one_long_group(float* out) {
  Ones& ones = ready_ones();
  float4 sums{};
  wgmma_fence();
  for (int i = 0; i < 1000; ++i) wgmma(sums, ones);
  wgmma_commit();
  wgmma_wait<0>();
  out[threadIdx.x] = sums.x;
}

// As in CUTLASS, one thread's wait speaks for its whole warpgroup.
__global__ void one_thread_reuses_the_tile(float* out) {
  Ones& ones = ready_ones();
  float4 sums{};
  start_group(sums, ones);
  wgmma_wait<0>();
  if (threadIdx.x == 0) ones.words[0] = 0;
  out[threadIdx.x] = sums.x;
}

// A stage is released one group late, and then refilled with no proxy fence.
__global__ void ring(float* out, const uint32_t* in) {
  __shared__ Ones stages[2];
  __shared__ uint64_t full[2], empty[2];
  for (int slot = 0; threadIdx.x == 0 && slot < 2; ++slot)
    init(full[slot], 1), init(empty[slot], 1);
  __syncthreads();
  float4 sums{};
  for (int i = 0; i < 6; ++i) {
    if (threadIdx.x == 128) {
      wait(empty[i % 2], (i / 2 + 1) % 2);
      arrive_expecting(full[i % 2], sizeof(Ones));
      bulk_load(&stages[i % 2], in, sizeof(Ones), full[i % 2]);
    } else {
      wait(full[i % 2], i / 2 % 2);
      start_group(sums, stages[i % 2]);
      wgmma_wait<1>();
      if (i > 0 && threadIdx.x == 0) arrive(empty[(i - 1) % 2]);
    }
  }
  if (threadIdx.x == 128) return;
  wgmma_wait<0>();
  out[threadIdx.x] = sums.x;
}

int main() {
  float* out = zeros<float>(128);
  for (const auto kernel :
       {sums_travel_in_flight, older_group_is_used_meanwhile, one_fence_for_untouched_registers,
        one_long_group, one_thread_reuses_the_tile}) {
    kernel<<<1, 128>>>(out);
    printf("%g\n", fetch(out + 77));
  }
  uint32_t* in = managed<uint32_t>(512);
  for (int i = 0; i < 512; ++i) in[i] = two_ones;
  ring<<<1, 129>>>(out, in);
  printf("%g\n", fetch(out + 77));
}
