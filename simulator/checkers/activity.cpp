#include "checkers/activity.h"

#include <algorithm>

#include "machine/compiler_tables.h"

namespace cudasim {
namespace {

constexpr std::size_t most_bytes_handed_over = 64 << 20;

struct AccessesByLane {
  Row counts{};
};

// Of one block's shared variable. Those that stay false are padding.
struct WrittenWords {
  explicit WrittenWords(const Region& region) : flags((region.size + 3) / 4) {}

  void mark(const Access& access, Lanes lanes) {
    for (const int lane : each(lanes)) {
      std::fill_n(&flags[access.offsets[lane] / 4], (access.request.size + 3) / 4, 1);
    }
  }

  std::vector<std::uint8_t> flags;
};

struct LastBarrier {
  std::uint64_t multiply_adds_before = 0;
};

bool is_block_barrier(const ptx::Statement& statement) {
  return (statement.name() == "bar" || statement.name() == "barrier") && !statement.has("warp") &&
         (statement.has("sync") || statement.has("red"));
}

Activity::Allocation::Kind allocation_kind(const Region& region) {
  using Allocation = Activity::Allocation;
  if (region.space == MemorySpace::managed) return Allocation::managed;
  if (region.space == MemorySpace::pinned) return Allocation::pinned;
  if (region.space == MemorySpace::constant) return Allocation::constant;
  return region.pooled ? Allocation::pool : Allocation::device;
}

Extent whole_of(const Region& region) { return {nullptr, 0, region.size, region.size}; }

// What a kernel calls may be inlined into it, so only the outermost place of a statement tells.
bool is_defined_in_library(Function& kernel) {
  const ptx::Module& module = kernel.image.module;
  for (const ptx::Statement& statement : kernel.body().statements) {
    if (statement.place == 0 || statement.place >= module.places.size()) continue;
    const ptx::Place* place = &module.places[statement.place];
    while (place->inlined_into != 0) place = &module.places[place->inlined_into];
    const auto file = module.files.find(place->file);
    if (file != module.files.end()) return file->second.is_library;
  }
  return false;
}

std::string opcode_with_callee(const ptx::Statement& statement) {
  std::string opcode(statement.opcode);
  if (statement.name() != "call") return opcode;
  for (const ptx::Operand& operand : statement.operands) {
    if (operand.kind != ptx::Operand::symbol) continue;
    // nvcc makes one instruction of these.
    if (operand.name == "__nv_fmaf" || operand.name.substr(0, 10) == "__nv_fmaf_") return "fma.f32";
    if (operand.name == "__nv_fma" || operand.name.substr(0, 9) == "__nv_fma_") return "fma.f64";
    return opcode + "." + plain_name(operand.name);
  }
  return opcode;
}

}  // namespace

ActivityRecorder::ActivityRecorder(Machine& machine) : machine_(machine) { machine.attach(*this); }

ActivityRecorder::~ActivityRecorder() { machine_.detach(*this); }

// ---- Kernels

void ActivityRecorder::on_launch(Grid& grid) {
  const Kernel& kernel = grid.launch.kernel;
  const Task::Origin& origin = grid.task.origin;
  running_.insert_or_assign(&grid, Running{activity_.launches.size()});
  activity_.launches.push_back({kernel.name, is_defined_in_library(kernel.function),
                                origin.parent != nullptr, origin.is_tail, origin.is_captured,
                                volume_of(grid.launch.grid)});
}

void ActivityRecorder::on_grid_end(Grid& grid) {
  const auto ended = running_.extract(&grid);
  if (!ended) return;
  for (const auto& [region, was_written] : ended.mapped().shared_with_host) {
    if (was_written) hand_over(/*is_to_device=*/false, region->data, whole_of(*region));
  }
}

void ActivityRecorder::on_block_exit(Block& block) {
  const auto running = running_.find(&block.grid);
  if (running == running_.end()) return;
  Activity::Launch& launch = activity_.launches[running->second.launch];
  bool is_busy = false;
  for (const Warp& warp : block.warps) {
    const AccessesByLane* accesses = warp.part_if_made<AccessesByLane>();
    if (!accesses) continue;
    is_busy = true;
    for (const std::uint64_t count : accesses->counts) {
      launch.accesses += count;
      launch.busy_threads += count > 0;
      launch.most_by_one_thread = std::max(launch.most_by_one_thread, count);
    }
  }
  launch.busy_blocks += is_busy;
  for (Region& region : block.shared) {
    std::vector<std::uint8_t>& flags = region.part<WrittenWords>(region).flags;
    launch.shared_words += flags.size();
    launch.unwritten_shared_words += std::count(flags.begin(), flags.end(), 0);
    std::fill(flags.begin(), flags.end(), 0);  // the next block may take the region over
  }
  if (const MultiplyAdds* own = block.part_if_made<MultiplyAdds>()) {
    std::uint64_t& most = launch.most_multiply_adds_by_one_block;
    most = std::max(most, own->done);
  }
}

const ptx::Statement& ActivityRecorder::statement_at(Site site) const {
  const auto [frame, index] = machine_.program.statement_at(site);
  return frame->routine.body.statements[index];
}

ActivityRecorder::AtSite& ActivityRecorder::at_site(Site site) {
  if (site >= by_site_.size()) by_site_.resize(site + 1);
  return by_site_[site];
}

void ActivityRecorder::on_instruction(Warp& warp, Site site, Lanes lanes) {
  AtSite& at = at_site(site);
  if (!at.is_decoded) {
    at.is_decoded = true;
    at.is_barrier = is_block_barrier(statement_at(site));
    at.multiply_adds = multiply_adds_in(opcode_with_callee(statement_at(site)));
  }
  Executed& executed = at.executed;
  const std::uint64_t threads = count_lanes(lanes);
  ++executed.warps;
  executed.threads += threads;
  if (const std::uint64_t more = at.multiply_adds * threads) {
    executed.multiply_adds += more;
    warp.part<MultiplyAdds>().done += more;
    warp.block.part<MultiplyAdds>().done += more;
  } else if (at.is_barrier && (lanes & only_lane(first_lane(warp.live)))) {
    const std::uint64_t done = warp.part<MultiplyAdds>().done;
    ++executed.barriers;
    executed.idle_barriers +=
        std::exchange(warp.part<LastBarrier>().multiply_adds_before, done) == done;
  }
}

void ActivityRecorder::on_access(const Access& access) {
  const auto running = running_.find(&access.warp.block.grid);
  if (running == running_.end()) return;
  Activity::Launch& launch = activity_.launches[running->second.launch];
  Executed& executed = at_site(access.site).executed;
  const Request& request = access.request;
  const bool writes = !is_read(request.kind);

  Lanes accessing = 0;
  for (const auto& [region, lanes] : access) {
    if (is_compiler_table(*region)) continue;
    accessing |= lanes;
    const std::uint64_t bytes = std::uint64_t{request.size} * count_lanes(lanes);
    const Traffic traffic = writes ? Traffic{0, bytes} : Traffic{bytes, 0};
    if (region->space == MemorySpace::shared) {
      executed.shared += traffic;
      if (writes) overlap_.note_shared_write(access);
      if (writes) region->part<WrittenWords>(*region).mark(access, lanes);
      continue;
    }
    Activity::Allocation& allocation = allocation_of(*region);
    allocation.by_kernels += traffic;
    allocation.is_read_on_device |= !writes || request.kind == AccessKind::atomic;
    if (region->space == MemorySpace::constant) {
      executed.constant += traffic;
      continue;
    }
    executed.global += traffic;
    if (access.warp.part<MultiplyAdds>().done > 0) executed.multipliers_bytes += traffic.read;
    if (!writes) {
      executed.read_by_allocation[{region->data, region->data + region->size - 1}] += bytes;
      overlap_.note_global_read(access, {region, lanes});
    }
    launch.global += traffic;
    launch.uses_flags |= !is_plain(request.kind);
    if (region->host_may_touch()) note_shared_with_host(running->second, *region, writes);
  }

  Row& counts = access.warp.part<AccessesByLane>().counts;
  if (request.issuer >= 0) {
    launch.accesses += count_lanes(accessing);  // a bulk copy or a wgmma is no one thread's work
  } else {
    for (int lane = 0; lane < warp_size; ++lane) counts[lane] += (accessing & lane_bits[lane]) != 0;
  }
}

// ---- Memory

Activity::Allocation& ActivityRecorder::allocation_of(const Region& region) {
  std::vector<Activity::Allocation>& allocations = activity_.allocations;
  const auto [entry, is_new] = allocation_numbers_.try_emplace(&region, allocations.size());
  if (is_new) {
    allocations.push_back({region.data, region.size, allocation_kind(region)});
    allocations.back().is_filled_by_host = region.host_may_touch();
  }
  return allocations[entry->second];
}

void ActivityRecorder::note_shared_with_host(Running& running, const Region& region, bool writes) {
  for (auto& [known, was_written] : running.shared_with_host) {
    if (known != &region) continue;
    was_written |= writes;
    return;
  }
  running.shared_with_host.emplace_back(&region, writes);
  hand_over(/*is_to_device=*/true, region.data, whole_of(region));
}

void ActivityRecorder::hand_over(bool is_to_device, const char* first, const Extent& shape) {
  bytes_handed_over_ += shape.rows * shape.width;
  activity_.has_all_handovers = bytes_handed_over_ <= most_bytes_handed_over;
  if (!activity_.has_all_handovers) return;
  std::string bytes;
  for (std::size_t row = 0; row < shape.rows; ++row)
    bytes.append(first + row * shape.pitch, shape.width);
  activity_.handovers.push_back({is_to_device, std::move(bytes)});
}

void ActivityRecorder::on_transfer(Task& task, const Transfer& transfer) {
  const auto& [kind, to, from] = transfer;
  if (kind == Transfer::read) {
    activity_.library_calls.push_back({task.what, from.rows * from.width});
    allocation_of(*from.region).is_read_on_device = true;
  }
  if (kind != Transfer::copy) return;
  ++activity_.copies;
  const bool is_to_device = to.region && !to.region->host_may_touch();
  const bool is_from_device = from.region && !from.region->host_may_touch();
  if (is_to_device != is_from_device) hand_over(is_to_device, from.first_byte, from);
  if (is_to_device && is_from_device) allocation_of(*from.region).is_read_on_device = true;
  if (is_to_device && !is_from_device) allocation_of(*to.region).is_filled_by_host = true;
}

void ActivityRecorder::on_allocation(Region& region) {
  allocation_numbers_.erase(&region);  // whose slot may have been another's
  new_allocations_.push_back(region.begin);
}

std::int64_t ActivityRecorder::bytes_allocated() const {
  std::int64_t bytes = 0;
  for (const Region* region : machine_.memory.allocations()) bytes += std::int64_t(region->size);
  return bytes;
}

// ---- The result

std::string ActivityRecorder::line_at(Site site) const {
  const AtSite& at = by_site_[site];
  Traffic moved = at.executed.global;
  moved += at.executed.shared;
  moved += at.executed.constant;
  if (moved.read + moved.written == 0 && !at.is_barrier && at.multiply_adds == 0) return "";
  return Location(machine_.program.lines_at(site), {}).resolve().text();
}

void ActivityRecorder::gather_instructions() {
  std::map<std::pair<std::string, std::string>, Executed> by_opcode_and_line;
  std::map<const ptx::SourceFile*, std::uint64_t> by_header;
  for (Site site = 0; site < by_site_.size(); ++site) {
    const Executed& executed = by_site_[site].executed;
    if (executed.warps == 0) continue;
    by_opcode_and_line[{opcode_with_callee(statement_at(site)), line_at(site)}] += executed;
    for (const auto& [image, place] : machine_.program.places_at(site)) {
      const auto file = image->module.files.find(image->module.places[place].file);
      if (file == image->module.files.end() || !file->second.is_library) continue;
      std::uint64_t& most = by_header[&file->second];
      most = std::max(most, executed.threads);
    }
  }
  for (const auto& [key, executed] : by_opcode_and_line)
    activity_.instructions.push_back({key.first, key.second, executed});
  for (const auto& [file, threads] : by_header)
    activity_.library_headers.push_back({file->path, threads});
}

Activity ActivityRecorder::finish() {
  gather_instructions();
  activity_.bytes_kept = bytes_allocated() - bytes_at_start_;
  for (const Address address : new_allocations_) {
    if (machine_.memory.live_region_at(address)) activity_.last_kept = bytes_at(address);
  }
  return std::move(activity_);
}

}  // namespace cudasim
