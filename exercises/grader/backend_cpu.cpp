#include <cudasim.h>

#include <algorithm>
#include <map>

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

// What each line of source has cost.
class Bill {
 public:
  void add(const std::string& line, size_t amount) {
    by_line_[line] += amount;
    total_ += amount;
  }

  size_t total() const { return total_; }

  // Up to three, of those that have over a tenth.
  std::string dearest_lines(const std::function<std::string(size_t)>& describe) const {
    std::vector<std::pair<std::string, size_t>> lines(by_line_.begin(), by_line_.end());
    std::stable_sort(lines.begin(), lines.end(),
                     [](const auto& a, const auto& b) { return a.second > b.second; });
    lines.resize(std::min<size_t>(lines.size(), 3));
    std::string text;
    for (const auto& [line, amount] : lines) {
      if (10 * amount > total_ && !line.empty()) text += '\n' + line + ": " + describe(amount);
    }
    return text;
  }

 private:
  std::map<std::string, size_t> by_line_;
  size_t total_ = 0;
};

Measure as_count(const Limit& limit, const std::string& what, const Bill& bill) {
  const std::string lines =
      bill.dearest_lines([](size_t amount) { return format("%zu of them", amount); });
  return {what, bill.total(), limit.most,
          format("The result is right, but it takes %zu %s, and the limit is %zu.%s", bill.total(),
                 what.c_str(), limit.most, lines.c_str()),
          limit.advice};
}

// Rounded up, so that a limit of 0 means none at all.
size_t percent_of(size_t part, size_t whole) { return (100 * part + whole - 1) / whole; }

Measure as_share(const Limit& limit, const std::string& what, size_t percent,
                 const std::string& lines) {
  return {"percent " + what, percent, limit.most,
          format("The result is right, but %zu%% %s, and the limit is %zu%%.%s", percent,
                 what.c_str(), limit.most, lines.c_str()),
          limit.advice};
}

Measure measure_tally(const Limit& limit, const Tally& tally, const Activity& did) {
  Bill bill;
  size_t whole = 0;
  for (const Activity::Instruction& instruction : did.instructions) {
    bill.add(instruction.line, tally.part(instruction));
    if (tally.whole) whole += tally.whole(instruction);
  }
  if (!tally.whole) return as_count(limit, tally.what, bill);
  if (whole == 0) return as_share(limit, tally.what, tally.percent_of_nothing, "");
  const auto describe = [&](size_t amount) { return format("%zu%%", percent_of(amount, whole)); };
  return as_share(limit, tally.what, percent_of(bill.total(), whole), bill.dearest_lines(describe));
}

// Launches run one after another, so their busiest blocks add up.
Measure measure_busiest_block(const Limit& limit, const Activity& did) {
  size_t busiest = 0;
  for (const Activity::Launch& launch : did.launches)
    busiest += launch.most_multiply_adds_by_one_block;
  Bill bill;
  for (const Activity::Instruction& instruction : did.instructions)
    bill.add(instruction.line, instruction.executed.multiply_adds);
  return as_share(
      limit, "of the multiply-adds fall to one block",
      bill.total() ? percent_of(busiest, bill.total()) : 100,
      bill.dearest_lines([](size_t amount) { return format("%zu multiply-adds", amount); }));
}

Measure measure(const Limit& limit, const Activity& did,
                const std::vector<cudasim::LineCounts>& lines, cudasim::Launched launched) {
  if (const Tally* tally = std::get_if<Tally>(&limit.cost))
    return measure_tally(limit, *tally, did);
  const Cost cost = std::get<Cost>(limit.cost);
  if (cost == Cost::busiest_block_percent) return measure_busiest_block(limit, did);

  const Counter& counter = counters[static_cast<int>(cost)];
  Bill bill;
  if (counter.field) {
    for (const auto& [line, counts] : lines) bill.add(line, counts.*counter.field);
  } else {
    bill.add("", cost == Cost::launches ? launched.grids : launched.threads);
  }
  return as_count(limit, counter.name, bill);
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
    seen.costs.push_back(measure(limit, *seen.activity, lines,
                                 {after.grids - before.grids, after.threads - before.threads}));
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
