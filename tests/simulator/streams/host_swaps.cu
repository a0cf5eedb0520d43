// expect: race
// prints: 40
// Beside a kernel's system-wide atomics, the host may read a word plainly only to swap it.
#include <algorithm>
#include <cstdio>

__global__ void lift(int* words) {
  atomicMax_system(&words[0], threadIdx.x);
  atomicMax_system(&words[1], threadIdx.x);
}

int main() {
  int* words;
  cudaMallocManaged(&words, 2 * sizeof(int));
  words[0] = words[1] = 0;
  lift<<<1, 32>>>(words);
  int guess;
  do {
    guess = words[0];
  } while (!__sync_bool_compare_and_swap(&words[0], guess, std::max(guess, 40)));
  const int early = words[1];  // <- here
  cudaDeviceSynchronize();
  printf("%d\n", std::max(words[0], early));
}
