#include "machine/system.h"

#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>

extern "C" const char __data_start[];  // constants come before it

namespace cudasim {
namespace {

constexpr std::size_t smallest_mapping = 256 << 10;
constexpr std::size_t huge_page = 2 << 20;

[[noreturn]] void give_up(std::size_t size) {
  std::fflush(nullptr);
  std::fprintf(stderr, "cudasim: cannot map %zu MiB: %s. Is `ulimit -v` set?\n", size >> 20,
               std::strerror(errno));
  std::_Exit(77);
}

nlink_t count_tasks() {
  struct stat folder{};
  return stat("/proc/self/task", &folder) == 0 ? folder.st_nlink : 0;
}

// An emulator has threads of its own, which are there before the program's.
nlink_t tasks_at_start;
__attribute__((constructor(101))) void note_tasks_at_start() { tasks_at_start = count_tasks(); }

}  // namespace

AddressRange reserve_addresses(std::size_t size) {
  void* memory = mmap(nullptr, size, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (memory == MAP_FAILED) give_up(size);
  madvise(memory, size, MADV_NOHUGEPAGE);
  return {address_of(memory), size};
}

void prefer_huge_pages(AddressRange range) {
  const Address begin = (range.begin + huge_page - 1) / huge_page * huge_page;
  const Address end = range.end() / huge_page * huge_page;
  if (begin < end) madvise(bytes_at(begin), end - begin, MADV_HUGEPAGE);
}

void discard_contents(AddressRange range) {
  madvise(bytes_at(range.begin), range.size, MADV_DONTNEED);
}

void* allocate_zeroed(std::size_t size) {
  if (size < smallest_mapping) return std::calloc(size + 1, 1);
  return bytes_at(reserve_addresses(size).begin);
}

void ZeroedDeleter::operator()(void* memory) const {
  if (size < smallest_mapping) {
    std::free(memory);
  } else {
    munmap(memory, size);
  }
}

bool is_mapped(Address address) {
  const Address page_size = sysconf(_SC_PAGESIZE);
  unsigned char resident;
  return mincore(bytes_at(address / page_size * page_size), 1, &resident) == 0;
}

bool is_read_only(Address address) { return address < address_of(__data_start); }

bool has_other_threads() { return count_tasks() > tasks_at_start; }

long setting(const char* name, std::pair<long, long> range, long usual) {
  const char* text = std::getenv(name);
  if (!text || !*text) return usual;
  char* end = nullptr;
  const long value = std::strtol(text, &end, 10);
  if (*end != '\0' || value < range.first || value > range.second) {
    std::fprintf(stderr, "cudasim: %s must be from %ld to %ld, not \"%s\"\n", name, range.first,
                 range.second, text);
    std::_Exit(2);
  }
  return value;
}

bool option_enabled(const char* name) {
  const char* value = std::getenv(name);
  return value && *value && std::strcmp(value, "0") != 0;
}

}  // namespace cudasim
