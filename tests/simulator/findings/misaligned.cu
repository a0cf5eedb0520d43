// expect: misaligned
// prints: cudaSuccess
// prints: cudaErrorMisalignedAddress
// prints: cudaErrorMisalignedAddress
// prints: cudaErrorMisalignedAddress
#include "../cases.cuh"

struct Pair {
  float a, b;
};

__global__ void aligned_enough(float* values) {
  *reinterpret_cast<Pair*>(values + 1) = *reinterpret_cast<Pair*>(values + 5);
  *reinterpret_cast<float3*>(values + 1) = *reinterpret_cast<float3*>(values + 5);
  *reinterpret_cast<float4*>(values) = *reinterpret_cast<float4*>(values + 4);
}

__global__ void odd_int(char* bytes) {
  *reinterpret_cast<int*>(bytes + 1) = 1;  // <- here
}

__global__ void odd_vector(float* values) {
  const float4 four = *reinterpret_cast<float4*>(values + 1);  // <- here
  values[0] = four.x + four.w;
}

__global__ void odd_reference(float* values) {
  (float4&)values[4] = (float4&)values[1];  // <- here
}

__global__ void half_way_vector(float* values) {
  const float4 four = *reinterpret_cast<float4*>(values + 2);  // <- here
  values[0] = four.x + four.w;
}

int main() {
  aligned_enough<<<1, 1>>>(zeros<float>(8));
  print_error_and_reset();
  odd_int<<<1, 1>>>(zeros<char>(8));
  print_error_and_reset();
  odd_vector<<<1, 1>>>(zeros<float>(8));
  print_error_and_reset();
  odd_reference<<<1, 1>>>(zeros<float>(8));
  print_error_and_reset();
  half_way_vector<<<1, 1>>>(zeros<float>(8));
}
