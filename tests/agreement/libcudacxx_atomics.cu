// libcu++'s atomics: their results, and the ordering that release and acquire give.

#include <cuda/atomic>

#include "expect_on_device.cuh"

template <class T>
using DeviceRef = cuda::atomic_ref<T, cuda::thread_scope_device>;

constexpr int blocks = 4;
constexpr int threads = 64;

__device__ int word = 5;
__device__ float real = 1.5f;
__device__ unsigned long long wide = 1ull << 40;
__device__ cuda::atomic<unsigned char, cuda::thread_scope_device> byte;

__global__ void operations() {
  DeviceRef<int> value(word);
  DEVICE_EXPECT(value.fetch_add(3) == 5 && value.fetch_sub(10, cuda::memory_order_relaxed) == 8);
  DEVICE_EXPECT(value.fetch_max(7) == -2 && value.fetch_min(6) == 7);
  DEVICE_EXPECT(value.fetch_and(3) == 6 && value.fetch_or(8) == 2 && value.fetch_xor(3) == 10);
  DEVICE_EXPECT(value.exchange(1, cuda::memory_order_acq_rel) == 9);
  int expected = 2;
  DEVICE_EXPECT(!value.compare_exchange_strong(expected, 4) && expected == 1);
  DEVICE_EXPECT(value.compare_exchange_strong(expected, 4) && value.load() == 4);

  DEVICE_EXPECT(DeviceRef<float>(real).fetch_add(2) == 1.5f && real == 3.5f);
  DEVICE_EXPECT(++DeviceRef<unsigned long long>(wide) == (1ull << 40) + 1);
  byte.store(250);
  DEVICE_EXPECT(byte.fetch_add(10) == 250 && byte.load() == 4);
}

struct Totals {
  int arrivals;
  int lock;
  int under_lock;
  int ready;
  int message;
  int received;
};

// Each block counts its threads, and one of them adds that to a plain int under a lock.
__global__ void count_threads(Totals* totals) {
  __shared__ int in_block;
  if (threadIdx.x == 0) in_block = 0;
  __syncthreads();
  cuda::atomic_ref<int, cuda::thread_scope_block>(in_block).fetch_add(1,
                                                                      cuda::memory_order_relaxed);
  DeviceRef<int>(totals->arrivals).fetch_add(1, cuda::memory_order_relaxed);
  __syncthreads();
  if (threadIdx.x != 0) return;
  DeviceRef<int> lock(totals->lock);
  while (lock.exchange(1, cuda::memory_order_acquire) != 0) {
  }
  totals->under_lock += in_block;
  lock.store(0, cuda::memory_order_release);
}

// The first block waits for the second.
__global__ void pass_message(Totals* totals) {
  DeviceRef<int> ready(totals->ready);
  if (blockIdx.x == 0) {
    ready.wait(0, cuda::memory_order_acquire);
    totals->received = totals->message;
  } else {
    totals->message = 42;
    ready.store(1, cuda::memory_order_release);
    ready.notify_one();
  }
}

int main() {
  require_gpu();
  expect_on_device(operations);

  Totals* totals;
  EXPECT_OK(cudaMallocManaged(&totals, sizeof(Totals)));
  *totals = {};
  count_threads<<<blocks, threads>>>(totals);
  pass_message<<<2, 1>>>(totals);
  EXPECT_OK(cudaDeviceSynchronize());
  EXPECT(totals->arrivals == blocks * threads && totals->under_lock == blocks * threads);
  EXPECT(totals->received == 42);
  EXPECT_OK(cudaFree(totals));
  return exit_status();
}
