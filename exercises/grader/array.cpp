#include "array.hpp"

#include <algorithm>
#include <cstring>

#include "backend.hpp"
#include "common/errors.cuh"

namespace grader {
namespace {

// A guard zone would hide an overrun from the simulator, which can name its line.
size_t guard_bytes(Memory memory) { return on_simulator() && memory != Memory::host ? 0 : 16384; }

void* allocate(Memory memory, size_t bytes) {
  void* allocation = nullptr;
  bytes = std::max<size_t>(bytes, 1);
  if (memory == Memory::host) allocation = operator new(bytes);
  if (memory == Memory::device) check_own_call(cudaMalloc(&allocation, bytes));
  if (memory == Memory::pinned) check_own_call(cudaMallocHost(&allocation, bytes));
  if (memory == Memory::managed) check_own_call(cudaMallocManaged(&allocation, bytes));
  return allocation;
}

}  // namespace

void check_own_call(cudaError_t error) {
  if (error == cudaSuccess) return;
  if (const char* reason = ladder::why_cuda_cannot_run(error)) throw ladder::CannotRun(reason);
  throw Failure{
      format("One of the grader's own CUDA calls failed with %s.", cudaGetErrorName(error)),
      "solve() frees memory that is not its own, or resets the device."};
}

Array::Array(const ArraySpec& spec, std::uint8_t poison)
    : spec_(spec),
      front_guard_(guard_bytes(spec.place.memory) + spec.place.offset * spec.element_size),
      before_(offset_of(spec.count) + guard_bytes(spec.place.memory), poison) {
  if (spec.expected) expected_ = *spec.expected;
  if (spec.contents) {
    std::memcpy(before_.data() + front_guard_, spec.contents, spec.count * spec.element_size);
  }
  allocation_ = static_cast<std::uint8_t*>(allocate(spec.place.memory, before_.size()));
  check_own_call(cudaMemcpy(allocation_, before_.data(), before_.size(), cudaMemcpyDefault));
  if (spec.place.memory != Memory::host) backend::name_allocation(allocation_, spec.name);
}

Array::~Array() {
  if (spec_.place.memory == Memory::host) {
    operator delete(allocation_);
  } else if (spec_.place.memory == Memory::pinned) {
    cudaFreeHost(allocation_);
  } else {
    cudaFree(allocation_);
  }
}

void Array::download() {
  after_.resize(before_.size());
  check_own_call(cudaMemcpy(after_.data(), allocation_, after_.size(), cudaMemcpyDefault));
}

Observed Array::observed() const {
  Observed observed{spec_.name,        {}, {}, !spec_.contents, spec_.place.memory == Memory::host,
                    spec_.element_size};
  for (size_t i = 0; i < spec_.count; ++i) {
    observed.values.push_back(spec_.read(&after_[offset_of(i)]));
    observed.changed.push_back(has_changed(i));
  }
  return observed;
}

Contents Array::contents_of(const Bytes& bytes) const {
  const auto* first = reinterpret_cast<const char*>(bytes.data()) + front_guard_;
  return {{first, spec_.count * spec_.element_size}, spec_.element_size, is_on_host()};
}

bool Array::has_changed(size_t index) const {
  const size_t offset = offset_of(index);
  return std::memcmp(&before_[offset], &after_[offset], spec_.element_size) != 0;
}

std::optional<size_t> Array::first_change() const {
  if (before_ == after_) return std::nullopt;
  for (size_t i = 0; i < spec_.count; ++i) {
    if (has_changed(i)) return i;
  }
  return std::nullopt;
}

std::optional<std::ptrdiff_t> Array::stray_write() const {
  for (size_t byte = offset_of(spec_.count); byte < before_.size(); ++byte) {
    if (before_[byte] != after_[byte]) return (byte - front_guard_) / spec_.element_size;
  }
  for (size_t back = 0; back < front_guard_; ++back) {
    const size_t byte = front_guard_ - 1 - back;
    if (before_[byte] != after_[byte]) return -1 - std::ptrdiff_t(back / spec_.element_size);
  }
  return std::nullopt;
}

}  // namespace grader
