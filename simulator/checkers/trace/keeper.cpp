#include "checkers/trace/keeper.h"

#include <algorithm>

namespace cudasim::trace {
namespace {

constexpr std::size_t most_kernels = 64, most_later_calls = 32, most_calls_of_a_kernel = 6;
constexpr std::size_t bytes_for_samples = 64 << 20, bytes_for_latest = 48 << 20;
constexpr std::size_t bytes_for_a_finding = 2 << 20;
constexpr std::size_t bytes_besides_steps = 2048;  // with a share of its launch
constexpr std::uint32_t steps_near_finding = 100;
constexpr std::int64_t widest_access = 16;

// Only an access is recorded before its fault is found. Any other step here is an earlier pass.
bool is_by(const Step& step, const Party& party, std::int64_t slack) {
  if (step.site != party.site || (step.offsets.empty() && step.spans.empty())) return false;
  const auto holds = [&](std::int64_t offset, std::int64_t size) {
    const auto byte = std::int64_t(party.byte.value_or(offset));
    return byte > offset - slack && byte < offset + size;
  };
  if (!step.spans.empty()) {
    return std::any_of(step.spans.begin(), step.spans.end(),
                       [&](Step::Span span) { return holds(span.offset, span.size); });
  }
  const int lane = party.thread % warp_size;
  return step.warp == party.thread / warp_size && step.lanes & only_lane(lane) &&
         holds(step.offsets[lane], step.size);
}

}  // namespace

bool Keeper::begin_launch(const Grid& grid) {
  Running& running = running_launches_[grid.record->first_serial];
  running.launch = std::make_shared<LaunchTrace>(*grid.record);
  running.launch->number = ++launch_count_;
  running.launch->kernel = &grid.launch.kernel;

  const Function* kernel = &grid.launch.kernel.function;
  if (!calls_by_kernel_.count(kernel) && calls_by_kernel_.size() == most_kernels) return false;
  auto& calls = calls_by_kernel_[kernel];
  const bool has_room = later_calls_ < most_later_calls && calls.size() < most_calls_of_a_kernel;
  if ((!calls.empty() && !has_room) || !calls.insert(grid.task.where.host_calls()).second)
    return false;
  running.rank = calls.size() == 1 ? first_of_kernel : first_of_call;
  later_calls_ += calls.size() > 1;
  return true;
}

BlockHandle Keeper::begin_block(const Block& block) {
  const LaunchRecord& record = *block.grid.record;
  const auto& [launch, rank] = running_launches_.at(record.first_serial);
  const auto trace = running_[block.serial] = std::make_shared<BlockTrace>(launch, block.serial);
  const std::uint64_t number = block.serial - record.first_serial;
  if (rank && number == 0) {
    samples_.push_back({*rank, trace});
  } else if (rank == first_of_kernel && number + 1 == volume_of(record.grid)) {
    samples_.push_back({last_block, trace});
  } else if (rank == first_of_kernel && number == 1) {
    samples_.push_back({second_block, trace});
  }
  return trace;
}

void Keeper::end_block(std::uint32_t serial) {
  const auto ended = running_.extract(serial);
  if (!ended) return;
  const BlockHandle& block = ended.mapped();
  const auto is_this = [&](const Sample& sample) { return sample.block == block; };
  if (std::any_of(samples_.rbegin(), samples_.rend(), is_this)) {
    for (const Sample& sample : samples_) {
      if (!running_.count(sample.block->serial))
        sample.block->thin(bytes_for_samples / samples_.size());
    }
    return;
  }
  block->thin(bytes_for_a_finding);
  block->steps.shrink_to_fit();
  latest_bytes_ += latest_.emplace_back(block, block->footprint + bytes_besides_steps).second;
  for (; latest_bytes_ > bytes_for_latest; latest_.pop_front())
    latest_bytes_ -= latest_.front().second;
}

// A block that has been forgotten comes back empty.
BlockHandle Keeper::find_block(const Party& party) const {
  std::shared_ptr<LaunchTrace> launch;
  BlockHandle found;
  const auto look_at = [&](const BlockHandle& block) {
    if (block->launch->record.first_serial == party.launch->first_serial) launch = block->launch;
    if (block->serial == party.block) found = block;
  };
  for (const auto& [serial, block] : running_) look_at(block);
  if (found) return found;
  for (const Sample& sample : samples_) look_at(sample.block);
  for (const auto& [block, bytes] : latest_) look_at(block);
  for (const auto& pinned : pinned_) look_at(pinned.lock());
  if (found) return found;
  found = std::make_shared<BlockTrace>(
      launch ? launch : std::make_shared<LaunchTrace>(*party.launch), party.block);
  found->is_complete = false;
  return found;
}

Witness Keeper::pin(const Party& party) {
  const auto is_gone = [](const auto& pinned) { return pinned.expired(); };
  pinned_.erase(std::remove_if(pinned_.begin(), pinned_.end(), is_gone), pinned_.end());
  const BlockHandle block = find_block(party);
  const auto is_this = [&](const auto& pinned) { return pinned.lock() == block; };
  if (std::none_of(pinned_.begin(), pinned_.end(), is_this)) pinned_.push_back(block);

  const int lane = party.thread % warp_size;
  const auto search = [&](std::int64_t slack) {
    return std::find_if(block->steps.rbegin(), block->steps.rend(),
                        [&](const Step& step) { return is_by(step, party, slack); });
  };
  // The byte is the first of the later access, which may be wider and start before this one.
  auto match = search(1);
  if (match == block->steps.rend()) match = search(widest_access);
  Step& step =
      match != block->steps.rend()
          ? *match
          : block->add({Step::fault, party.thread / warp_size, party.site, only_lane(lane)});
  for (Step& other : block->steps) {
    const bool is_near =
        other.number <= step.number && other.number + steps_near_finding > step.number;
    if (is_near) other.worth = std::min(other.worth, Step::near_finding);
  }
  step.worth = Step::of_finding;
  return {block, step.number, lane};
}

}  // namespace cudasim::trace
