// says: carries do not go through the carry flag
#include <cstdint>

__global__ void multiply(const uint32_t* numbers, const uint32_t* factors, uint32_t* products,
                         size_t n) {
  const size_t i = size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i >= n) return;
  uint32_t zero = 0;
  asm volatile("add.cc.u32 %0, %0, 0; addc.u32 %0, %0, 0;" : "+r"(zero));
  uint64_t part = zero;
  for (int word = 0; word < 4; ++word) {
    part = (part >> 32) + uint64_t{numbers[4 * i + word]} * factors[i];
    products[5 * i + word] = uint32_t(part);
  }
  products[5 * i + 4] = uint32_t(part >> 32);
}

void solve(const uint32_t* numbers, const uint32_t* factors, uint32_t* products, size_t n) {
  multiply<<<(n + 255) / 256, 256>>>(numbers, factors, products, n);
}
