#include <cudasim.h>

#include <algorithm>

#include "backend.hpp"
#include "common/status.hpp"

namespace grader::backend {
namespace {

struct Counter {
  const char* name;
  std::uint64_t cudasim::Counts::* field;
};

// In the order of Cost.
constexpr Counter counters[] = {{"sectors of global memory", &cudasim::Counts::global_sectors},
                                {"global loads and stores", &cudasim::Counts::global_requests},
                                {"global atomics", &cudasim::Counts::global_atomics},
                                {"shared loads and stores", &cudasim::Counts::shared_requests},
                                {"bank conflicts", &cudasim::Counts::bank_conflicts},
                                {"launches", nullptr},
                                {"threads", nullptr}};

Measure measure_cost(const Limit& limit, std::vector<cudasim::LineCounts> lines,
                     cudasim::Launched launched) {
  const Counter& counter = counters[static_cast<int>(limit.cost)];
  size_t total = limit.cost == Cost::launches ? launched.grids : launched.threads;
  std::string dearest_lines;
  if (counter.field) {
    const auto cost = [&](const cudasim::LineCounts& line) -> size_t {
      return line.counts.*counter.field;
    };
    std::stable_sort(lines.begin(), lines.end(),
                     [&](const auto& a, const auto& b) { return cost(a) > cost(b); });
    total = 0;
    for (const auto& line : lines) total += cost(line);
    lines.resize(std::min<size_t>(lines.size(), 3));
    for (const auto& line : lines) {
      if (10 * cost(line) <= total) break;
      dearest_lines += format("\n%s: %zu of them", line.line.c_str(), cost(line));
    }
  }
  return {counter.name, total, limit.most,
          format("The result is right, but it takes %zu %s, and the limit is %zu.%s", total,
                 counter.name, limit.most, dearest_lines.c_str()),
          limit.advice};
}

}  // namespace

void name_allocation(const void* pointer, const std::string& name) {
  cudasim::name_allocation(pointer, name);
}

std::string line_of_allocation(const void* pointer) { return cudasim::line_of_allocation(pointer); }

void reverse_blocks(bool reversed) { cudasim::reverse_blocks(reversed); }

Observation observe(const std::vector<Limit>& limits, const std::function<void()>& work) {
  const cudasim::Launched before = cudasim::launched();
  Observation seen;
  std::vector<cudasim::LineCounts> lines;
  try {
    seen.activity = cudasim::observe([&] {
      if (limits.empty()) return work();
      lines = cudasim::profile_by_line(work);
    });
  } catch (const cudasim::Unsupported& feature) {
    throw ladder::CannotRun(format("it does not support %s (%s)", feature.what(), feature.where()));
  }
  cudasim::report_unnoticed_errors();

  const cudasim::Launched after = cudasim::launched();
  for (const Limit& limit : limits) {
    seen.costs.push_back(
        measure_cost(limit, lines, {after.grids - before.grids, after.threads - before.threads}));
  }
  return seen;
}

int faults_so_far() { return cudasim::findings(); }

}  // namespace grader::backend

bool grader::on_simulator() { return true; }

std::optional<std::string> grader::pending_write(const void* pointer, size_t bytes) {
  std::string write = cudasim::pending_write(pointer, bytes);
  if (write.empty()) return std::nullopt;
  return write;
}
