// What every function of the runtime API does around its own work.
#pragma once

#include "runtime/device.h"
#include "runtime/errors.h"

namespace cudasim {

// For a call that works even after a kernel has failed.
template <class Work>
cudaError_t api_query(Work work) {
  const Machine::Lock lock(machine());
  return record_error(work());
}

template <class Work>
cudaError_t api_call(Work work) {
  return api_query([&]() -> cudaError_t {
    if (machine().host_function) return cudaErrorNotPermitted;
    const Device& device = machine().device(current_device_number());
    return device.kernel_error_seen ? device.kernel_error : work();
  });
}

// Hands a result back through the caller's pointer.
template <class T, class Value>
cudaError_t give(T* result, const Value& value) {
  if (!result) return cudaErrorInvalidValue;
  *result = static_cast<T>(value);
  return cudaSuccess;
}

}  // namespace cudasim
