// What the race checker remembers: for each cell of memory, the accesses that a later one could
// race with. A cell holds only a mark, which names an event and one of its lanes, so it takes 4
// bytes.
#pragma once

#include <unordered_set>

#include "machine/machine.h"

namespace cudasim {

// An instruction of one warp, between two of its synchronisations.
struct Event {
  std::uint32_t block;  // a serial number
  Time time;
  Site site;
  Agent agent;
  std::uint8_t warp : 5;
  std::uint8_t is_after_fence : 1;
  std::uint8_t uses_async_proxy : 1;
  std::uint8_t kind_number : 3;
  std::uint8_t scope_number : 2;

  AccessKind kind() const { return AccessKind(kind_number); }
  Scope scope() const { return Scope(scope_number); }
};

using Mark = std::uint32_t;  // 0 for none
inline Mark mark_of(std::uint32_t event, int lane) { return event * warp_size + lane; }
inline std::uint32_t event_in(Mark mark) { return mark / warp_size; }
inline int lane_in(Mark mark) { return int(mark % warp_size); }

// Each of the five slots has an array of its own, made on first use, so that a kernel's input pays
// for reads only and its output for writes.
class Page {
 public:
  // Of many concurrent reads, or atomics, two are kept: the oldest and the newest. At least one of
  // them is by another thread than any write that follows.
  enum Slot { last_write, first_read, other_read, first_atomic, other_atomic, slot_count };
  static constexpr std::size_t size = 4096;

  explicit Page(std::size_t used) : used_(used) {}

  // Cells start at 16 bytes, and shrink until every access so far covers whole cells.
  int shift() const { return shift_; }
  void fit(std::size_t low_bits) {
    if (low_bits & ((std::size_t{1} << shift_) - 1)) split_cells(low_bits);
  }
  std::size_t cell_count() const { return (used_ + 15) / 16 * 16 >> shift_; }

  Mark* recorded(Slot slot) const { return slots_[slot].get(); }  // null if there is nothing
  Mark* recording(Slot slot) {
    if (!slots_[slot]) slots_[slot] = std::make_unique<Mark[]>(cell_count());
    return slots_[slot].get();
  }

 private:
  void split_cells(std::size_t low_bits);

  std::size_t used_;
  int shift_ = 4;
  std::array<std::unique_ptr<Mark[]>, slot_count> slots_;
};

class EventLog;

// A part of each region that a kernel has touched.
class History {
 public:
  History(EventLog& log, std::size_t size);
  ~History();
  History(const History&) = delete;
  History& operator=(const History&) = delete;

  Page* page_if_made(std::size_t offset) const { return pages_[offset / Page::size]; }
  Page& page_at(std::size_t offset) {
    Page*& page = pages_[offset / Page::size];
    if (!page) page = &make_page(offset);
    return *page;
  }

  template <class Visit>
  void for_each_cell(std::size_t offset, std::size_t size, Visit visit) {
    for (const std::size_t end = offset + size; offset < end;) {
      Page& page = page_at(offset);
      page.fit(offset | end);
      visit(page, offset % Page::size >> page.shift());
      offset += std::size_t{1} << page.shift();
    }
  }

 private:
  friend EventLog;
  Page& make_page(std::size_t offset);

  EventLog& log_;
  std::size_t size_;
  ZeroedArray<Page*> pages_;
  std::vector<std::unique_ptr<Page>> made_;
};

// The events that marks name. When it has grown enough, those that no mark names any more are
// reused.
class EventLog {
 public:
  const Event& operator[](std::uint32_t number) const { return events_[number]; }

  // Gives the same number as last time for the same event, as in a loop with no barrier.
  std::uint32_t add(const Event& event);

 private:
  friend History;
  void collect_garbage();

  std::vector<Event> events_{Event{}};
  std::vector<std::uint32_t> unused_;
  std::array<std::uint32_t, 256> recent_{};
  std::size_t collect_at_ = 1 << 16;
  std::unordered_set<const History*> histories_;
};

}  // namespace cudasim
