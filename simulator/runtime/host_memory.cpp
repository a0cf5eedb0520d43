#include "runtime/host_memory.h"

#include <pthread.h>

#include <map>
#include <mutex>

#include "runtime/device.h"
#include "runtime/host_accesses.h"

extern "C" {
void* __libc_malloc(size_t);
void* __libc_calloc(size_t, size_t);
void* __libc_realloc(void*, size_t);
void __libc_free(void*);
}

namespace cudasim {
namespace {

// A freed block is kept for a while, so that nothing else gets its address.
constexpr std::size_t most_kept_blocks = 256, most_kept_bytes = 64 << 20;

thread_local Room noted_room;

template <class T>
struct UntrackedAllocator {
  using value_type = T;
  UntrackedAllocator() = default;
  template <class Other>
  UntrackedAllocator(const UntrackedAllocator<Other>&) {}  // NOLINT(google-explicit-constructor)
  T* allocate(std::size_t count) { return static_cast<T*>(__libc_malloc(count * sizeof(T))); }
  void deallocate(T* memory, std::size_t) { __libc_free(memory); }
};

// This is the process's and not the machine's: the C library calls malloc before anything else
// runs.
class Heap {
 public:
  struct Block : AddressRange {
    bool is_freed;
  };

  static Heap& instance() {
    static Heap& heap = *new (__libc_malloc(sizeof(Heap))) Heap;
    return heap;
  }

  void* track(void* memory, std::size_t size) {
    if (!memory || Machine::Lock::is_held()) return memory;  // the simulator's own
    const std::lock_guard lock(mutex);
    blocks_[address_of(memory)] = {{address_of(memory), size}, false};
    return memory;
  }

  void forget(void* memory) {
    const std::lock_guard lock(mutex);
    blocks_.erase(address_of(memory));
  }

  void free(void* memory) {
    const std::lock_guard lock(mutex);
    const auto found = blocks_.find(address_of(memory));
    if (found == blocks_.end() || found->second.is_freed || found->second.size > most_kept_bytes) {
      if (found != blocks_.end() && !found->second.is_freed) blocks_.erase(found);
      return __libc_free(memory);
    }
    found->second.is_freed = true;
    kept_bytes_ += found->second.size;
    kept_[next_kept_++ % most_kept_blocks] = memory;
    while (next_kept_ - first_kept_ == most_kept_blocks || kept_bytes_ > most_kept_bytes) {
      void* oldest = kept_[first_kept_++ % most_kept_blocks];
      if (const auto node = blocks_.extract(address_of(oldest))) kept_bytes_ -= node.mapped().size;
      __libc_free(oldest);
    }
  }

  std::optional<Block> block_at(Address address) {
    const std::lock_guard lock(mutex);
    const auto after = blocks_.upper_bound(address);
    if (after == blocks_.begin() || address > std::prev(after)->second.end()) return std::nullopt;
    return std::prev(after)->second;
  }

  std::size_t bytes_in_use() {
    const std::lock_guard lock(mutex);
    std::size_t bytes = 0;
    for (const auto& [address, block] : blocks_) bytes += block.is_freed ? 0 : block.size;
    return bytes;
  }

  std::mutex mutex;

 private:
  std::map<Address, Block, std::less<>, UntrackedAllocator<std::pair<const Address, Block>>>
      blocks_;
  void* kept_[most_kept_blocks];
  std::size_t first_kept_ = 0, next_kept_ = 0, kept_bytes_ = 0;
};

// A child process must not inherit the lock from a thread that it does not have.
[[maybe_unused]] const int fork_handlers =
    pthread_atfork([] { Heap::instance().mutex.lock(); }, [] { Heap::instance().mutex.unlock(); },
                   [] { Heap::instance().mutex.unlock(); });

}  // namespace

std::size_t host_bytes_in_use() { return Heap::instance().bytes_in_use(); }

Room take_noted_room() { return std::exchange(noted_room, {}); }

bool report_if_bad(AddressRange bytes, std::size_t room, const char* role) {
  const std::optional<Heap::Block> block = Heap::instance().block_at(bytes.begin);
  if (block) room = block->end() - bytes.begin;
  // The system is asked only about a large copy, since asking is a system call.
  constexpr std::size_t page = 4096;
  const auto is_there = [&](Address address) {
    return block || bytes.size < page || is_mapped(address);
  };
  const bool is_freed = block ? block->is_freed : !is_there(bytes.begin);
  if (!is_freed && bytes.size <= room && is_there(bytes.end() - 1)) return false;

  const std::string start = "this copy of " + std::to_string(bytes.size) + " bytes has as its " +
                            role + " host memory that ";
  machine().findings.note(
      {{is_freed ? Fault::use_after_free : Fault::out_of_bounds, bytes.begin},
       Location::of_host_call(),
       is_freed
           ? start + "has been freed. Keep the array or vector alive, at its size, until the copy."
           : start +
                 (room < bytes.size ? "has room for only " + std::to_string(room) : "is smaller") +
                 ". Make the host's array as large as the copy, and give both sizes in bytes: n * "
                 "sizeof(T)."});
  machine().findings.report();
  return true;
}

}  // namespace cudasim

using cudasim::Heap;

extern "C" {

void cudasim_note_room(size_t at_destination, size_t at_source) {
  cudasim::noted_room = {at_destination, at_source};
}

// These take the place of the C library's, for the whole process.
void* malloc(size_t size) noexcept { return Heap::instance().track(__libc_malloc(size), size); }

void* calloc(size_t count, size_t size) noexcept {
  return Heap::instance().track(__libc_calloc(count, size), count * size);
}

void* realloc(void* memory, size_t size) noexcept {
  Heap::instance().forget(memory);
  return Heap::instance().track(__libc_realloc(memory, size), size);
}

void free(void* memory) noexcept {
  if (memory && !cudasim::report_if_cudas(memory)) Heap::instance().free(memory);
}

}  // extern "C"
