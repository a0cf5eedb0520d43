#include "checkers/leaks.h"

namespace cudasim {

void LeakChecker::on_program_end() {
  std::map<std::vector<Address>, std::vector<const Region*>> by_calls;
  for (const Region* region : machine_.memory.allocations()) {
    if (!region->allocated_at.host_calls().empty())
      by_calls[region->allocated_at.host_calls()].push_back(region);
  }
  for (const auto& [calls, regions] : by_calls) {
    if (regions.size() < 2) continue;
    std::size_t bytes = 0;
    for (const Region* region : regions) bytes += region->size;
    machine_.findings.remark(regions[0]->allocated_at,
                             std::to_string(regions.size()) + " allocations made here, of " +
                                 std::to_string(bytes) +
                                 " bytes in all, were never freed. Free each after its last use, "
                                 "or allocate once and use it again.",
                             "warning: leak");
  }
}

}  // namespace cudasim
