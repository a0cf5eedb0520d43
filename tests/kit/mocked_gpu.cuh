// Included ahead of a real lesson, this shows it the GPU that MOCKED_GPU names, and ends it at its
// first large allocation, which tells what size it chose. No GPU is needed.
#pragma once

#include <cuda_runtime.h>

#include <cstdio>
#include <cstdlib>
#include <map>
#include <string>

namespace mocked {

struct Card {
  int capability, multiprocessors, clock_mhz, memory_clock_mhz, bus_bits, l2_mib, free_mib;
  bool integrated = false;
  cudaError_t kernels_end_with = cudaSuccess;
};

inline const Card& card() {
  static const std::map<std::string, Card> cards{
      {"H100", {90, 132, 1980, 2619, 5120, 50, 80000}},
      {"RTX5090", {120, 170, 2407, 14001, 512, 96, 31000}},
      {"GTX1650", {75, 14, 1665, 4001, 128, 1, 3500}},
      {"GTX1650-full", {75, 14, 1665, 4001, 128, 1, 4}},
      {"GTX1650-watchdog", {75, 14, 1665, 4001, 128, 1, 3500, false, cudaErrorLaunchTimeout}},
      {"Orin-after-a-build", {87, 8, 625, 2133, 128, 2, 4, /*integrated=*/true}}};
  const char* name = std::getenv("MOCKED_GPU");
  return cards.at(name ? name : "H100");
}

inline cudaError_t properties(cudaDeviceProp* gpu, int /*device*/) {
  *gpu = {};
  gpu->major = card().capability / 10;
  gpu->minor = card().capability % 10;
  gpu->multiProcessorCount = card().multiprocessors;
  gpu->l2CacheSize = card().l2_mib << 20;
  gpu->integrated = card().integrated;
  return cudaSuccess;
}

inline cudaError_t attribute(int* value, cudaDeviceAttr which, int /*device*/) {
  const std::map<cudaDeviceAttr, int> values{
      {cudaDevAttrClockRate, 1000 * card().clock_mhz},
      {cudaDevAttrMemoryClockRate, 1000 * card().memory_clock_mhz},
      {cudaDevAttrGlobalMemoryBusWidth, card().bus_bits},
      {cudaDevAttrIntegrated, card().integrated}};
  *value = values.at(which);
  return cudaSuccess;
}

inline cudaError_t memory(size_t* free, size_t* total) {
  *free = *total = static_cast<size_t>(card().free_mib) << 20;
  return cudaSuccess;
}

inline cudaError_t allocate(const void* /*pointer*/, size_t bytes) {
  if (bytes <= 1 << 20) return cudaSuccess;
  std::printf("allocating %zu MiB\n", bytes >> 20);
  std::exit(0);
}

template <class... Arguments>
cudaError_t succeed(const Arguments&...) {
  return cudaSuccess;
}

}  // namespace mocked

#undef cudaGetDeviceProperties  // CUDA 12 makes it a macro
#define cudaGetDeviceProperties(...) mocked::properties(__VA_ARGS__)
#define cudaDeviceGetAttribute(...) mocked::attribute(__VA_ARGS__)
#define cudaMemGetInfo(...) mocked::memory(__VA_ARGS__)
#define cudaMalloc(...) mocked::allocate(__VA_ARGS__)
#define cudaDeviceSynchronize() cudaError_t(mocked::card().kernels_end_with)
#define cudaGetLastError() mocked::succeed()
#define cudaGetDevice(...) mocked::succeed(__VA_ARGS__)
#define cudaFuncGetAttributes(...) mocked::succeed(__VA_ARGS__)
#define cudaFree(...) mocked::succeed(__VA_ARGS__)
#define cudaMemset(...) mocked::succeed(__VA_ARGS__)
#define cudaEventCreate(...) mocked::succeed(__VA_ARGS__)
#define cudaEventRecord(...) mocked::succeed(__VA_ARGS__)
#define cudaEventElapsedTime(...) mocked::succeed(__VA_ARGS__)
#define cudaEventDestroy(...) mocked::succeed(__VA_ARGS__)
