#include "checkers/barriers.h"

#include <algorithm>

namespace cudasim {
namespace {

struct Arrival {
  Site site = 0;
  int thread = 0;
};

// Two calls of a function that holds a barrier are two barriers. Two copies that the compiler made
// of one call are not. Returns how many levels of calls the two have in common, if they part.
std::optional<std::size_t> depth_of_parting(const Program& program, Site a, Site b) {
  const auto to_a = program.places_at(a), to_b = program.places_at(b);
  const auto same = [](const auto& x, const auto& y) {
    const ptx::Place &p = x.first->module.places[x.second], &q = y.first->module.places[y.second];
    return p.file == q.file && p.line == q.line && p.column == q.column;
  };
  const auto [in_a, in_b] =
      std::mismatch(to_a.rbegin(), to_a.rend(), to_b.rbegin(), to_b.rend(), same);
  if (in_a == to_a.rend() || in_b == to_b.rend()) return std::nullopt;
  return in_a - to_a.rbegin();
}

}  // namespace

void BarrierChecker::on_barrier(const Warp& warp, Lanes lanes, bool is_first) {
  Arrival& first = warp.block.part<Arrival>();
  Arrival later{warp.site(), warp.thread_number(first_lane(lanes))};
  if (is_first) first = later;
  if (later.site == first.site) return;
  if (later.thread < first.thread) std::swap(first, later);

  const FindingKey key{Fault::divergent_barrier, first.site, later.site};
  if (machine_.findings.count_repeat(key)) return;
  const std::optional<std::size_t> common =
      depth_of_parting(machine_.program, first.site, later.site);
  if (!common) return;
  const Grid& grid = warp.block.grid;
  const auto parting = [&](Site site) {
    std::vector<SourceLine> lines = machine_.program.lines_at(site);
    if (lines.size() > *common + 1)
      lines.erase(lines.begin(), lines.end() - std::ptrdiff_t(*common + 1));
    return Location(lines, grid.task.where);
  };
  const auto thread = [&](const Arrival& arrival) {
    return grid.record->describe_thread(warp.block.serial, arrival.thread);
  };
  machine_.findings.note({key,
                          parting(first.site),
                          "in kernel `" + grid.launch.kernel.name + "`, " + thread(first) +
                              " waits at this barrier while " + thread(later) +
                              " waits at the one at " + parting(later.site).resolve().text() +
                              ". All threads of a block must reach the same __syncthreads(): move "
                              "it out of the branch "
                              "or loop that depends on the thread.",
                          {grid.record->party(warp.block.serial, first.thread, first.site),
                           grid.record->party(warp.block.serial, later.thread, later.site)}});
}

}  // namespace cudasim
