// expect: race
// says: uses a sum that the wgmma at
// says: Put wgmma.wait_group 0 before this line
// says: add wgmma.commit_group after it
// says: overwrites a sum
// says: its first wgmma with no wgmma.fence
// says: changed since the last wgmma.fence
#include "../wgmma.cuh"

__global__ void no_wait(float* out) {
  float4 sums{};
  start_group(sums, ready_ones());
  out[threadIdx.x] = sums.x;  // <- here
  wgmma_wait<0>();
}

__global__ void no_commit(float* out) {
  float4 sums{};
  Ones& ones = ready_ones();
  wgmma_fence();
  wgmma(sums, ones);
  wgmma_wait<0>();
  out[threadIdx.x] = 2 * sums.y;  // <- here
}

__global__ void miscounted_wait(float* out) {
  float4 older{}, newer{};
  Ones& ones = ready_ones();
  start_group(older, ones);
  start_group(newer, ones);
  wgmma_wait<1>();
  out[threadIdx.x] = older.x;
  const float larger = fmaxf(newer.x, 0);  // <- here
  wgmma_wait<0>();
  out[threadIdx.x] = larger;
}

__global__ void cleared_in_flight(float* out) {
  float4 sums[2] = {};
  Ones& ones = ready_ones();
  for (float4& each : sums) start_group(each, ones);
  for (float4& each : sums) each.z = 0;  // <- here
  wgmma_wait<0>();
  out[threadIdx.x] = sums[1].z;
}

__global__ void no_fence(float* out) {
  float4 sums{};
  wgmma(sums, ready_ones());  // <- here
  wgmma_commit();
  wgmma_wait<0>();
  out[threadIdx.x] = sums.x;
}

__global__ void scaled_after_the_fence(float* out) {
  float4 sums{};
  Ones& ones = ready_ones();
  start_group(sums, ones);
  wgmma_wait<0>();
  sums.x *= 0.5f + threadIdx.x;
  wgmma(sums, ones);  // <- here
  wgmma_commit();
  wgmma_wait<0>();
  out[threadIdx.x] = sums.x;
}

__global__ void a_is_made_after_the_fence(float* out) {
  float4 sums{};
  Ones& ones = ready_ones();
  wgmma_fence();
  wgmma(sums, two_ones + threadIdx.x, ones);  // <- here
  wgmma_commit();
  wgmma_wait<0>();
  out[threadIdx.x] = sums.x;
}

int main() {
  for (const auto kernel : {no_wait, no_commit, miscounted_wait, cleared_in_flight, no_fence,
                            scaled_after_the_fence, a_is_made_after_the_fence}) {
    kernel<<<1, 128>>>(zeros<float>(128));
  }
  cudaDeviceSynchronize();
}
