#include "checkers/races/history.h"

#include <algorithm>

namespace cudasim {

void Page::split_cells(std::size_t low_bits) {
  const int finer = shift_ - __builtin_ctzll(low_bits);
  shift_ -= finer;
  for (std::unique_ptr<Mark[]>& slot : slots_) {
    if (!slot) continue;
    auto split = std::make_unique<Mark[]>(cell_count());
    for (std::size_t cell = 0; cell < cell_count(); ++cell) split[cell] = slot[cell >> finer];
    slot = std::move(split);
  }
}

History::History(EventLog& log, std::size_t size)
    : log_(log), size_(size), pages_(make_zeroed<Page*>(size / Page::size + 1)) {
  log.histories_.insert(this);
}

History::~History() { log_.histories_.erase(this); }

Page& History::make_page(std::size_t offset) {
  const std::size_t start = offset / Page::size * Page::size;
  return *made_.emplace_back(std::make_unique<Page>(std::min(Page::size, size_ - start)));
}

std::uint32_t EventLog::add(const Event& event) {
  std::uint32_t& recent = recent_[event.site % recent_.size()];
  const Event& last = events_[recent];
  if (last.site == event.site && last.block == event.block && last.time == event.time &&
      last.warp == event.warp && last.agent == event.agent && last.kind() == event.kind()) {
    return recent;
  }
  if (unused_.empty() && events_.size() >= collect_at_) collect_garbage();
  if (unused_.empty()) {
    events_.push_back(event);
    return recent = std::uint32_t(events_.size() - 1);
  }
  recent = unused_.back();
  unused_.pop_back();
  events_[recent] = event;
  return recent;
}

void EventLog::collect_garbage() {
  std::vector<char> is_named(events_.size());
  std::size_t cells = 0;
  for (const History* history : histories_) {
    for (const std::unique_ptr<Page>& page : history->made_) {
      for (int slot = 0; slot < Page::slot_count; ++slot) {
        const Mark* marks = page->recorded(Page::Slot(slot));
        const std::size_t count = marks ? page->cell_count() : 0;
        for (std::size_t cell = 0; cell < count; ++cell) is_named[event_in(marks[cell])] = true;
        cells += count;
      }
    }
  }
  for (auto number = std::uint32_t(events_.size() - 1); number > 0; --number) {
    if (!is_named[number]) unused_.push_back(number);
  }
  recent_ = {};
  // Enough new events come before the next search to pay for it.
  const std::size_t named = events_.size() - unused_.size();
  collect_at_ = std::max(collect_at_, 2 * named + cells / 16);
}

}  // namespace cudasim
