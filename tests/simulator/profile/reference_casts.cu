// expect: clean
// A cast to a vector's reference makes one access, however it is spelt.
// prints: 3 requests, 7 + 7 + 7
#include <cudasim.h>

#define QUAD(value) reinterpret_cast<float4&>(value)

struct Declarations {
  void take(float4&) const;
  void (*pointer)(const float4&);
};

__global__ void copy(const float* in, float* out) {
  __shared__ __align__(16) float tile[128];
  const int i = 4 * threadIdx.x;
  (float4&)tile[i] = (const float4&)in[i];
  QUAD(out[i]) = QUAD(tile[i]);
  reinterpret_cast<int2&>(out[128 + i]) = (int2 const&)*(tile + i);
}

int main() {
  float *in, *out;
  cudaMallocManaged(&in, 128 * sizeof(float));
  cudaMallocManaged(&out, 256 * sizeof(float));
  for (int i = 0; i < 128; ++i) in[i] = 7;
  const cudasim::Counts counts = cudasim::profile([&] { copy<<<1, 32>>>(in, out); });
  cudaDeviceSynchronize();
  printf("%d requests, %g + %g + %g\n", int(counts.global_requests), out[0], out[127], out[129]);
}
