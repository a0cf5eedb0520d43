#include "runtime/host_accesses.h"

#include <semaphore.h>
#include <unistd.h>

#include <cstdio>
#include <cstring>

#include "checkers/bounds.h"
#include "runtime/device.h"
#include "runtime/managed.h"

namespace cudasim {
namespace {

bool needs_exclusive_use(const Region& region) {
  return region.space == MemorySpace::managed && !device_properties().concurrentManagedAccess;
}

void report_off_limits(const Region& region, Address address, std::size_t size, AccessKind kind,
                       Address site) {
  const Fault fault = !region.host_may_touch() ? Fault::device_pointer
                      : region.freed           ? Fault::use_after_free
                                               : Fault::out_of_bounds;
  machine().findings.report_on_host(fault, site, [&] {
    const auto offset = std::ptrdiff_t(address - region.begin);
    const std::string access = "host code " + describe_access(kind, size, region, offset);
    if (fault == Fault::out_of_bounds) return access + explain_overrun(region, offset);
    if (fault == Fault::use_after_free) return access + explain_use_after_free(region);
    return access + ", which only kernels can reach. " +
           (region.is_variable()
                ? "Use cudaMemcpyToSymbol or cudaMemcpyFromSymbol."
                : "Copy it with cudaMemcpy, or allocate it with cudaMallocManaged.");
  });
}

void check_exclusive_use(Region& region, const HostAccess& access) {
  const Task* kernel = kernel_that_holds(
      region, machine().host_function ? machine().host_function->before : machine().host);
  if (!kernel) return;
  machine().findings.report_on_host(Fault::race, access.site, [&] {
    return "host code " +
           describe_access(access.kind, access.size, region, std::ptrdiff_t(access.offset)) +
           " while " + kernel->what + ", launched at " + kernel->where.resolve().text() +
           ", may be running. This GPU has no concurrent managed access, so that crashes even if "
           "the kernel never uses "
           "it: call cudaDeviceSynchronize() first, or attach it to another stream with "
           "cudaStreamAttachMemAsync.";
  });
}

[[gnu::noinline]] void check_on_host(Address address, std::size_t size, AccessKind kind,
                                     Address site) {
  // The simulator shares templates with the program, and may be given its instrumented copies.
  Machine& machine = *watching_machine;
  if (size == 0 ||
      (Machine::Lock::is_held() && (!machine.host_function || machine.is_checking_host)))
    return;
  const Machine::Lock lock(machine);
  Region* region = machine.memory.find(address);
  // nvcc lets host code read a const variable.
  if (!region || (region->space == MemorySpace::symbol && is_read_only(address))) return;
  // What lies beside a registered array is the host's own.
  if (!machine.memory.in_arena(address) && region->host_may_touch())
    size = std::min(size, region->end() - address);

  // A host that polls a flag lets the kernels that were set aside go on.
  if (!is_plain(kind) && !machine.host_function) machine.poll(nullptr);
  machine.is_checking_host = true;
  if (!region->host_may_touch() || region->freed || !region->contains(address, size)) {
    report_off_limits(*region, address, size, kind, site);
  } else {
    if (const auto flag = machine.flags.find(address);
        !is_plain(kind) && flag != machine.flags.end())
      machine.host.join(flag->second.seen);
    const HostAccess access{*region, address - region->begin, size, kind, site};
    machine.tell(&Listener::on_host_access, access);
    if (needs_exclusive_use(*region)) check_exclusive_use(*region, access);
    if (!is_plain(kind) && !is_read(kind)) machine.flags[address].seen.join(machine.host);
  }
  machine.is_checking_host = false;
}

// A host function that sets a flag, or anything in ordinary memory, may be telling the host that it
// has run.
[[gnu::noinline]] void note_signal(Address address, AccessKind kind) {
  Machine& machine = *watching_machine;
  if (!Machine::Lock::is_held() || machine.is_checking_host) return;
  machine.host_function_has_signalled |= !is_plain(kind) || !machine.memory.find(address);
}

[[gnu::always_inline]] inline void on_host(const volatile void* pointer, std::size_t size,
                                           AccessKind kind) {
  const Machine* machine = watching_machine;
  const Address address = address_of(pointer);
  if (!machine) return;
  if (!is_read(kind) && machine->host_function) note_signal(address, kind);
  if (machine->memory.in_arena(address)) {
    const Region* region = machine->memory.slot_around(address);
    const bool is_fine = !region || (region->host_may_touch() && !region->freed &&
                                     region->contains(address, size) && !region->is_watched &&
                                     machine->tasks.is_idle() && !needs_exclusive_use(*region));
    if (is_fine) return;
  } else if (!machine->memory.may_be_adopted(address)) {
    return;
  }
  check_on_host(address, size, kind, address_of(__builtin_return_address(0)));
}

}  // namespace

bool report_if_cudas(const void* pointer) {
  if (!watching_machine || !watching_machine->memory.in_arena(address_of(pointer))) return false;
  const Machine::Lock lock(machine());
  machine().findings.report_on_host(Fault::device_pointer, address_of(pointer), [] {
    return "host code passes memory from CUDA to free or delete. Use cudaFree, or cudaFreeHost for "
           "pinned memory.";
  });
  return true;
}

#define HOOK(name, kind, size) \
  void __tsan_##name(void* address) { on_host(address, size, AccessKind::kind); }
#define HOOKS_OF_KIND(kind, size) \
  HOOK(kind##size, kind, size) HOOK(unaligned_##kind##size, kind, size)
#define HOOKS_OF_SIZE(size)  \
  HOOKS_OF_KIND(read, size)  \
  HOOKS_OF_KIND(write, size) \
  HOOKS_OF_KIND(volatile_read, size) HOOKS_OF_KIND(volatile_write, size)

#define UPDATE_HOOK(bits, name, builtin)                                             \
  std::uint##bits##_t __tsan_atomic##bits##_##name(std::uint##bits##_t* at,          \
                                                   std::uint##bits##_t value, int) { \
    on_host(at, sizeof value, AccessKind::atomic);                                   \
    return builtin(at, value, __ATOMIC_SEQ_CST);                                     \
  }
#define ATOMIC_HOOKS(bits, T)                                                          \
  T __tsan_atomic##bits##_load(T* at, int) {                                           \
    on_host(at, sizeof(T), AccessKind::atomic_read);                                   \
    return __atomic_load_n(at, __ATOMIC_SEQ_CST);                                      \
  }                                                                                    \
  void __tsan_atomic##bits##_store(T* at, T value, int) {                              \
    on_host(at, sizeof(T), AccessKind::atomic_write);                                  \
    __atomic_store_n(at, value, __ATOMIC_SEQ_CST);                                     \
  }                                                                                    \
  T __tsan_atomic##bits##_compare_exchange_val(T* at, T expected, T value, int, int) { \
    on_host(at, sizeof(T), AccessKind::atomic);                                        \
    return __sync_val_compare_and_swap(at, expected, value);                           \
  }                                                                                    \
  UPDATE_HOOK(bits, exchange, __atomic_exchange_n)                                     \
  UPDATE_HOOK(bits, fetch_add, __atomic_fetch_add)                                     \
  UPDATE_HOOK(bits, fetch_sub, __atomic_fetch_sub)                                     \
  UPDATE_HOOK(bits, fetch_and, __atomic_fetch_and)                                     \
  UPDATE_HOOK(bits, fetch_or, __atomic_fetch_or)                                       \
  UPDATE_HOOK(bits, fetch_xor, __atomic_fetch_xor)                                     \
  UPDATE_HOOK(bits, fetch_nand, __atomic_fetch_nand)

extern "C" {

HOOKS_OF_SIZE(1)
HOOKS_OF_SIZE(2)
HOOKS_OF_SIZE(4)
HOOKS_OF_SIZE(8)
HOOKS_OF_SIZE(16)
HOOK(vptr_read, read, sizeof(void*))
void __tsan_vptr_update(void* address, void*) {
  on_host(address, sizeof(void*), AccessKind::write);
}

ATOMIC_HOOKS(8, std::uint8_t)
ATOMIC_HOOKS(16, std::uint16_t)
ATOMIC_HOOKS(32, std::uint32_t)
ATOMIC_HOOKS(64, std::uint64_t)
void __tsan_atomic_thread_fence(int) { __atomic_thread_fence(__ATOMIC_SEQ_CST); }
void __tsan_atomic_signal_fence(int) {
}  // being called is all that it takes to hold back the compiler

// See cudasim/libc_redirects.h.
void* cudasim_memmove(void* to, const void* from, std::size_t size) {
  on_host(from, size, AccessKind::read);
  on_host(to, size, AccessKind::write);
  return std::memmove(to, from, size);
}

void* cudasim_memset(void* to, int byte, std::size_t size) {
  on_host(to, size, AccessKind::write);
  return std::memset(to, byte, size);
}

int cudasim_memcmp(const void* a, const void* b, std::size_t size) {
  on_host(a, size, AccessKind::read);
  on_host(b, size, AccessKind::read);
  return std::memcmp(a, b, size);
}

std::size_t cudasim_strlen(const char* text) {
  on_host(text, 1, AccessKind::read);
  return std::strlen(text);
}

char* cudasim_strcpy(char* to, const char* from) {
  return static_cast<char*>(cudasim_memmove(to, from, std::strlen(from) + 1));
}

int cudasim_puts(const char* text) {
  on_host(text, 1, AccessKind::read);
  return std::puts(text);
}

// A host function may tell the host that it has run through a semaphore or a pipe.
int cudasim_sem_post(sem_t* semaphore) {
  on_host(semaphore, 1, AccessKind::atomic);
  return sem_post(semaphore);
}

ssize_t cudasim_write(int file, const void* from, std::size_t size) {
  if (size > 0) on_host(from, size, AccessKind::read);
  on_host(&file, sizeof file, AccessKind::atomic);
  return write(file, from, size);
}

std::size_t cudasim_fread(void* to, std::size_t size, std::size_t count, FILE* file) {
  on_host(to, size * count, AccessKind::write);
  return std::fread(to, size, count, file);
}

std::size_t cudasim_fwrite(const void* from, std::size_t size, std::size_t count, FILE* file) {
  on_host(from, size * count, AccessKind::read);
  return std::fwrite(from, size, count, file);
}

// Clang 15 and later call these in place of the library's.
void* __tsan_memcpy(void*, const void*, std::size_t) __attribute__((alias("cudasim_memmove")));
void* __tsan_memmove(void*, const void*, std::size_t) __attribute__((alias("cudasim_memmove")));
void* __tsan_memset(void*, int, std::size_t) __attribute__((alias("cudasim_memset")));

}  // extern "C"

#undef ATOMIC_HOOKS
#undef UPDATE_HOOK
#undef HOOKS_OF_SIZE
#undef HOOKS_OF_KIND
#undef HOOK

}  // namespace cudasim
