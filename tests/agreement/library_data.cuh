// Data for the programs that call NVIDIA's libraries.
#pragma once

#include <random>
#include <vector>

#include "expect.cuh"

// Small whole numbers, whose sums and products are exact in any type and order.
template <class T>
std::vector<T> small_numbers(size_t count) {
  static std::mt19937 random(1);
  std::vector<T> values(count);
  for (T& value : values) value = T(int(random() % 7) - 3);
  return values;
}

template <class T>
class OnDevice {
 public:
  explicit OnDevice(const std::vector<T>& values) : size_(values.size()) {
    EXPECT_OK(cudaMalloc(&data_, size_ * sizeof(T)));
    EXPECT_OK(cudaMemcpy(data_, values.data(), size_ * sizeof(T), cudaMemcpyHostToDevice));
  }
  explicit OnDevice(size_t size) : OnDevice(std::vector<T>(size)) {}
  ~OnDevice() { cudaFree(data_); }
  OnDevice(const OnDevice&) = delete;
  OnDevice& operator=(const OnDevice&) = delete;

  operator T*() const { return data_; }

  std::vector<T> download() const {
    std::vector<T> values(size_);
    EXPECT_OK(cudaMemcpy(values.data(), data_, size_ * sizeof(T), cudaMemcpyDeviceToHost));
    return values;
  }

 private:
  T* data_ = nullptr;
  size_t size_;
};

// Every library's status of success is 0.
#define EXPECT_SUCCESS(call) expect_at((call) == 0, #call, __FILE__, __LINE__)
