// expect: clean
// prints: at once: 0 of 1024 bytes hidden, 4096 multiply-adds, 4 of 8 barriers idle
// prints: early: 768 of 1024 bytes hidden, 4096 multiply-adds, 4 of 8 barriers idle
// prints: early, two products: 192 of 1024 bytes hidden, 256 multiply-adds, 4 of 8 barriers idle
// prints: never staged: 0 of 256 bytes hidden, 2048 multiply-adds, 0 of 0 barriers idle
// prints: cp.async: 256 of 512 bytes hidden, 2048 multiply-adds, 2 of 2 barriers idle
// prints: bulk copy: 256 of 512 bytes hidden, 2000 multiply-adds, 0 of 0 barriers idle
// prints: busiest block: 96 of 192 multiply-adds, by fma at line 80
// prints: by mma: 2048 of 2048
// prints: read from each array: 256, 0
#include <cuda_pipeline.h>
#include <cudasim.h>

__device__ __align__(16) float in[256], out[64];

__device__ void multiply(float x, int times) {
  float sum = 0;
  for (int i = 0; i < times; ++i) sum = fmaf(sum, x, x);
  out[threadIdx.x] = sum;
}

// Four slices through registers. Its two barriers for each would serve a block of many warps.
__global__ void through_registers(bool is_early, int products) {
  __shared__ float slice[32][2];
  const float2* mine = reinterpret_cast<const float2*>(in) + threadIdx.x;
  float2 next = mine[0];
  for (int i = 1; i <= 4; ++i) {
    slice[threadIdx.x][0] = next.x, slice[threadIdx.x][1] = next.y;
    __syncthreads();
    if (is_early && i < 4) next = mine[32 * i];
    multiply(slice[threadIdx.x][0], products);
    __syncthreads();
    if (!is_early && i < 4) next = mine[32 * i];
  }
}

__global__ void never_staged() { multiply(in[threadIdx.x], 32); }

// Of two copies, the first is waited for before the arithmetic, and the second after it.
__global__ void two_copies() {
  __shared__ float slices[2][64];
  for (int i = 0; i < 2; ++i) {
    __pipeline_memcpy_async(&slices[i][threadIdx.x], &in[64 * i + threadIdx.x], 4);
    __pipeline_commit();
  }
  __pipeline_wait_prior(1);
  __syncthreads();
  multiply(slices[0][threadIdx.x], 32);
  __pipeline_wait_prior(0);
}

__global__ void two_bulk_copies() {
  __shared__ __align__(16) float slices[2][64];
  __shared__ uint64_t full[2];
  const auto shared = [](const void* pointer) {
    return unsigned(__cvta_generic_to_shared(pointer));
  };
  for (int i = 0; i < 2; ++i) {
    asm volatile(
        "mbarrier.init.shared.b64 [%0], 1; fence.proxy.async;"
        "mbarrier.arrive.expect_tx.shared.b64 _, [%0], 256;"
        "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%1], [%2], 256, "
        "[%0];" ::"r"(shared(&full[i])),
        "r"(shared(slices[i])), "l"(&in[64 * i])
        : "memory");
  }
  for (int i = 0; i < 2; ++i) {
    for (unsigned done = 0; !done;) {
      asm volatile(
          "{.reg .pred p; mbarrier.try_wait.parity.shared.b64 p, [%1], 0; selp.u32 %0, 1, 0, p;}"
          : "=r"(done)
          : "r"(shared(&full[i]))
          : "memory");
    }
    multiply(slices[i][0], 1000);
  }
}

__global__ void uneven(float x) {
  for (int i = 0; i <= blockIdx.x; ++i) asm volatile("fma.rn.f32 %0, %0, %0, %0;" : "+f"(x));
}

__global__ void one_mma() {
  float sum = 0;
  asm volatile(
      "mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0, %1, %2, %3}, {%4, %4, %4, %4}, {%4, "
      "%4}, {%5, %5, %5, %5};"
      : "=f"(out[threadIdx.x]), "=f"(out[32 + threadIdx.x]), "=f"(in[threadIdx.x]),
        "=f"(in[32 + threadIdx.x])
      : "r"(0), "f"(sum));
}

void show(const char* name, const std::function<void()>& launch) {
  const cudasim::Executed all = cudasim::observe([&] {
                                  launch();
                                  cudaDeviceSynchronize();
                                }).executed();
  printf("%s: %zu of %zu bytes hidden, %zu multiply-adds, %zu of %zu barriers idle\n", name,
         all.hidden_bytes, all.global.read, all.multiply_adds, all.idle_barriers, all.barriers);
}

int main() {
  float values[256];
  for (int i = 0; i < 256; ++i) values[i] = 1.0f / float(i + 2);
  cudaMemcpyToSymbol(in, values, sizeof values);
  show("at once", [] { through_registers<<<1, 32>>>(false, 32); });
  show("early", [] { through_registers<<<1, 32>>>(true, 32); });
  show("early, two products", [] { through_registers<<<1, 32>>>(true, 2); });
  show("never staged", [] { never_staged<<<1, 64>>>(); });
  show("cp.async", [] { two_copies<<<1, 64>>>(); });
  show("bulk copy", [] { two_bulk_copies<<<1, 1>>>(); });

  cudasim::Activity did = cudasim::observe([] {
    uneven<<<3, 32>>>(0);
    cudaDeviceSynchronize();
  });
  for (const auto& [opcode, line, executed] : did.instructions) {
    if (executed.multiply_adds == 0) continue;
    printf("busiest block: %zu of %zu multiply-adds, by %.3s at line %s\n",
           did.launches.at(0).most_multiply_adds_by_one_block, executed.multiply_adds,
           opcode.c_str(), &line[line.rfind(':') + 1]);
  }
  did = cudasim::observe([] {
    one_mma<<<1, 32>>>();
    cudaDeviceSynchronize();
  });
  printf("by mma: %zu of %zu\n", did.executed("mma").multiply_adds, did.executed().multiply_adds);

  void *first = nullptr, *second = nullptr;
  cudaGetSymbolAddress(&first, in);
  cudaGetSymbolAddress(&second, out);
  did = cudasim::observe([] {
    never_staged<<<1, 64>>>();
    cudaDeviceSynchronize();
  });
  size_t from_first = 0, from_second = 0;
  for (const auto& instruction : did.instructions) {
    from_first += instruction.bytes_read_from(static_cast<float*>(first) + 255);
    from_second += instruction.bytes_read_from(second);
  }
  printf("read from each array: %zu, %zu\n", from_first, from_second);
}
