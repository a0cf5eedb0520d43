// Races in which the later access is a copy's, a fill's, a library's or the host's.
#include <algorithm>

#include "checkers/races/precedence.h"

namespace cudasim {
namespace {

template <class T, class Predicate>
void drop_if(std::vector<T>& items, Predicate drop) {
  items.erase(std::remove_if(items.begin(), items.end(), drop), items.end());
}

std::optional<std::size_t> first_overlap(const Extent& a, const Extent& b) {
  if (a.end() <= b.offset || b.end() <= a.offset) return std::nullopt;
  for (std::size_t row = 0; row < a.rows; ++row) {
    const std::size_t first = a.offset + row * a.pitch;
    if (b.overlaps(first, a.width)) return std::max(first, b.offset);
  }
  return std::nullopt;
}

bool encloses(const Extent& outer, const Extent& inner) {
  if (outer.rows == 1) return outer.offset <= inner.offset && inner.end() <= outer.end();
  return outer.offset == inner.offset && outer.pitch == inner.pitch && outer.width >= inner.width &&
         outer.rows >= inner.rows;
}

std::string explain_race(const std::string& who, const char* verb, const Region& region,
                         std::size_t offset, const std::string& other_deed) {
  return who + " " + verb + " byte " + std::to_string(offset) + " of " + describe(region) +
         ", and " + other_deed + ", with nothing to say which comes first. ";
}

}  // namespace

Users& RaceChecker::pruned_users_of(Region& region) {
  Users& users = region.part<Users>();
  if (machine.tasks.unfinished() <= 1) {
    drop_if(users.touches, [&](const Touch& touch) { return touch.task->is_before(machine.host); });
    drop_if(users.kernels,
            [&](const TaskHandle& kernel) { return kernel->is_before(machine.host); });
  }
  return users;
}

const std::vector<Touch>& RaceChecker::rivals_of(const Grid& grid, Region& region) {
  Users& users = region.part<Users>();
  if (std::exchange(users.launch_of_rivals, grid.record->first_serial) == grid.record->first_serial)
    return users.rivals;

  pruned_users_of(region);
  const Task& task = grid.task;
  drop_if(users.kernels, [&](const TaskHandle& kernel) {
    return kernel.get() == &task || kernel->is_before(task.awaited);
  });
  users.kernels.push_back(grid.record->task);
  users.rivals = users.touches;
  drop_if(users.rivals, [&](const Touch& touch) { return touch.task->is_before(task.before); });
  region.is_watched = true;
  return users.rivals;
}

std::optional<RaceChecker::Rival> RaceChecker::find_rival(const Outsider& outsider) {
  const Users& users = pruned_users_of(*outsider.extent.region);
  for (const Touch& touch : users.touches) {
    if (!touch.writes && is_read(outsider.kind)) continue;
    const std::optional<std::size_t> offset = first_overlap(outsider.extent, touch.extent);
    // The host may watch a flag that a copy will set.
    if (!offset || touch.task->is_before(outsider.knows) ||
        (!is_plain(outsider.kind) && is_read(outsider.kind)))
      continue;
    const Task& task = *touch.task;
    return Rival{&task, *offset, [&task, verb = touch.verb] {
                   return task.what + " at " + task.where.resolve().text() + " " + verb + " it";
                 }};
  }
  const auto is_over = [&](const TaskHandle& kernel) { return kernel->is_before(outsider.knows); };
  return std::all_of(users.kernels.begin(), users.kernels.end(), is_over)
             ? std::nullopt
             : find_rival_thread(outsider);
}

std::optional<RaceChecker::Rival> RaceChecker::find_rival_thread(const Outsider& outsider) {
  const Extent& extent = outsider.extent;
  const History* history = extent.region->part_if_made<History>();
  std::uint32_t cleared = 0;
  const auto races_with = [&](Mark mark) {
    if (!mark || event_in(mark) == cleared) return false;
    const Event& event = events[event_in(mark)];
    const LaunchRecord* launch = launch_of(event.block);
    const bool are_both_special = !is_plain(outsider.kind) && !is_plain(event.kind());
    const bool is_too_narrow =
        is_atomic(outsider.kind) && is_atomic(event.kind()) && event.scope() < Scope::system;
    const bool is_polled =
        outsider.is_copy && (event.kind() == AccessKind::atomic_read || is_flag_read(event));
    if (!launch || launch->task->is_before(outsider.knows) ||
        (are_both_special && !is_too_narrow) || is_polled) {
      cleared = event_in(mark);
      return false;
    }
    return !covers(outsider.knows, event, lane_in(mark));
  };

  for (std::size_t row = 0; history && row < extent.rows; ++row) {
    for (std::size_t offset = extent.offset + row * extent.pitch, end = offset + extent.width;
         offset < end;) {
      const std::size_t page_end = std::min(end, (offset / Page::size + 1) * Page::size);
      const Page* page = history->page_if_made(offset);
      for (int slot = 0; page && slot < Page::slot_count; ++slot) {
        const Mark* marks = page->recorded(Page::Slot(slot));
        if (!marks ||
            (is_read(outsider.kind) && (slot == Page::first_read || slot == Page::other_read)))
          continue;
        for (std::size_t at = offset; at < page_end;
             at = ((at >> page->shift()) + 1) << page->shift()) {
          const Mark mark = marks[at % Page::size >> page->shift()];
          if (!races_with(mark)) continue;
          const ThreadAccess other{events[event_in(mark)], lane_in(mark),
                                   *launch_of(events[event_in(mark)].block)};
          const Task& task = *other.launch.task;
          return Rival{
              &task, at,
              [&task, other] {
                return task.what + ", launched at " + task.where.resolve().text() + ", " +
                       verb_for(other.event.kind()) + " it at " + other.where();
              },
              other.event.kind() == AccessKind::atomic && other.event.scope() == Scope::system,
              other.party(at)};
        }
      }
      offset = page_end;
    }
  }
  return std::nullopt;
}

std::string RaceChecker::describe_pending_write(const Extent& extent) {
  const auto rival = find_rival({machine.host, extent, AccessKind::read, false});
  return rival ? rival->deed() : "";
}

void RaceChecker::touch(Task& task, const Extent& extent, bool writes, const char* verb) {
  if (!extent.region) return;
  // A task's own accesses do not race, and `after` has the task itself.
  if (const auto rival =
          find_rival({task.after, extent, writes ? AccessKind::write : AccessKind::read, true})) {
    const FindingKey key{Fault::race, address_of(&task), address_of(rival->task)};
    if (!machine.findings.count_repeat(key)) {
      const std::string advice =
          task.is_hosts ? advice_for_host(*rival->task) : advice_between_tasks(*rival->task, task);
      machine.findings.note(
          {key,
           task.where,
           explain_race(task.what, verb, *extent.region, rival->offset, rival->deed()) + advice,
           {{&task}, rival->party}});
    }
  }

  Users& users = extent.region->part<Users>();
  users.launch_of_rivals = 0;
  extent.region->is_watched = true;
  // A host function goes through an array an element at a time.
  for (auto last = users.touches.rbegin();
       last != users.touches.rend() && last->task.get() == &task; ++last) {
    if (last->writes != writes || last->extent.rows > 1 || extent.rows > 1 ||
        extent.offset - last->extent.offset > last->extent.width)
      continue;
    last->extent.width = std::max(last->extent.end(), extent.end()) - last->extent.offset;
    return;
  }
  drop_if(users.touches, [&](const Touch& old) {
    return (writes || !old.writes) && encloses(extent, old.extent) &&
           old.task->is_before(task.after);
  });
  users.touches.push_back({task.shared_from_this(), extent, writes, verb});
}

void RaceChecker::on_transfer(Task& task, const Transfer& transfer) {
  touch(task, transfer.from, false, "reads");
  touch(task, transfer.to, true,
        transfer.kind == Transfer::allocation ? "allocates"
        : transfer.kind == Transfer::free     ? "frees"
                                              : "writes");
}

void RaceChecker::on_host_access(const HostAccess& access) {
  Region& region = access.region;
  const Extent extent{&region, access.offset, access.size};
  if (Task* function = machine.host_function)
    return touch(*function, extent, !is_read(access.kind), verb_for(access.kind));

  const Address address = region.begin + access.offset;
  if (access.kind == AccessKind::atomic) updated_by_host_.insert(address);
  if (const auto rival = find_rival({machine.host, extent, access.kind, false})) {
    const auto explain = [&] {
      return explain_race("host code", verb_for(access.kind), region, rival->offset,
                          rival->deed()) +
             advice_for_host(*rival->task);
    };
    // A plain read may turn out to give a compare-and-swap its first guess, so its verdict waits.
    const auto is_first_guess = [this, address] { return updated_by_host_.count(address) > 0; };
    const FindingKey key{Fault::race, access.site};
    if (access.kind != AccessKind::read || !rival->is_system_atomic) {
      machine.findings.report_on_host(Fault::race, access.site, explain, rival->party);
    } else if (!is_first_guess() && !machine.findings.count_repeat(key)) {
      machine.findings.note(
          {key, Location::of_host_call(), explain(), {{}, rival->party}, is_first_guess});
    }
  }
  Users& users = region.part<Users>();
  if (users.touches.empty() && users.kernels.empty()) {
    users.launch_of_rivals = 0;
    region.is_watched = false;
  }
}

}  // namespace cudasim
