#include "checkers/trace/recorder.h"

#include <algorithm>

namespace cudasim::trace {
namespace {

// Any block may turn out to have a fault, so all are recorded while they run.
constexpr std::size_t bytes_for_a_block = 6 << 20, bytes_for_a_grid = 64 << 20;
constexpr std::size_t newest_steps_spared = 1000;
constexpr std::size_t most_flights = 4096;

const ptx::Statement& statement_of(const Warp& warp) {
  return warp.frame().routine.body.statements[warp.frame().index_of(warp.instruction())];
}

Step::Kind kind_of(AccessKind kind) {
  return kind == AccessKind::atomic ? Step::update : is_read(kind) ? Step::read : Step::write;
}

// Nothing for an instruction that its accesses stand for.
std::optional<Step::Kind> kind_of(const ptx::Statement& statement) {
  const std::string_view name = statement.name();
  const auto mentions = [&](const char* word) {
    return statement.opcode.find(word) != std::string_view::npos;
  };
  if (name == "bra") return Step::split;
  if (name == "fence" || name == "membar" || statement.has("fence")) return Step::fence;
  if (statement.has("commit_group")) return Step::commit;
  if (mentions(".arrive") || mentions(".expect_tx") || statement.has("complete_tx") ||
      statement.has("launch_dependents"))
    return Step::arrive;
  if (statement.has("warp") || name == "shfl" || name == "vote" || name == "match" ||
      name == "redux")
    return Step::exchange;
  if (name == "bar" || name == "barrier" || name == "call") return Step::barrier;
  if (mentions("wait")) return Step::wait;
  if (name == "mma" || statement.has("mma")) return Step::product;
  return std::nullopt;
}

// Such as printf's format, or the first values of a local array.
bool is_compilers_own(const Region& region) { return region.name.find('$') != std::string::npos; }

void join_neighbours(std::vector<Step::Span>& spans) {
  std::sort(spans.begin(), spans.end(), [](auto a, auto b) { return a.offset < b.offset; });
  std::vector<Step::Span> joined;
  for (const auto& [offset, size] : spans) {
    if (joined.empty() || offset > joined.back().offset + joined.back().size)
      joined.push_back({offset, 0});
    joined.back().size = std::max(joined.back().size, offset + size - joined.back().offset);
  }
  spans = std::move(joined);
}

}  // namespace

Recorder::Recorder(const Block& block, std::shared_ptr<BlockTrace> trace)
    : block_(block), trace_(std::move(trace)) {
  for (const Region& region : block.shared) {
    if (region.size > 0) trace_->launch->number_of(region, block);
  }
}

Step& Recorder::add(Step step) {
  const std::size_t blocks = block_.grid.resident.size() * block_.cluster.blocks.size();
  const std::size_t limit =
      std::min(bytes_for_a_block, bytes_for_a_grid / std::max<std::size_t>(blocks, 1));
  if (open_.empty() && trace_->footprint > limit) trace_->thin(limit / 2, newest_steps_spared);
  step.pass = passes_[std::uint64_t(step.warp) << 32 | step.site]++;
  return trace_->add(std::move(step));
}

// ---- Accesses

Step& Recorder::open(Step step, const Region& region) {
  if (!open_.empty()) {
    const Step& last = *trace_->find(open_.back().step);
    if (step.spans.empty() || last.site != step.site || last.warp != step.warp) settle();
  }
  Step& added = add(std::move(step));
  open_.push_back({added.number, &region});
  return added;
}

Step* Recorder::still_open(const Step& like) {
  for (const Open& open : open_) {
    Step* step = trace_->find(open.step);
    if (std::tie(step->site, step->warp, step->array, step->kind) ==
        std::tie(like.site, like.warp, like.array, like.kind))
      return step;
  }
  return nullptr;
}

void Recorder::settle() {
  for (const auto& [number, region] : std::exchange(open_, {})) {
    Step& step = *trace_->find(number);
    join_neighbours(step.spans);
    if (step.kind != Step::read && region->owner == &block_) {
      for (const auto& [offset, size] : step.bytes_touched())
        step.values.append(region->data + offset, size);
    }
    trace_->footprint += step.spans.size() * sizeof(Step::Span) + step.values.size();
  }
}

void Recorder::access(const Access& access, const Access::Piece& piece) {
  const Request& request = access.request;
  const Region& region = *piece.region;
  if (is_compilers_own(region)) return;
  const bool is_bulk = request.issuer >= 0, is_visit = &access.warp.block != &block_;
  if (!request.is_counted && !is_bulk && request.kind != AccessKind::write) {
    const ptx::Statement& statement = statement_of(access.warp);
    if (statement.name() == "mbarrier" || statement.has("mbarrier")) {
      if (!is_visit && region.owner == &block_)
        mbarrier_ = region.begin + access.offsets[first_lane(piece.lanes)];
      return;
    }
  }

  Step like{kind_of(request.kind), is_visit ? trace_->warp_count : access.warp.index, access.site,
            is_bulk ? only_lane(request.issuer) : piece.lanes};
  like.array = trace_->launch->number_of(region, block_);
  like.size = request.size;
  like.agent = request.agent;
  like.is_counted = request.is_counted && is_counted(region);
  is_bulk ? like.spans.resize(1) : like.offsets.resize(warp_size);

  // A bulk access comes in many parts, and the lanes that stray come before the rest.
  Step* step = still_open(like);
  const bool joins =
      step && (is_bulk || (step->marked == step->lanes && !(step->lanes & like.lanes)));
  if (joins) {
    step->lanes |= like.lanes;
    step->is_counted = like.is_counted;
  } else {
    step = &open(std::move(like), region);
    step->spans.clear();
    if (request.agent != agents::thread && region.owner == &block_) take_off(*step, access);
  }
  for (const int lane : each(piece.lanes)) {
    const auto offset = std::int64_t(access.offsets[lane]);
    if (is_bulk) {
      step->spans.push_back({offset, request.size});
    } else {
      step->offsets[lane] = offset;
    }
  }
}

void Recorder::stray(const StrayAccess& access) {
  const Request& request = access.request;
  if (!access.nearby || access.cause != StrayAccess::outside || request.issuer >= 0) return;
  Step like{kind_of(request.kind), access.warp.index, access.warp.site(), 0};
  like.array = trace_->launch->number_of(*access.nearby, block_);
  like.size = request.size;
  like.offsets.resize(warp_size);
  Step* step = still_open(like);
  if (!step || step->marked != step->lanes || step->lanes >> access.lane)
    step = &open(std::move(like), *access.nearby);
  step->marked = step->lanes |= only_lane(access.lane);
  step->offsets[access.lane] = access.offset;
}

// ---- What is in flight

void Recorder::take_off(const Step& step, const Access& access) {
  if (flights_.size() == most_flights) return;
  const Request& request = access.request;
  const Warp& warp = access.warp;
  const std::uint32_t block = warp.block.serial;
  Flight flight{step.number, warp_actor(block, warp.index, request.agent),
                thread_actor(block, warp.thread_number(first_lane(step.lanes)), request.agent),
                warp.order.time};
  if (request.agent >= agents::first_mbarrier) {
    flight.group = block_actor(request.barrier_block, request.agent);
    flight.time = request.phase;
  } else if (request.agent == agents::wgmma) {
    flight.group = warp_actor(block, warp.index / 4 * 4, request.agent);
    flight.time = request.phase;
  }
  flights_.push_back(flight);
}

void Recorder::land_flights(const Warp& warp, std::uint32_t step) {
  Clock known = warp.order.acquired.seen;
  for (const ThreadOrder& thread : warp.order.threads) known.join(thread.acquired.seen);
  const auto lands = [&](const Flight& flight) {
    if (std::max(known.time_of(flight.group), known.time_of(flight.thread)) <= flight.time)
      return false;
    if (Step* started = trace_->find(flight.step)) started->landed = step;
    return true;
  };
  flights_.erase(std::remove_if(flights_.begin(), flights_.end(), lands), flights_.end());
}

// ---- Everything else

void Recorder::end_phase(std::uint32_t mbarrier, Time phase) {
  ended_phases_[mbarrier] = phase;
  if (open_.empty() || trace_->find(open_.back().step)->spans.empty()) {
    just_ended_ = {mbarrier, phase};
  } else {
    Step& copy = *trace_->find(open_.back().step);
    copy.mbarrier = mbarrier;
    copy.phase = phase;
  }
}

void Recorder::end_visit() {
  settle();
  just_ended_.reset();
}

void Recorder::control(const Control& control) {
  const Warp& warp = control.warp;
  const std::optional<Step::Kind> kind = kind_of(control.statement);
  const auto mbarrier = std::exchange(mbarrier_, std::nullopt);
  const auto ended = std::exchange(just_ended_, std::nullopt);
  settle();
  if (!kind) return;

  Step step{*kind, warp.index, control.site, control.lanes & ~control.held};
  step.mbarrier = mbarrier;
  if (control.held) {
    step.lanes = control.held;
    step.kind = Step::stuck;
    held_.insert_or_assign(warp.index, step);
    return;
  }
  held_.erase(warp.index);
  if (ended) std::tie(step.mbarrier, step.phase) = *ended;
  if (kind == Step::wait && mbarrier && ended_phases_.count(*mbarrier))
    step.phase = ended_phases_[*mbarrier];
  if (kind == Step::split) {
    step.lanes = control.together;
    step.marked = control.lanes;
  }
  const std::uint32_t number = add(std::move(step)).number;
  if (kind == Step::wait && !flights_.empty()) land_flights(warp, number);
}

void Recorder::finish() {
  settle();
  for (auto& [warp, step] : std::exchange(held_, {})) {
    if (block_.warps[warp].live) add(std::move(step)).worth = Step::near_finding;
  }
}

}  // namespace cudasim::trace
