// Counts memory traffic as a GPU would see it: by request, one instruction of one warp.
#pragma once

#include "cudasim.h"
#include "machine/machine.h"

namespace cudasim {

class Profiler : public Listener {
 public:
  // Counts while it lives.
  class Recording {
   public:
    explicit Recording(Profiler& profiler);
    ~Recording();
    Recording(const Recording&) = delete;
    Recording& operator=(const Recording&) = delete;

    Counts total() const;
    std::vector<LineCounts> by_line() const;

   private:
    friend Profiler;
    struct AtSite {
      std::shared_ptr<const LaunchRecord> launch;
      Counts counts;
    };

    Profiler& profiler_;
    std::unordered_map<Site, AtSite> by_site_;
  };

  explicit Profiler(Machine& machine);

  void on_launch(Grid& grid) override;
  void on_access(const Access& access) override;
  void on_program_end() override;

  Launched launched;

 private:
  std::vector<Recording*> recordings_;
  std::optional<Recording> whole_program_;  // with CUDASIM_PROFILE
};

}  // namespace cudasim
