// No shared memory: a warp has 16 x 32 of c, and uses the older instruction, with 8 of k.
#include <cuda_fp16.h>

__global__ void product(const unsigned* a, const unsigned* b, half* c, int n, int words) {
  const int row = 16 * blockIdx.x + threadIdx.y, left = 32 * blockIdx.y;
  float d[4][4] = {};
  for (int word = threadIdx.x; word < words; word += 4) {
    const unsigned upper = a[row * words + word], lower = a[(row + 8) * words + word];
    for (int j = 0; j < 4; ++j) {
      asm("mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%5}, {%6}, "
          "{%0,%1,%2,%3};"
          : "+f"(d[j][0]), "+f"(d[j][1]), "+f"(d[j][2]), "+f"(d[j][3])
          : "r"(upper), "r"(lower), "r"(b[(left + 8 * j + threadIdx.y) * words + word]));
    }
  }
  for (int i = 0; i < 16; ++i) {
    c[(row + i % 4 / 2 * 8) * n + left + i / 4 * 8 + 2 * threadIdx.x + i % 2] = d[i / 4][i % 4];
  }
}

void solve(const half* a, const half* b, half* c, int m, int n, int k) {
  product<<<dim3(m / 16, n / 32), dim3(4, 8)>>>(reinterpret_cast<const unsigned*>(a),
                                                reinterpret_cast<const unsigned*>(b), c, n, k / 2);
}
