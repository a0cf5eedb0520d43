#include "checkers/trace/steps.h"

#include <algorithm>

#include "machine/machine.h"

namespace cudasim::trace {
namespace {

constexpr std::size_t most_arrays = 200;  // a kernel may call malloc in every thread

std::string type_of(const Region& region) {
  const Grid& grid = region.owner->grid;
  for (const auto& [variable, address] : grid.launch.kernel.shared_addresses) {
    for (const auto& [key, image] : grid.machine.program.images()) {
      const auto type = image.module.shared_types.find(variable->name);
      if (address == region.begin && type != image.module.shared_types.end()) return type->second;
    }
  }
  return "";
}

}  // namespace

int LaunchTrace::number_of(const Region& region, const Block& user) {
  const int rank = region.owner && region.owner != &user ? region.owner->rank : -1;
  const auto known = numbers_.find({region.begin, rank});
  if (known != numbers_.end()) return known->second;
  if (arrays.size() == most_arrays) return -1;
  arrays.push_back({region.label.empty() ? region.name : region.label,
                    describe(region),
                    {region.begin, region.size},
                    region.owner != nullptr,
                    rank,
                    region.owner ? type_of(region) : ""});
  return numbers_[{region.begin, rank}] = int(arrays.size()) - 1;
}

std::vector<Step::Span> Step::bytes_touched() const {
  if (offsets.empty()) return spans;
  std::vector<Span> touched;
  for (const int lane : each(lanes & ~marked)) touched.push_back({offsets[lane], size});
  return touched;
}

std::size_t Step::footprint() const {
  return sizeof(Step) + offsets.size() * sizeof offsets[0] + spans.size() * sizeof(Span) +
         values.size();
}

BlockTrace::BlockTrace(std::shared_ptr<LaunchTrace> of, std::uint32_t its_serial)
    : launch(std::move(of)),
      serial(its_serial),
      warp_count(int(round_up(volume_of(launch->record.block), warp_size) / warp_size)),
      steps_by_warp(warp_count + 1) {}

Step& BlockTrace::add(Step step) {
  step.number = steps_taken++;
  step.number_in_warp = steps_by_warp[step.warp]++;
  footprint += step.footprint();
  return steps.emplace_back(std::move(step));
}

Step* BlockTrace::find(std::uint32_t number) {
  if (!steps.empty() && steps.back().number == number) return &steps.back();
  const auto found = std::partition_point(steps.begin(), steps.end(),
                                          [=](const Step& step) { return step.number < number; });
  return found != steps.end() && found->number == number ? &*found : nullptr;
}

void BlockTrace::thin(std::size_t bytes, std::size_t newest_spared) {
  if (footprint <= bytes) return;
  const auto rank = [&](const Step& step) {
    const bool is_old = step.number + newest_spared < steps_taken;
    return std::tuple(step.worth, is_old, step.pass > 0, step.number_in_warp, step.number);
  };
  std::vector<const Step*> best_first;
  for (const Step& step : steps) best_first.push_back(&step);
  std::sort(best_first.begin(), best_first.end(),
            [&](const Step* a, const Step* b) { return rank(*a) < rank(*b); });

  footprint = 0;
  const auto first_dropped = std::find_if(best_first.begin(), best_first.end(), [&](auto* step) {
    if (step->worth != Step::of_finding && footprint + step->footprint() > bytes) return true;
    footprint += step->footprint();
    return false;
  });
  if (first_dropped == best_first.end()) return;
  const auto is_dropped = [&, cut = rank(**first_dropped)](const Step& step) {
    if (rank(step) < cut) return false;
    const bool writes = step.kind == Step::write || step.kind == Step::update;
    if (writes && step.array >= 0 && launch->arrays[step.array].is_shared)
      first_write_dropped = std::min(step.number, first_write_dropped.value_or(step.number));
    return true;
  };
  steps.erase(std::remove_if(steps.begin(), steps.end(), is_dropped), steps.end());
  steps.shrink_to_fit();
}

void BlockTrace::keep_first_values(std::size_t bytes) {
  for (Step& step : steps) {
    const std::size_t size = step.values.size();
    if (size > bytes) footprint -= std::exchange(step.values, {}).size();
    bytes -= std::min(size, bytes);
  }
}

}  // namespace cudasim::trace
