// A plain char is signed, on an Arm machine too.
// expect: clean
// prints: -56 on the device
// prints: -56 on the host
__global__ void widen(char byte) { printf("%d on the device\n", byte); }

int main() {
  const volatile char byte = static_cast<char>(200);
  widen<<<1, 1>>>(byte);
  cudaDeviceSynchronize();
  printf("%d on the host\n", byte);
}
