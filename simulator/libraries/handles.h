// The objects behind one type of a library's handles.
#pragma once

#include <map>
#include <memory>

#include "runtime/api_call.h"

namespace cudasim {

// A handle is a number that is never reused, so one that was destroyed is always recognised. Work
// in a stream or a graph may keep its object for longer.
template <class Object>
class LibraryHandles {
 public:
  template <class Handle>
  static bool create(Handle* handle, Object object = {}) {
    if (!handle) return false;
    const Machine::Lock lock(machine());
    auto& self = machine().part<LibraryHandles>();
    self.live_[++self.last_] = std::make_shared<Object>(std::move(object));
    *handle = Handle(self.last_);
    return true;
  }

  template <class Handle>
  static std::shared_ptr<Object> find(Handle handle) {
    const Machine::Lock lock(machine());
    const auto& live = machine().part<LibraryHandles>().live_;
    const auto found = live.find(Address(handle));
    return found == live.end() ? nullptr : found->second;
  }

  template <class Handle>
  static bool destroy(Handle handle) {
    const Machine::Lock lock(machine());
    return machine().part<LibraryHandles>().live_.erase(Address(handle)) != 0;
  }

  template <class Handle, class Value>
  static bool set(Handle handle, Value Object::* setting, Value value) {
    const auto object = find(handle);
    if (object) (*object).*setting = value;
    return object != nullptr;
  }

 private:
  std::map<Address, std::shared_ptr<Object>> live_;
  Address last_ = 0;
};

}  // namespace cudasim
