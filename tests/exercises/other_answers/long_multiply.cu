// In words of 64 bits, there is only one carry to pass on.
#include <cstdint>

__global__ void multiply(const uint32_t* numbers, const uint32_t* factors, uint32_t* products,
                         size_t n) {
  const size_t i = size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i >= n) return;
  const auto* halves = reinterpret_cast<const uint64_t*>(numbers) + 2 * i;
  uint64_t low = 0, middle = 0, high = 0;
  asm("mul.lo.u64 %0, %3, %5;\n"
      "mul.hi.u64 %1, %3, %5;\n"
      "mad.lo.cc.u64 %1, %4, %5, %1;\n"
      "madc.hi.u64 %2, %4, %5, 0;"
      : "=l"(low), "=l"(middle), "=l"(high)
      : "l"(halves[0]), "l"(halves[1]), "l"(uint64_t{factors[i]}));
  const uint64_t words[] = {low, low >> 32, middle, middle >> 32, high};
  for (int word = 0; word < 5; ++word) products[5 * i + word] = uint32_t(words[word]);
}

void solve(const uint32_t* numbers, const uint32_t* factors, uint32_t* products, size_t n) {
  multiply<<<(n + 255) / 256, 256>>>(numbers, factors, products, n);
}
