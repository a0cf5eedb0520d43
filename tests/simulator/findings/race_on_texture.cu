// expect: race
#include "../cases.cuh"

__global__ void shift(cudaTextureObject_t texture, float* values) {
  values[blockIdx.x] = tex1Dfetch<float>(texture, blockIdx.x + 1);  // <- here
}

int main() {
  float* values = zeros<float>(2);
  cudaResourceDesc resource{};
  resource.resType = cudaResourceTypeLinear;
  resource.res.linear = {values, cudaCreateChannelDesc<float>(), 2 * sizeof(float)};
  const cudaTextureDesc settings{};
  cudaTextureObject_t texture;
  cudaCreateTextureObject(&texture, &resource, &settings, nullptr);
  shift<<<2, 1>>>(texture, values);
  cudaDeviceSynchronize();
}
