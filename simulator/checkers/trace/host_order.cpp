#include "checkers/trace/host_order.h"

namespace cudasim::trace {
namespace {

constexpr std::size_t deeds_around = 24, most_deeds = 2000;

}  // namespace

bool Deed::precedes(const Deed& later) const {
  if (!task) return number < later.number;
  return task->time > 0 && task->is_before(later.task ? later.task->awaited : later.knows);
}

void HostOrder::add(Deed deed) {
  deed.number = count_++;
  if (deed.number < keeps_until_ && kept_.size() < most_deeds) kept_.emplace(deed.number, deed);
  latest_.push_back(std::move(deed));
  if (latest_.size() > deeds_around) latest_.pop_front();
}

void HostOrder::add_task(const TaskHandle& task) {
  if (!task->what.empty()) add({0, task, task->what, task->where, {}});
}

void HostOrder::add_wait(const Clock& before, const Task& awaited) {
  if (before.covers(awaited.after)) return;
  Deed wait{0, nullptr, "the host waits", Location::of_host_call(), before};
  wait.knows.join(awaited.after);

  // One call may wait for several streams in turn.
  const Deed* last = latest_.empty() ? nullptr : &latest_.back();
  if (last && !last->task && last->where.host_calls() == wait.where.host_calls()) {
    kept_.erase(--count_);
    latest_.pop_back();
  }
  add(std::move(wait));
}

std::uint64_t HostOrder::add_host_access(const Location& where, const Clock& knows) {
  add({0, nullptr, "host code", where, knows});
  keep_latest();
  return count_ - 1;
}

void HostOrder::keep_latest() {
  for (const Deed& deed : latest_) {
    if (kept_.size() < most_deeds) kept_.emplace(deed.number, deed);
  }
  keeps_until_ = std::max(keeps_until_, count_ + deeds_around);
}

std::optional<std::uint64_t> HostOrder::keep(const Task& task) {
  keep_latest();
  for (auto deed = kept_.rbegin(); deed != kept_.rend(); ++deed) {
    if (deed->second.task.get() == &task) return deed->first;
  }
  return std::nullopt;
}

}  // namespace cudasim::trace
