// What is missing between two accesses that race.
#pragma once

#include "checkers/races/history.h"

namespace cudasim {

struct ThreadAccess {
  const Event& event;
  int lane;
  const LaunchRecord& launch;

  std::string who() const;  // "thread (1,0,0) of block (0,0,0)", "a cp.async of thread ..."
  std::string where() const { return launch.location_of(event.site).resolve().text(); }
  Party party(std::optional<std::size_t> byte = std::nullopt) const {
    return launch.party(event.block, event.warp * warp_size + lane, event.site, byte);
  }
};

const char* verb_for(AccessKind kind);

std::string advice_within_launch(const ThreadAccess& earlier, const ThreadAccess& later,
                                 bool uses_mbarriers);
std::string advice_between_tasks(const Task& earlier, const Task& later);
std::string advice_for_host(const Task& earlier);

}  // namespace cudasim
