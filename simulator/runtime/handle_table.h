// The objects behind one type of CUDA's opaque handles.
#pragma once

#include <unordered_map>
#include <utility>

#include "cudasim/error_codes.h"
#include "machine/system.h"

namespace cudasim {

// A handle is a number that is never reused, so one that was destroyed is always recognised.
template <class Handle, class Object>
class HandleTable {
 public:
  cudaError_t create(Handle* handle, Object object) {
    if (!handle) return cudaErrorInvalidValue;
    *handle = reinterpret_cast<Handle>(next_++);
    objects_.emplace(*handle, std::move(object));
    return cudaSuccess;
  }
  cudaError_t destroy(Handle handle) {
    return objects_.erase(handle) ? cudaSuccess : cudaErrorInvalidResourceHandle;
  }
  Object* find(Handle handle) {
    const auto entry = objects_.find(handle);
    return entry == objects_.end() ? nullptr : &entry->second;
  }
  void destroy_all_of(int device) {
    for (auto entry = objects_.begin(); entry != objects_.end();) {
      entry = entry->second.device == device ? objects_.erase(entry) : std::next(entry);
    }
  }

  auto begin() { return objects_.begin(); }
  auto end() { return objects_.end(); }

 private:
  std::unordered_map<Handle, Object> objects_;
  Address next_ = 0x100;
};

}  // namespace cudasim
