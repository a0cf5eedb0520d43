// All that the trace knows of a run.
#pragma once

#include "checkers/trace/host_order.h"
#include "checkers/trace/keeper.h"

namespace cudasim::trace {

// One side of a finding.
struct Side {
  Location where;
  std::optional<Witness> thread;
  std::optional<std::uint64_t> deed;
};

struct Report {
  std::string kind, text;
  Location where;
  bool is_planted;
  std::vector<Side> sides;
};

struct Run {
  Keeper keeper;
  HostOrder host;
  RequestSum traffic;
  std::vector<Report> reports;
  std::uint64_t reports_left_out = 0;
};

}  // namespace cudasim::trace
