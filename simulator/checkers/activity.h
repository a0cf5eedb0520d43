// Records what work does: the instructions that it executes, the threads that share it, and the
// bytes that pass between host and device. It listens only while it lives.
#pragma once

#include <unordered_map>

#include "checkers/overlap.h"
#include "cudasim/activity.h"
#include "machine/machine.h"

namespace cudasim {

class ActivityRecorder : public Listener {
 public:
  explicit ActivityRecorder(Machine& machine);
  ~ActivityRecorder() override;
  ActivityRecorder(const ActivityRecorder&) = delete;
  ActivityRecorder& operator=(const ActivityRecorder&) = delete;

  void on_launch(Grid& grid) override;
  void on_grid_end(Grid& grid) override;
  void on_block_exit(Block& block) override;
  void on_instruction(Warp& warp, Site site, Lanes lanes) override;
  void on_wait(Warp& warp, const View& learned) override { overlap_.note_wait(warp, learned); }
  void on_access(const Access& access) override;
  void on_transfer(Task& task, const Transfer& transfer) override;
  void on_allocation(Region& region) override;

  Activity finish();

 private:
  struct Running {
    std::size_t launch;  // its place in the activity

    // The managed and pinned memory that it has touched, and whether it wrote there.
    std::vector<std::pair<const Region*, bool>> shared_with_host{};
  };

  struct AtSite {
    Executed executed;
    bool is_decoded = false, is_barrier = false;
    std::uint32_t multiply_adds = 0;  // by each lane
  };

  AtSite& at_site(Site site);
  const ptx::Statement& statement_at(Site site) const;
  std::string line_at(Site site) const;
  Activity::Allocation& allocation_of(const Region& region);
  void note_shared_with_host(Running& running, const Region& region, bool writes);
  void hand_over(bool is_to_device, const char* first, const Extent& shape);
  void gather_instructions();
  std::int64_t bytes_allocated() const;

  Machine& machine_;
  Activity activity_;
  std::vector<AtSite> by_site_;
  Overlap overlap_{
      [this](Site load, std::uint64_t bytes) { at_site(load).executed.hidden_bytes += bytes; }};
  std::unordered_map<const Grid*, Running> running_;
  std::unordered_map<const Region*, std::size_t> allocation_numbers_;
  std::vector<Address> new_allocations_;
  std::size_t bytes_handed_over_ = 0;
  const std::int64_t bytes_at_start_ = bytes_allocated();
};

}  // namespace cudasim
