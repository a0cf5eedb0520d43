// What a piece of work did, as cudasim::observe tells it. It is plain data.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace cudasim {

// Bytes, summed over all threads. An atomic update counts as a write.
struct Traffic {
  std::uint64_t read = 0, written = 0;

  void operator+=(const Traffic& more) {
    read += more.read;
    written += more.written;
  }
};

struct Executed {
  std::uint64_t warps = 0, threads = 0;  // how often each executed it
  Traffic global, shared, constant;      // global memory includes managed, pinned and texture
  std::uint64_t multiply_adds = 0;       // of floats, or by Tensor Cores
  std::uint64_t hidden_bytes = 0;        // of global.read: those in flight during multiply-adds
  std::uint64_t multipliers_bytes = 0;   // of global.read: by a warp that has already multiplied

  // A block's barriers, by warps; and those with no multiply-add by the warp since its last.
  std::uint64_t barriers = 0, idle_barriers = 0;

  // global.read again, by the first and the last byte of each allocation.
  std::map<std::pair<const void*, const void*>, std::uint64_t> read_by_allocation;

  void operator+=(const Executed& more) {
    warps += more.warps;
    threads += more.threads;
    global += more.global;
    shared += more.shared;
    constant += more.constant;
    multiply_adds += more.multiply_adds;
    hidden_bytes += more.hidden_bytes;
    multipliers_bytes += more.multipliers_bytes;
    barriers += more.barriers;
    idle_barriers += more.idle_barriers;
    for (const auto& [span, bytes] : more.read_by_allocation) read_by_allocation[span] += bytes;
  }
};

struct Activity {
  struct Instruction {
    std::string opcode;  // in PTX: "ld.global.f32". A call ends in its function: "call.uni.vprintf"
    std::string line;    // "FILE:LINE", if it accesses memory, multiplies or is a barrier
    Executed executed;

    bool is(std::string_view pattern) const { return matches(opcode, pattern); }

    // From the allocation in global memory that holds this address.
    std::uint64_t bytes_read_from(const void* inside) const {
      std::uint64_t total = 0;
      for (const auto& [span, bytes] : executed.read_by_allocation)
        total += span.first <= inside && inside <= span.second ? bytes : 0;
      return total;
    }
  };

  struct Launch {
    std::string kernel;
    bool is_from_library = false;  // the kernel is defined in a header such as Thrust's
    bool is_child = false, is_tail = false, is_captured = false;
    std::uint64_t blocks = 0;
    std::uint64_t busy_blocks = 0, busy_threads = 0;  // that accessed memory other than their own
    std::uint64_t accesses = 0, most_by_one_thread = 0;
    std::uint64_t most_multiply_adds_by_one_block = 0;
    std::uint64_t shared_words = 0, unwritten_shared_words = 0;  // of 4 bytes, in all its blocks
    bool uses_flags = false;  // atomic or volatile accesses to global memory
    Traffic global{};
  };

  // One that a kernel, a copy or a library touched; or a __device__ or __constant__ variable.
  struct Allocation {
    enum Kind { device, pool, managed, pinned, constant };

    const char* begin;
    std::size_t size;
    Kind kind;
    Traffic by_kernels{};
    bool is_read_on_device = false;  // by a kernel, a library or a copy to device memory
    bool is_filled_by_host = false;  // or may be, as managed and pinned memory may
  };

  // Bytes that crossed between host and device: a copy's; or all of a managed or pinned allocation,
  // as a kernel first found it, and as a kernel that wrote to it left it.
  struct Handover {
    bool is_to_device;
    std::string bytes;
  };

  // A name, and a number that goes with it.
  struct Use {
    std::string name;
    std::uint64_t amount;
  };

  std::vector<Instruction> instructions;
  std::vector<Launch> launches;
  std::vector<Allocation> allocations;
  std::vector<Use> library_calls;    // "cufftExecR2C", and the bytes that it read
  std::vector<Use> library_headers;  // a path, and the most threads to run one instruction from it
  std::uint64_t copies = 0;          // by cudaMemcpy and its relatives

  std::vector<Handover> handovers;  // in order, up to 64 MiB
  bool has_all_handovers = true;

  // Those allocated, less those freed: through CUDA, and with the host's malloc or new.
  std::int64_t bytes_kept = 0, host_bytes_kept = 0;
  const void* last_kept = nullptr;  // a new CUDA allocation that has not been freed

  // The instructions of this name that have all these modifiers: "mma", "mul.f32", "cp.async.bulk",
  // "call.vprintf". The empty pattern gives them all.
  Executed executed(std::string_view pattern = "") const {
    Executed total;
    for (const Instruction& instruction : instructions) {
      if (instruction.is(pattern)) total += instruction.executed;
    }
    return total;
  }

  // In any one launch: most(&Launch::busy_blocks).
  std::uint64_t most(std::uint64_t Launch::* count) const {
    std::uint64_t found = 0;
    for (const Launch& launch : launches) found = launch.*count > found ? launch.*count : found;
    return found;
  }

  Traffic traffic_in(Allocation::Kind kind) const {
    Traffic total;
    for (const Allocation& allocation : allocations) {
      if (allocation.kind == kind) total += allocation.by_kernels;
    }
    return total;
  }

  // These two sum over the names that contain the text.
  std::uint64_t bytes_read_by_library(std::string_view call = "") const {
    return sum(library_calls, call);
  }
  std::uint64_t threads_in_header(std::string_view path) const {
    return sum(library_headers, path);
  }

 private:
  static bool matches(const std::string& opcode, std::string_view pattern) {
    const std::string parts = '.' + opcode + '.';
    for (std::size_t start = 0; start < pattern.size();) {
      const std::string_view part = pattern.substr(start, pattern.find('.', start) - start);
      const std::size_t found = parts.find('.' + std::string(part) + '.');
      if (start == 0 ? found != 0 : found == parts.npos) return false;
      start += part.size() + 1;
    }
    return true;
  }

  static std::uint64_t sum(const std::vector<Use>& uses, std::string_view text) {
    std::uint64_t total = 0;
    for (const Use& use : uses) total += use.name.find(text) != use.name.npos ? use.amount : 0;
    return total;
  }
};

}  // namespace cudasim
