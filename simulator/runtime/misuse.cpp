#include "runtime/misuse.h"

#include <algorithm>
#include <filesystem>
#include <optional>
#include <set>
#include <vector>

#include "runtime/device.h"

namespace cudasim {
namespace {

struct Misuse {
  Fault fault;
  std::string reason;
};

struct UncheckedFailure {
  Location where;
  cudaError_t error;
  std::optional<Misuse> misuse;
};

struct FailedCalls {
  std::optional<Misuse> latest_misuse;
  std::vector<UncheckedFailure> unchecked;
  std::set<std::vector<Address>> places;  // of those
  bool frees_are_excused = false;
};

// The compiler has listed the calls whose result is dropped.
bool drops_its_result(const SourceLine& call) {
  for (const auto& [key, image] : machine().program.images()) {
    for (const auto& [file, line] : image.module.unchecked_calls) {
      std::error_code gone;
      const auto source = image.module.files.find(file);
      if (int(line) == call.line && source != image.module.files.end() &&
          (source->second.path == call.file ||
           std::filesystem::equivalent(source->second.path, call.file, gone))) {
        return true;
      }
    }
  }
  return false;
}

}  // namespace

cudaError_t misuse(Fault fault, std::string reason) {
  machine().part<FailedCalls>().latest_misuse = {fault, std::move(reason)};
  return cudaErrorInvalidValue;
}

cudaError_t misused_free(const void* pointer) {
  if (machine().part<FailedCalls>().frees_are_excused) return cudaErrorInvalidValue;
  const Region* region = machine().memory.find(address_of(pointer));
  if (!region || region->space == MemorySpace::symbol) {
    return misuse(Fault::host_pointer,
                  "it frees memory that CUDA did not allocate. Use free or delete for that.");
  }
  const std::string start = "it frees " + describe(*region);
  if (region->freed) {
    return misuse(Fault::use_after_free, start + " a second time. Free each allocation once.");
  }
  if (region->begin != address_of(pointer)) {
    return misuse(Fault::out_of_bounds, start + " by a pointer that is not its start.");
  }
  return misuse(region->space == MemorySpace::pinned ? Fault::host_pointer : Fault::device_pointer,
                start + " in the wrong way. cudaFree goes with cudaMalloc and cudaMallocManaged, " +
                    "and cudaFreeHost with cudaMallocHost.");
}

void excuse_later_frees() { machine().part<FailedCalls>().frees_are_excused = true; }

void note_failed_call(cudaError_t error) {
  FailedCalls& calls = machine().part<FailedCalls>();
  const std::optional<Misuse> cause = std::exchange(calls.latest_misuse, std::nullopt);
  const bool repeats_kernel_error = error == machine().device(current_device_number()).kernel_error;
  const bool may_be_late_free = calls.frees_are_excused && error == cudaErrorInvalidValue && !cause;
  if (repeats_kernel_error || may_be_late_free) return;
  Location where = Location::of_host_call();
  if (calls.places.insert(where.host_calls()).second)
    calls.unchecked.push_back({std::move(where), error, cause});
}

void forget_unchecked_failures() {
  machine().part<FailedCalls>().unchecked.clear();
  machine().part<FailedCalls>().places.clear();
}

void report_unchecked_failures() {
  Findings& findings = machine().findings;
  std::uint64_t number = 0;
  for (const auto& [where, error, cause] : machine().part<FailedCalls>().unchecked) {
    if (!drops_its_result(where.resolve())) continue;
    const std::string failure =
        std::string("this call failed with ") + cudaGetErrorName(error) + ", unchecked";
    if (cause) {
      findings.note({{cause->fault, ++number}, where, failure + ": " + cause->reason});
    } else {
      findings.remark(where, failure + ". Compare what each call returns with cudaSuccess.");
    }
  }
  forget_unchecked_failures();
  findings.report();
}

}  // namespace cudasim
