// Lets a family of instructions, a checker or the runtime keep state of its own in a warp, a block,
// a region or the machine, which need not know the type.
#pragma once

#include <atomic>
#include <memory>
#include <utility>
#include <vector>

namespace cudasim {

class Parts {
 public:
  // The arguments are for making it, on first use.
  template <class T, class... Arguments>
  T& part(Arguments&&... arguments) {
    if (T* existing = part_if_made<T>()) return *existing;
    auto made = std::make_shared<T>(std::forward<Arguments>(arguments)...);
    if (number_of<T>() >= parts_.size()) parts_.resize(number_of<T>() + 1);
    parts_[number_of<T>()] = made;
    return *made;
  }

  template <class T>
  T* part_if_made() const {
    const std::size_t number = number_of<T>();
    return number < parts_.size() ? static_cast<T*>(parts_[number].get()) : nullptr;
  }

  void forget_parts() { parts_.clear(); }

 private:
  template <class T>
  static std::size_t number_of() {
    static const std::size_t number = types_seen++;
    return number;
  }

  static inline std::atomic<std::size_t> types_seen{0};
  std::vector<std::shared_ptr<void>> parts_;
};

}  // namespace cudasim
