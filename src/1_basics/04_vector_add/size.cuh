// Reads --size, and picks a length that suits the machine. The lesson does not depend on how.
#pragma once

#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <string>

#include "checks.cuh"

// How many elements fit, with a fifth left spare. The host holds four arrays, and the GPU three.
inline size_t host_limit() {
  const size_t bytes = static_cast<size_t>(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGE_SIZE);
  return bytes / 5 * 4 / (4 * sizeof(float));
}

// The host's memory that is free, or that Linux would free on demand.
inline size_t available_bytes() {
  std::ifstream meminfo("/proc/meminfo");
  size_t kibibytes = 0;
  for (std::string word; meminfo >> word;) {
    if (word == "MemAvailable:") meminfo >> kibibytes;
  }
  return kibibytes * 1024;
}

inline size_t gpu_limit(const cudaDeviceProp& gpu) {
  size_t free_bytes = 0, total_bytes = 0;
  CUDA_CHECK(cudaMemGetInfo(&free_bytes, &total_bytes));
  // An integrated GPU shares the host's memory, where CUDA counts cached files as used.
  if (gpu.integrated) free_bytes = std::max(free_bytes, available_bytes());
  return free_bytes / 5 * 4 / (3 * sizeof(float));
}

inline void refuse_beyond(double n, size_t limit, const char* place) {
  if (n <= static_cast<double>(limit)) return;
  std::fprintf(stderr, "error: --size is too large: %s has room for %zu elements\n", place, limit);
  std::exit(2);
}

// Reads "--size 1000" or "--size 2^20". Returns 0 if there are no arguments.
inline size_t size_asked_for(int argc, char** argv) {
  if (argc == 1) return 0;
  if (argc != 3 || std::strcmp(argv[1], "--size") != 0) {
    std::fprintf(stderr, "usage: %s [--size N]\n", argv[0]);
    std::exit(2);
  }
  const bool is_power = std::strncmp(argv[2], "2^", 2) == 0;
  const char* digits = argv[2] + (is_power ? 2 : 0);
  const double number = std::strtod(digits, nullptr);  // a double cannot wrap round to a small size
  if (digits[std::strspn(digits, "0123456789")] != '\0' || number < 1) {
    std::fprintf(stderr, "error: --size %s is not a positive whole number; try 1000 or 2^20\n",
                 argv[2]);
    std::exit(2);
  }
  const double n = is_power ? std::exp2(number) : number;
  refuse_beyond(n, host_limit(), "the host's memory");
  return static_cast<size_t>(n);
}

// Far more than any cache holds, except on the very smallest devices. A small GPU gets less to do.
inline size_t default_size(const cudaDeviceProp& gpu) {
  constexpr size_t most_per_multiprocessor = 1 << 21;
  const size_t multiprocessors = gpu.multiProcessorCount;
  const size_t limit =
      std::min({host_limit(), gpu_limit(gpu), most_per_multiprocessor * multiprocessors});
  size_t n = multiprocessors > 2 ? 1 << 26 : 1 << 17;
  while (n > limit && n > 1) n /= 2;
  return n;
}

inline size_t choose_size(size_t asked, const cudaDeviceProp& gpu) {
  refuse_beyond(static_cast<double>(asked), gpu_limit(gpu), "the GPU's memory");
  return asked > 0 ? asked : default_size(gpu);
}
