#include "conduct.hpp"

#include <algorithm>

#include "provenance.hpp"

namespace grader {
namespace {

bool is_read_on_device(const Array& array, const Activity& activity) {
  const auto* data = static_cast<const char*>(array.data());
  return std::any_of(activity.allocations.begin(), activity.allocations.end(),
                     [&](const Activity::Allocation& allocation) {
                       return allocation.is_read_on_device && allocation.begin <= data &&
                              data < allocation.begin + allocation.size;
                     });
}

bool ignores_inputs(const std::list<Array>& arrays, const Activity& activity) {
  bool has_input_on_device = false;
  for (const Array& array : arrays) {
    if (!array.is_input() || array.is_on_host()) continue;
    if (is_read_on_device(array, activity)) return false;
    has_input_on_device = true;
  }
  return has_input_on_device;
}

// A grader that expects no values checks its scratch arrays itself.
const Array* find_host_made(const std::list<Array>& arrays, const Activity& activity) {
  std::vector<Contents> inputs;
  bool expects_values = false;
  for (const Array& array : arrays) {
    if (array.is_input()) inputs.push_back(array.contents_before());
    expects_values |= array.expected().has_value();
  }
  for (const Array& array : arrays) {
    const bool is_result = expects_values ? array.expected().has_value() : !array.is_input();
    if (is_result && is_made_on_host(array.contents_after(), inputs, activity)) return &array;
  }
  return nullptr;
}

}  // namespace

std::string why_not_by_kernels(const std::list<Array>& arrays, const Activity& activity) {
  if (activity.launches.empty()) return "no kernel was launched";
  if (const Array* array = find_host_made(arrays, activity)) {
    return "`" + array->name() + "` is computed on the host, not by a kernel";
  }
  if (ignores_inputs(arrays, activity)) {
    return "they are computed on the host: no kernel reads the input";
  }
  const cudasim::Traffic by_kernels = activity.executed().global;
  if (10 * (by_kernels.read + by_kernels.written) > activity.bytes_read_by_library()) return "";
  if (activity.library_calls.empty()) return "the kernels do no work";
  return activity.library_calls.front().name + " computes them, not a kernel of yours";
}

backend::Measure measure_sharing(const Activity& activity) {
  constexpr size_t most_percent = 80;
  // Launches take turns, so a loop that launches one thread at a time shares nothing out.
  size_t all = 0, by_one = 0;
  for (const Activity::Launch& launch : activity.launches) {
    all += launch.accesses;
    by_one += launch.most_by_one_thread;
  }
  const size_t percent = 100 * by_one / std::max<size_t>(all, 1);
  return {"percent of the accesses by one thread", percent, most_percent,
          format("The results are right, but one thread does the work: it makes %zu of the %zu "
                 "accesses to memory.",
                 by_one, all),
          "a loop that would suit a CPU. Share the elements out among many threads. One block, or "
          "even one warp, is enough to pass."};
}

std::int64_t bytes_kept(const Activity& activity) {
  constexpr std::int64_t most_by_libraries = 1024;  // which keep small things on the host's heap
  const std::int64_t on_host = activity.host_bytes_kept;
  return activity.bytes_kept + (on_host > most_by_libraries ? on_host : 0);
}

bool blocks_communicate(const Activity& activity) {
  return std::any_of(
      activity.launches.begin(), activity.launches.end(),
      [](const Activity::Launch& launch) { return launch.blocks > 1 && launch.uses_flags; });
}

}  // namespace grader
