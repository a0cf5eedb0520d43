// What the machine needs from the operating system.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <utility>

namespace cudasim {

using Address = std::uintptr_t;

struct AddressRange {
  Address begin = 0;
  std::size_t size = 0;

  Address end() const { return begin + size; }
  bool contains(Address address) const { return address - begin < size; }
  bool contains(Address address, std::size_t bytes) const {
    return contains(address) && bytes <= end() - address;
  }
};

inline std::size_t round_up(std::size_t size, std::size_t multiple) {
  return (size + multiple - 1) / multiple * multiple;
}

inline Address address_of(const volatile void* pointer) {
  return reinterpret_cast<Address>(pointer);
}
inline char* bytes_at(Address address) { return reinterpret_cast<char*>(address); }

// Address space that costs memory only where it is touched.
AddressRange reserve_addresses(std::size_t size);
void prefer_huge_pages(AddressRange range);
void discard_contents(AddressRange range);

struct ZeroedDeleter {
  std::size_t size;
  void operator()(void* memory) const;
};
template <class T>
using ZeroedArray = std::unique_ptr<T[], ZeroedDeleter>;

void* allocate_zeroed(std::size_t size);

// Large arrays cost memory only where they are touched.
template <class T>
ZeroedArray<T> make_zeroed(std::size_t count) {
  return {static_cast<T*>(allocate_zeroed(count * sizeof(T))), ZeroedDeleter{count * sizeof(T)}};
}

bool is_mapped(Address address);
bool is_read_only(Address address);  // asked only of the executable's own variables
bool has_other_threads();

// A whole number from the environment. One outside its range ends the program with status 2.
long setting(const char* name, std::pair<long, long> range, long usual);

// Whether an environment variable is set to something other than 0.
bool option_enabled(const char* name);

}  // namespace cudasim
