// Races in which the later access is a thread's.
#include <algorithm>

#include "checkers/races/flag_loads.h"
#include "checkers/races/precedence.h"
#include "checkers/races/quiet_reads.h"

namespace cudasim {
namespace {

// The last access that each other block's warp has made to this block's shared memory.
struct Visitors : std::map<std::pair<std::uint32_t, int>, std::pair<Event, int>> {};

// One instruction, on its way through the cells that its lanes cover.
class RaceCheck {
 public:
  RaceCheck(RaceChecker& checker, const Access& access)
      : checker_(checker),
        access_(access),
        request_(access.request),
        warp_(access.warp),
        block_(warp_.block),
        event_(event_of(access)),
        is_store_(!is_read(request_.kind) && request_.kind != AccessKind::atomic),
        meets_atomics_(is_plain(request_.kind) || checker.has_narrow_atomics),
        precedence_(checker, warp_, event_) {}

  void check(Region& region, Lanes lanes) {
    if (region.owner &&
        region.part<QuietReads>().take(access_, event_, region, lanes, checker_.events))
      return;
    region_ = &region;
    number_ = checker_.events.add(event_);
    precedence_.look_at(region);
    if (!region.owner) {
      for (const Touch& touch : checker_.rivals_of(block_.grid, region)) check_touch(touch, lanes);
    } else if (region.owner != &block_ && request_.agent == agents::thread) {
      region.owner->part<Visitors>()[{block_.serial, warp_.index}] = {event_, first_lane(lanes)};
    }
    History& history = region.part<History>(checker_.events, region.size);
    if (access_.is_contiguous && record_if_all_ordered(history)) return;

    const Addresses& offsets = access_.offsets;
    if (is_read(request_.kind)) {
      // Of lanes in a row that read the same cell, the first and the last are enough.
      Lanes repeats = 0;
      for (int lane = 1; lane < warp_size; ++lane)
        repeats |= lane_bits[lane] & -Lanes(offsets[lane] == offsets[lane - 1]);
      repeats &= lanes & lanes << 1;
      lanes &= ~(repeats & repeats >> 1);
    }
    if (is_read(request_.kind) && precedence_.knows_only_barriers() &&
        request_.agent == agents::thread)
      lanes = record_plain_reads(history, lanes);
    for (const int lane : each(lanes)) {
      history.for_each_cell(offsets[lane], request_.size,
                            [&](Page& page, std::size_t cell) { visit(page, cell, lane); });
    }
  }

 private:
  static Event event_of(const Access& access) {
    const Request& request = access.request;
    const Warp& warp = access.warp;
    const bool on_mbarrier = request.agent >= agents::first_mbarrier,
               is_wgmma = request.agent == agents::wgmma;
    Event event{};
    event.block = on_mbarrier ? request.barrier_block : warp.block.serial;
    event.time = on_mbarrier || is_wgmma ? request.phase : warp.order.time;
    event.site = access.site;
    event.agent = request.agent;
    event.warp = is_wgmma ? warp.index / 4 * 4 : warp.index;
    event.is_after_fence = warp.order.has_fenced && request.agent == agents::thread;
    event.uses_async_proxy = agents::uses_async_proxy(request.agent) && !request.is_generic_proxy;
    event.kind_number = std::uint8_t(request.kind);
    event.scope_number = std::uint8_t(request.scope);
    return event;
  }

  int actor_of(int lane) const { return request_.issuer < 0 ? lane : request_.issuer; }
  bool is_ordered(Mark mark, int lane) { return precedence_.is_ordered(mark, actor_of(lane)); }

  // ---- Cells

  // The usual case of a coalesced access: each lane has one cell, and finds nothing to worry about.
  bool record_if_all_ordered(History& history) {
    const std::size_t offset = access_.offsets[0], size = request_.size,
                      within = offset % Page::size;
    if (request_.issuer >= 0 || event_.uses_async_proxy || request_.kind == AccessKind::atomic ||
        within + warp_size * size > Page::size)
      return false;
    Page& page = history.page_at(offset);
    page.fit(offset | size);
    if (size != std::size_t{1} << page.shift()) return false;

    const std::size_t first = within >> page.shift();
    for (int slot = 0; slot < Page::slot_count; ++slot) {
      const Mark* marks = page.recorded(Page::Slot(slot));
      if (!marks || (slot == Page::other_read && !is_store_)) continue;
      marks += first;
      const Mark start = marks[0] & -Mark{warp_size};
      Mark differences = 0;
      for (int lane = 0; lane < warp_size; ++lane)
        differences |= marks[lane] ^ (start ? start + lane : 0);
      // Lane 0 and the last lane are alike unless some lanes know more than others.
      const bool is_uniform =
          !differences && warp_.order.pair_sync_time.empty() && precedence_.knows_only_barriers();
      if (!is_uniform || !is_ordered(marks[0], 0) ||
          !is_ordered(marks[warp_size - 1], warp_size - 1))
        return false;
    }
    Mark* marks = page.recording(is_store_ ? Page::last_write : Page::first_read) + first;
    for (int lane = 0; lane < warp_size; ++lane) marks[lane] = mark_of(number_, lane);
    return true;
  }

  // The usual case of any other read: the write is long over, and the cells are
  // all on one page. Returns the lanes that need a closer look.
  Lanes record_plain_reads(History& history, Lanes lanes) {
    const Addresses& offsets = access_.offsets;
    const std::size_t start = offsets[first_lane(lanes)] / Page::size * Page::size;
    Page& page = history.page_at(start);
    page.fit(request_.size);
    const int shift = page.shift();
    const std::size_t cells = request_.size >> shift,
                      stray_bits = ~(Page::size - 1) | (request_.size - 1);
    if (page.recorded(Page::first_atomic) || !warp_.order.pair_sync_time.empty() ||
        (request_.size & (request_.size - 1)))
      return lanes;

    const Mark* const writes = page.recorded(Page::last_write);
    Mark* const oldest = page.recording(Page::first_read);
    Mark* newest = page.recorded(Page::other_read);
    const Event* const events = &checker_.events[0];
    const std::uint32_t block = block_.serial, own_warp = warp_.index;
    const Time barrier_time = block_.order.barrier_time, sync_time = warp_.order.sync_time;
    const auto is_over = [&](Mark mark, int lane) {
      const Event& event = events[event_in(mark)];
      if (event.block != block || event.agent != agents::thread)
        return !mark || is_ordered(mark, lane);
      return event.time < barrier_time ||
             (event.warp == own_warp && (lane_in(mark) == lane || event.time < sync_time));
    };
    for (const int lane : each(lanes)) {
      const std::size_t within = offsets[lane] - start, first = within >> shift;
      bool is_usual = !(within & stray_bits);
      for (std::size_t cell = first; is_usual && cell < first + cells; ++cell)
        is_usual = !writes || is_over(writes[cell], lane);
      if (!is_usual) continue;
      for (std::size_t cell = first; cell < first + cells; ++cell) {
        const bool replaces_oldest = is_over(oldest[cell], lane);
        if (!replaces_oldest && !newest) newest = page.recording(Page::other_read);
        (replaces_oldest ? oldest : newest)[cell] = mark_of(number_, lane);
      }
      lanes &= ~only_lane(lane);
    }
    return lanes;
  }

  void visit(Page& page, std::size_t cell, int lane) {
    const auto compare = [&](Page::Slot slot) {
      const Mark* marks = page.recorded(slot);
      if (marks && !is_ordered(marks[cell], lane)) on_concurrent(marks[cell], lane);
    };
    compare(Page::last_write);
    if (!is_read(request_.kind)) {
      if (request_.is_compare_and_swap) note_reads_before_swap(page, cell);
      compare(Page::first_read);
      compare(Page::other_read);
    }
    if (meets_atomics_ && page.recorded(Page::first_atomic)) {
      compare(Page::first_atomic);
      compare(Page::other_atomic);
    }

    const Mark own = mark_of(number_, actor_of(lane));
    if (is_store_) {
      page.recording(Page::last_write)[cell] = own;
      return;
    }
    const Page::Slot first = is_read(request_.kind) ? Page::first_read : Page::first_atomic;
    Mark& oldest = page.recording(first)[cell];
    (oldest == own || is_ordered(oldest, lane) ? oldest
                                               : page.recording(Page::Slot(first + 1))[cell]) = own;
  }

  void note_reads_before_swap(const Page& page, std::size_t cell) {
    for (const Page::Slot slot : {Page::first_read, Page::other_read}) {
      const Event& read =
          checker_.events[page.recorded(slot) ? event_in(page.recorded(slot)[cell]) : 0];
      if (read.block == block_.serial && read.warp == warp_.index)
        checker_.reads_before_swaps.insert(read.site);
    }
  }

  // ---- Races

  Scope scope_between(const Event& earlier) const {
    if (earlier.block == block_.serial) return Scope::block;
    if (earlier.block - block_.cluster.blocks.front().serial < block_.cluster.blocks.size())
      return Scope::cluster;
    return checker_.launch_of(earlier.block)->task->device == block_.grid.device() ? Scope::device
                                                                                   : Scope::system;
  }

  // Many threads may store the same value. It is in memory, unless this very instruction stores it.
  bool stores_same_value(int lane) const {
    const auto bytes_of = [&](int one) {
      std::array<std::uint32_t, 4> words{};
      for (std::uint32_t byte = 0; byte < request_.size; byte += 4)
        words[byte / 4] = access_.stored[byte / 4][one];
      return words;
    };
    const void* other = region_->data + access_.offsets[lane];
    std::array<std::uint32_t, 4> pending{};
    for (const auto& [region, lanes] : access_) {
      for (const int before : each(region == region_ ? lanes & (only_lane(lane) - 1) : 0)) {
        if (access_.offsets[before] == access_.offsets[lane])
          other = (pending = bytes_of(before)).data();
      }
    }
    return std::memcmp(other, bytes_of(lane).data(), request_.size) == 0;
  }

  bool is_harmless(const Event& earlier, int lane) const {
    const AccessKind a = earlier.kind(), b = request_.kind;
    if (is_store_ && !is_read(a) && a != AccessKind::atomic && stores_same_value(lane)) return true;
    if (is_plain(a) || is_plain(b)) return false;
    if (is_atomic(a) && is_atomic(b))
      return std::min(earlier.scope(), request_.scope) >= scope_between(earlier);
    const auto is_fenced_flag = [](const Event& event) {
      return event.kind() == AccessKind::volatile_write && event.is_after_fence;
    };
    return is_atomic(a) || is_atomic(b) || is_fenced_flag(earlier) || is_fenced_flag(event_) ||
           checker_.is_flag_read(earlier) || checker_.is_flag_read(event_);
  }

  [[gnu::noinline]] void on_concurrent(Mark mark, int lane) {
    const Event& earlier = checker_.events[event_in(mark)];
    const FindingKey key{Fault::race, event_.site, earlier.site};
    Findings& findings = checker_.machine.findings;
    if (is_harmless(earlier, lane) || findings.count_repeat(key)) return;

    const ThreadAccess first{earlier, lane_in(mark), *checker_.launch_of(earlier.block)};
    const ThreadAccess second{event_, actor_of(lane), *block_.grid.record};
    std::string other = first.who(), advice;
    if (!precedence_.is_of_this_launch(earlier)) {
      other = first.launch.task->what + ", launched at " +
              first.launch.task->where.resolve().text() + ",";
      advice = advice_between_tasks(*first.launch.task, block_.grid.task);
    } else if (precedence_.is_seen(mark, actor_of(lane))) {
      advice =
          "Ordinary writes are not seen by bulk copies or wgmma without a proxy fence: have the "
          "writing threads run "
          "fence.proxy.async after their writes, and before the barrier.";
    } else {
      advice = advice_within_launch(first, second, block_.order.uses_mbarriers);
    }
    Finding finding =
        describe(key, lane, other + " " + verb_for(earlier.kind()) + " it at " + first.where(),
                 advice, first.party(access_.offsets[lane]));

    // A plain read is right if it only gives a compare-and-swap its first guess.
    const bool is_read_first =
        earlier.kind() == AccessKind::read && request_.kind == AccessKind::atomic;
    if (is_read_first ||
        (earlier.kind() == AccessKind::atomic && request_.kind == AccessKind::read)) {
      finding.is_excused = [&sites = checker_.reads_before_swaps,
                            site = is_read_first ? earlier.site : event_.site] {
        return sites.count(site) > 0;
      };
    }
    findings.note(std::move(finding));
  }

  void check_touch(const Touch& touch, Lanes lanes) {
    const Task& task = *touch.task;
    if (!touch.writes && is_read(request_.kind)) return;
    for (const int lane : each(lanes)) {
      if (!touch.extent.overlaps(access_.offsets[lane], request_.size) ||
          precedence_.is_seen(task, actor_of(lane)))
        continue;
      // A copy may set, or fetch, a flag that a running kernel polls.
      if (is_read(request_.kind) &&
          (request_.kind == AccessKind::atomic_read || checker_.is_flag_read(event_)))
        return;
      const FindingKey key{Fault::race, event_.site, address_of(&task)};
      if (checker_.machine.findings.count_repeat(key)) return;
      return checker_.machine.findings.note(describe(
          key, lane, task.what + " at " + task.where.resolve().text() + " " + touch.verb + " it",
          advice_between_tasks(task, block_.grid.task), {&task}));
    }
  }

  Finding describe(const FindingKey& key, int lane, const std::string& other_deed,
                   const std::string& advice, const Party& other) const {
    const ThreadAccess own{event_, actor_of(lane), *block_.grid.record};
    return {key,
            warp_.location(),
            "in " + block_.grid.task.what + ", " + own.who() + " " + verb_for(request_.kind) +
                " byte " + std::to_string(access_.offsets[lane]) + " of " +
                cudasim::describe(*region_) + ", and " + other_deed +
                ", with nothing to say which comes first. " + advice,
            {own.party(access_.offsets[lane]), other}};
  }

  RaceChecker& checker_;
  const Access& access_;
  const Request& request_;
  const Warp& warp_;
  Block& block_;
  const Event event_;
  const bool is_store_, meets_atomics_;
  Precedence precedence_;

  Region* region_ = nullptr;
  std::uint32_t number_ = 0;  // of the event
};

}  // namespace

void RaceChecker::on_launch(Grid& grid) {
  if (machine.tasks.unfinished() <= 1) {
    while (!launches_.empty() && launches_.front()->task->is_before(machine.host))
      launches_.pop_front();
  }
  launches_.push_back(grid.record);
}

const LaunchRecord* RaceChecker::launch_of(std::uint32_t block) const {
  const auto after =
      std::partition_point(launches_.begin(), launches_.end(),
                           [=](const auto& launch) { return launch->first_serial <= block; });
  return after == launches_.begin() ? nullptr : std::prev(after)->get();
}

bool RaceChecker::is_flag_read(const Event& event) {
  if (event.kind() != AccessKind::volatile_read) return false;
  const auto [entry, is_new] = is_waited_for_.try_emplace(event.site);
  if (is_new) entry->second = is_waited_for(machine.program, event.site);
  return entry->second;
}

void RaceChecker::on_access(const Access& access) {
  const Request& request = access.request;
  has_narrow_atomics |=
      is_atomic(request.kind) &&
      request.scope < (machine.device_count() > 1 ? Scope::system : Scope::device);
  RaceCheck check(*this, access);
  for (const auto& [region, lanes] : access) check.check(*region, lanes);
}

// A block's shared memory ends with the block, so it must know that its neighbours are done with
// it.
void RaceChecker::on_block_exit(Block& block) {
  const Visitors* visitors = block.part_if_made<Visitors>();
  if (!visitors) return;
  Clock known = block.order.acquired.seen;
  for (const Warp& warp : block.warps) {
    known.join(warp.order.acquired.seen);
    for (const ThreadOrder& thread : warp.order.threads) known.join(thread.acquired.seen);
  }
  const LaunchRecord& launch = *block.grid.record;
  for (const auto& [warp, last] : *visitors) {
    const auto& [event, lane] = last;
    if (covers(known, event, lane)) continue;
    machine.findings.note(
        {{Fault::use_after_free, event.site},
         launch.location_of(event.site),
         "in " + launch.task->what + ", " + ThreadAccess{event, lane, launch}.who() + " " +
             verb_for(event.kind()) + " the shared memory of block " + std::to_string(block.rank) +
             " of the cluster, which may have exited by then. Sync the cluster after the last such "
             "access, "
             "before any block returns.",
         {ThreadAccess{event, lane, launch}.party()}});
  }
}

}  // namespace cudasim
