// nvcc gives a file much of the C library without an #include.

__global__ void length(float* out, size_t n) {
  out[0] = sqrtf(max(9.0f, 1.0f) + powf(4, 2)) + min(n, sizeof(char));
}

int main() {
  float *device, *host = (float*)malloc(sizeof(float));
  memset(host, 0, sizeof(float));
  if (cudaMalloc((void**)&device, sizeof(float)) != cudaSuccess) exit(77);
  length<<<1, 1>>>(device, INT_MAX);
  cudaMemcpy(host, device, sizeof(float), cudaMemcpyDeviceToHost);
  return fabs(*host - 6) < 1e-5 ? EXIT_SUCCESS : EXIT_FAILURE;
}
