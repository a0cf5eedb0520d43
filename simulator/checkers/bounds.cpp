#include "checkers/bounds.h"

#include <regex.h>
#include <fstream>

namespace cudasim {
namespace {

constexpr Address null_page_size = 1 << 20;

// An index that lands this far before its array has most likely overflowed an int.
constexpr std::ptrdiff_t overflowed_offset = -(std::ptrdiff_t{1} << 30);
constexpr const char* overflow_advice =
    "The index has most likely overflowed an int: work it out in size_t, as in size_t(row) * "
    "columns.";

std::string count_of(std::size_t bytes) {
  return std::to_string(bytes) + (bytes == 1 ? " byte" : " bytes");
}

std::string verb_and_size(AccessKind kind, std::size_t size) {
  return (kind == AccessKind::atomic ? "updates "
          : is_read(kind)            ? "reads "
                                     : "writes ") +
         count_of(size);
}

// How far the address is from the nearest of the kernel's own parameters that could be a pointer.
std::optional<std::ptrdiff_t> offset_from_parameter(const Launch& launch, Address address) {
  std::optional<std::ptrdiff_t> nearest;
  const ptx::Function& kernel = launch.kernel.function.source;
  for (std::size_t i = 0; i < kernel.parameters.size(); ++i) {
    if (kernel.parameters[i].size != sizeof(Address) || kernel.parameters[i].is_array) continue;
    Address pointer;
    std::memcpy(&pointer, &launch.parameters[launch.kernel.function.body().parameters[i].begin / 4],
                sizeof pointer);
    const auto offset = std::ptrdiff_t(address - pointer);
    if (!nearest || std::abs(offset / 2) < std::abs(*nearest / 2)) nearest = offset;
  }
  return nearest;
}

std::string advice_on_host_pointer(const Launch& launch, Address address) {
  constexpr std::ptrdiff_t largest_host_array = 1 << 30;
  const std::optional<std::ptrdiff_t> offset = offset_from_parameter(launch, address);
  if (!offset || *offset < 0 || *offset > largest_host_array) {
    return "The pointer was inside a struct, a lambda or an array: copying that does not copy what "
           "it "
           "points to. Allocate the inner array with cudaMalloc too, and store that pointer.";
  }
  const std::string signature = demangled(launch.kernel.function.source.name);
  if (signature.find("&,") != signature.npos || signature.find("&)") != signature.npos) {
    return "The kernel takes a parameter by reference, which is the address of the host's "
           "variable. Pass "
           "it by value, or pass a pointer to memory from cudaMalloc.";
  }
  return "Pass the kernel a copy made with cudaMalloc and cudaMemcpy, or allocate with "
         "cudaMallocManaged.";
}

std::pair<Fault, std::string> explain_wild_access(Machine& machine, const StrayAccess& access) {
  const Address address = access.address;
  const Launch& launch = access.warp.block.grid.launch;
  if (access.request.space == Space::shared || is_in_window(address, shared_window)) {
    return {Fault::out_of_bounds,
            " far outside its shared memory. The index is much too large or negative, or it names "
            "a block "
            "that the cluster does not have."};
  }
  if (address < null_page_size) {
    return {Fault::out_of_bounds,
            " through a null pointer. Allocate it with cudaMalloc, and check what that returns."};
  }
  const bool is_symbol = !machine.memory.in_arena(address) && machine.memory.find(address);
  if (is_symbol) {
    return {Fault::host_pointer,
            " at the host's address for a __device__ variable, which a GPU cannot use. Name the "
            "variable in "
            "the kernel itself, or pass what cudaGetSymbolAddress gives."};
  }
  if (!machine.memory.in_arena(address) && is_mapped(address)) {
    return {Fault::host_pointer, " of host memory, which a GPU cannot reach. " +
                                     advice_on_host_pointer(launch, address)};
  }
  const std::ptrdiff_t offset = offset_from_parameter(launch, address).value_or(0);
  if (offset < overflowed_offset && offset >= 32 * overflowed_offset) {
    return {Fault::out_of_bounds, std::string(" far before its array. ") + overflow_advice};
  }
  return {Fault::out_of_bounds,
          " far from any allocation. The index is much too large, or the pointer was never set. An "
          "unsigned "
          "index that goes below 0, as threadIdx.x - 1 does, becomes huge."};
}

std::pair<Fault, std::string> explain(Machine& machine, const StrayAccess& access) {
  const Request& request = access.request;
  const Region* region = access.nearby;
  const std::string what = region
                               ? describe_access(request.kind, request.size, *region, access.offset)
                               : verb_and_size(request.kind, request.size);
  switch (access.cause) {
    case StrayAccess::outside_frame:
      return {Fault::out_of_bounds,
              what +
                  " outside its own local variables. Check the index into a local array, "
                  "and do not pass a local variable's address to another thread."};
    case StrayAccess::misaligned:
      return {Fault::misaligned, what + " at an address " +
                                     count_of(access.address % request.alignment) +
                                     " past a multiple of " + std::to_string(request.alignment) +
                                     ". A GPU needs each value aligned to its size: cast a pointer "
                                     "to a wider type only at such a "
                                     "multiple, and handle the elements before it one by one."};
    case StrayAccess::freed:
      return {Fault::use_after_free, what + explain_use_after_free(*region)};
    case StrayAccess::other_device:
      return {Fault::device_pointer,
              what + ", which is on device " + std::to_string(region->device) + ", from device " +
                  std::to_string(access.warp.block.grid.device()) +
                  ". Call cudaSetDevice before the launch, copy the data with cudaMemcpyPeer, or "
                  "allow the access with " +
                  (region->pooled ? "cudaMemPoolSetAccess." : "cudaDeviceEnablePeerAccess.")};
    case StrayAccess::read_only:
      return {Fault::out_of_bounds, what +
                                        ", which kernels can only read. Set it with "
                                        "cudaMemcpyToSymbol, or make it __device__."};
    case StrayAccess::outside:
      break;
  }
  if (region) return {Fault::out_of_bounds, what + explain_overrun(*region, access.offset)};
  const auto [fault, rest] = explain_wild_access(machine, access);
  return {fault, what + rest};
}

// The check cannot tell `&row[i]`, which touches nothing, from `row[i]`. And `tile[0][i]` is a
// known way to walk a whole tile. Both work on a GPU, so a line with either is given the benefit of
// doubt.
bool may_stray_on_purpose(const SourceLine& where, bool indexes_rows) {
  std::ifstream file(where.file);
  std::string line;
  for (int number = 0; number < where.line; ++number) {
    if (!std::getline(file, line)) return true;
  }
  const auto holds = [&](const char* pattern) {
    regex_t compiled;
    if (regcomp(&compiled, pattern, REG_EXTENDED | REG_NOSUB) != 0) return false;
    const bool found = regexec(&compiled, line.c_str(), 0, nullptr, 0) == 0;
    regfree(&compiled);
    return found;
  };
  return holds(R"((^|[^&])&\(*[[:alnum:]_.>-]+\[|\[0]\[)") || (indexes_rows && !holds(R"(]\[)"));
}

}  // namespace

std::string describe_access(AccessKind kind, std::size_t size, const Region& region,
                            std::ptrdiff_t offset) {
  return verb_and_size(kind, size) + " at byte " + std::to_string(offset) + " of " +
         describe(region);
}

std::string explain_overrun(const Region& region, std::ptrdiff_t offset) {
  if (offset < overflowed_offset) return std::string(", far before its start. ") + overflow_advice;
  if (offset < 0) return ", before its start. The index is negative.";
  if (region.is_variable()) return ", past its end. Check the index against the array's size.";
  if (region.space == MemorySpace::shared) {
    return ", past its end. Its size is the launch's third argument, in bytes: <<<blocks, threads, "
           "count * sizeof(T)>>>.";
  }
  return ", past its end. Guard the index, as in `if (i < n)`, and check that the size was given "
         "in bytes: n * sizeof(T).";
}

std::string explain_use_after_free(const Region& region) {
  if (!region.owner) return ", which has been freed. Free it only after its last use.";
  return " in block " + std::to_string(region.owner->rank) +
         " of the cluster, which has exited. Sync the cluster after the last such access, before "
         "any block returns.";
}

void BoundsChecker::on_stray_access(const StrayAccess& access) {
  // A small overrun is made again and again, so its words are not worked out each time.
  const bool is_overrun = access.nearby && access.cause == StrayAccess::outside;
  if (is_overrun && machine_.findings.count_repeat({Fault::out_of_bounds, access.warp.site()}))
    return;
  const auto [fault, text] = explain(machine_, access);
  access.warp.report(fault, access.request.issuer < 0 ? access.lane : access.request.issuer,
                     [&text = text] { return text; });
}

void BoundsChecker::on_bad_index(const BadIndex& index) {
  const FindingKey key{Fault::out_of_bounds, index.warp.site()};
  if (machine_.findings.count_repeat(key)) return;
  Finding finding{
      key, index.warp.location(),
      index.warp.describe(index.lane) + " uses the index " + std::to_string(index.index) +
          " in an array of type " + index.array_type +
          ". Each index must be at least 0, and less than the size in its own pair of brackets."};
  finding.parties = {index.warp.party(index.lane, index.warp.site())};
  finding.is_excused = [where = finding.where,
                        indexes_rows = index.array_type.find("][") != std::string::npos] {
    return may_stray_on_purpose(where.resolve(), indexes_rows);
  };
  finding.is_last_resort = true;
  machine_.findings.note(std::move(finding));
}

}  // namespace cudasim
