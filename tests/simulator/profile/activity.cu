// expect: clean
// prints: reverse: 3 blocks, 2 busy; 80 busy threads make 400 accesses, at most 5 each
// prints: barriers: 192 by threads, 6 by warps
// prints: bytes read: 320 global, 320 shared, 320 constant; written: 320 global, 320 shared
// prints: add.cc: 80, add.cc.u64: 0, ad: 0
// prints: handed over: 4 up, 320 up, 320 down
// prints: kept: 320 bytes from line 38
// prints: later: 0 launches, 100 bytes kept on the host
#include <cudasim.h>

__constant__ int bias;

// Only the first 40 threads of the first two blocks work. All come to the barrier.
__global__ void reverse(int* values) {
  __shared__ int tile[40];
  const bool works = blockIdx.x < 2 && threadIdx.x < 40;
  int* mine = values + 40 * blockIdx.x + threadIdx.x;
  if (works) tile[threadIdx.x] = *mine;
  __syncthreads();
  if (!works) return;
  int sum = tile[39 - threadIdx.x];
  asm("add.cc.u32 %0, %0, %1;" : "+r"(sum) : "r"(bias));
  *mine = sum;
}

using cudasim::Activity;

void* volatile on_host;

int main() {
  int values[80] = {1, 2, 3}, *kept = nullptr;
  const Activity did = cudasim::observe([&] {
    int* freed = nullptr;
    cudaMalloc(&freed, 1000);
    cudaMemcpyToSymbol(bias, values, sizeof(int));
    cudaFree(freed);

    cudaMalloc(&kept, sizeof values);
    cudaMemcpy(kept, values, sizeof values, cudaMemcpyHostToDevice);
    reverse<<<3, 64>>>(kept);
    cudaMemcpy(values, kept, sizeof values, cudaMemcpyDeviceToHost);
  });

  const Activity::Launch& launch = did.launches.at(0);
  printf("%s: %zu blocks, %zu busy; %zu busy threads make %zu accesses, at most %zu each\n",
         launch.kernel.c_str(), launch.blocks, launch.busy_blocks, launch.busy_threads,
         launch.accesses, launch.most_by_one_thread);
  cudasim::Executed barriers = did.executed("bar.sync");
  barriers += did.executed("barrier.sync");
  printf("barriers: %zu by threads, %zu by warps\n", barriers.threads, barriers.warps);
  const cudasim::Executed loads = did.executed("ld"), stores = did.executed("st");
  printf("bytes read: %zu global, %zu shared, %zu constant; written: %zu global, %zu shared\n",
         loads.global.read, loads.shared.read, loads.constant.read, stores.global.written,
         stores.shared.written);
  printf("add.cc: %zu, add.cc.u64: %zu, ad: %zu\n", did.executed("add.cc").threads,
         did.executed("add.cc.u64").threads, did.executed("ad").threads);
  const char* lead = "handed over:";
  for (const auto& [is_to_device, bytes] : did.handovers)
    printf("%s %zu %s", std::exchange(lead, ","), bytes.size(), is_to_device ? "up" : "down");
  const std::string line = cudasim::line_of_allocation(did.last_kept);
  printf("\nkept: %d bytes from line %s\n", int(did.bytes_kept), &line[line.rfind(':') + 1]);

  reverse<<<3, 64>>>(kept);
  const Activity later = cudasim::observe([] { on_host = malloc(100); });
  printf("later: %zu launches, %d bytes kept on the host\n", later.launches.size(),
         int(later.host_bytes_kept));
}
