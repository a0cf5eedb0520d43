// Every byte of a union survives being passed and returned, also those in another member's padding.

#include "../../../agreement/expect.cuh"

struct Gappy {
  char first;
  double middle;
  char last;
};

union Both {
  Gappy gappy;
  unsigned char bytes[sizeof(Gappy)];
};

struct Outer {
  short tag;
  Both pair[2];
};

__managed__ int wrong_bytes;

__host__ __device__ Both counting(int start) {
  Both both;
  for (unsigned char& byte : both.bytes) byte = start++;
  return both;
}

__device__ void check(Both both, int start) {
  for (unsigned char& byte : both.bytes) wrong_bytes += byte != start++, byte = 0;
}

__device__ Outer called(Outer outer) { return outer; }
__device__ __forceinline__ Outer inlined(Outer outer) { return outer; }
__device__ Both (*maker)(int) = counting;

__global__ void child(Both both) { check(both, 30); }

__global__ void pass_around(Outer outer, int which) {
  check(outer.pair[which], 30);
  check(outer.pair[which], 30);  // the first call changed only its own copy
  check(called(outer).pair[0], 1);
  check(inlined(outer).pair[1], 30);
  check(maker(60), 60);
  wrong_bytes += called(outer).tag != 7;
  child<<<1, 1>>>(outer.pair[1]);
}

int main() {
  require_gpu();
  pass_around<<<1, 1>>>(Outer{7, {counting(1), counting(30)}}, 1);
  EXPECT_OK(cudaDeviceSynchronize());
  EXPECT(wrong_bytes == 0);
  return exit_status();
}
