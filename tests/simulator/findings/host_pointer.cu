// expect: host-pointer
// says: takes a parameter by reference
// says: The pointer was inside a struct
// says: Pass the kernel a copy made with cudaMalloc
// prints: 10
// prints: 2
// prints: cudaErrorIllegalAddress
// prints: cudaErrorIllegalAddress
// prints: cudaErrorIllegalAddress
#include <cudasim.h>

#include "../cases.cuh"

struct Span {
  int* data;
};

__global__ void reachable(const int* pinned, const int* registered, int* out) {
  static const int constants[] = {3, 4};
  *out = *pinned + *registered + constants[*pinned - 1] + "\4"[*out];
}

__global__ void on_the_stack(int* value) {
  *value = 1;  // <- here
}

__global__ void shallow_copy(const Span* span) {
  int* data = span->data;
  *data = 1;  // <- here
}

__global__ void by_reference(const int& step, int& total) {
  total += step;  // <- here
}

__device__ int named[2], asked_for[2], stored[2];
__device__ int* address_of_stored = stored;

__global__ void clear(int* values) { *values = 0; }

void use_variables() {
  int* pointer = nullptr;
  clear<<<1, 1>>>(named);                               // <- here
  cudaMemset(named, 0, sizeof named);                   // <- here
  cudaMemcpyToSymbol("named", &pointer, sizeof named);  // <- here
  cudaGetSymbolAddress(reinterpret_cast<void**>(&pointer), asked_for);
  clear<<<1, 1>>>(pointer);
  cudaMemcpyFromSymbol(&pointer, address_of_stored, sizeof pointer);
  clear<<<1, 1>>>(pointer);
}

int main() {
  use_variables();
  int *pinned, registered = 2, local = 0, *out = zeros(1);
  cudaMallocHost(&pinned, sizeof(int));
  *pinned = 1;
  cudaHostRegister(&registered, sizeof registered, cudaHostRegisterMapped);
  reachable<<<1, 1>>>(pinned, &registered, out);
  printf("%d\n", fetch(out));
  cudaHostUnregister(&registered);

  cudaMemcpy(&local, out, sizeof local, cudaMemcpyHostToDevice);  // <- here
  cudaFree(&local);                                               // <- here

  by_reference<<<1, 1>>>(*pinned, *pinned);
  cudaDeviceSynchronize();
  printf("%d\n", *pinned);
  cudasim::report_unnoticed_errors();
  print_error_apart([&] { by_reference<<<1, 1>>>(*pinned, local); });
  print_error_apart([&] { on_the_stack<<<1, 1>>>(&local); });

  const Span host_span{new int};
  Span* span = zeros<Span>(1);
  cudaMemcpy(span, &host_span, sizeof(Span), cudaMemcpyHostToDevice);
  print_error_apart([&] { shallow_copy<<<1, 1>>>(span); });
}
