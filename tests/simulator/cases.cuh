// Shared by the test programs.
#pragma once

#include <sys/wait.h>
#include <unistd.h>

// Device memory that is all zeros. The tests are short-lived and never free it.
template <class T = int>
T* zeros(size_t count) {
  T* values;
  cudaMalloc(&values, count * sizeof(T));
  cudaMemset(values, 0, count * sizeof(T));
  return values;
}

template <class T>
T fetch(const T* on_device) {
  T value{};
  cudaMemcpy(&value, on_device, sizeof(T), cudaMemcpyDeviceToHost);
  return value;
}

// Prints how the last launch ended, and makes the device usable again.
inline void print_error_and_reset() {
  puts(cudaGetErrorName(cudaDeviceSynchronize()));
  cudaDeviceReset();
}

// After an illegal address no reset gives the device back, so such a launch is made in a child
// process. It prints how the launch ended. Returns the child's exit status.
template <class Launch>
int print_error_apart(Launch launch) {
  fflush(stdout);
  if (fork() == 0) {
    launch();
    puts(cudaGetErrorName(cudaDeviceSynchronize()));
    exit(0);
  }
  int status = 0;
  wait(&status);
  return WIFEXITED(status) ? WEXITSTATUS(status) : 2;
}
