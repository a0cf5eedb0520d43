// The lines of an experiment's table.
#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <string>

#include "results.hpp"
#include "text.hpp"

namespace ladder::table {

constexpr int name_width = 34;
constexpr int bar_width = 20;

inline std::string name_cell(const std::string& name) {
  return format("  %-*s", name_width, name.c_str());
}

constexpr const char* counts_layout = " %10s %10s %10s %9s %6s %8s %8s";

inline std::string counts_heading() {
  return name_cell("") +
         format(counts_layout, "global", "sector", "shared", "bank", "active", "global", "kernel") +
         "\n" + name_cell("step") +
         format(counts_layout, "bytes", "efficiency", "wavefronts", "conflicts", "lanes", "atomics",
                "launches");
}

// A mean over no requests is a dash.
inline std::string counts_cells(const AccessCounts& counts) {
  const std::string efficiency =
      counts.global_bytes > 0 ? format("%.0f%%", 100 * counts.sector_efficiency) : "-";
  const std::string lanes = counts.active_lanes > 0 ? format("%.1f", counts.active_lanes) : "-";
  return format(counts_layout, std::to_string(counts.global_bytes).c_str(), efficiency.c_str(),
                std::to_string(counts.shared_wavefronts).c_str(),
                std::to_string(counts.bank_conflicts).c_str(), lanes.c_str(),
                std::to_string(counts.atomics).c_str(), std::to_string(counts.launches).c_str());
}

inline std::string heading(const Row& first, bool simulated) {
  const std::string title = format("\n%s, %s%s\n", first.experiment.c_str(), first.size.c_str(),
                                   first.cached ? " (cached: the data fits in L2)" : "");
  if (simulated) return title + counts_heading();
  return title + name_cell("step") +
         format(" %9s %6s %11s %8s", "ms", "spread", first.work.unit.c_str(),
                first.baseline ? "share" : "speed-up");
}

// A share of the baseline fills the bar at 100%. A speed-up gains three marks each time it doubles.
inline std::string comparison(const Row& row, const Row& yardstick) {
  const double ratio = yardstick.timing->median_ms / row.timing->median_ms;
  const double marks = yardstick.baseline ? ratio * bar_width : 2 + 3 * std::log2(ratio);
  const std::string bar(std::clamp<long>(std::lround(marks), 0, bar_width), '#');
  return (yardstick.baseline ? format("%7.1f%%", 100 * ratio) : format("%7.2fx", ratio)) +
         format(" %-*s", bar_width, bar.c_str());
}

// `yardstick` is the first row that was timed.
inline std::string line(const Row& row, const std::optional<Row>& yardstick) {
  std::string cells = name_cell(row.step);
  if (row.counts) cells += counts_cells(*row.counts);
  if (row.timing && yardstick) {
    const double median = row.timing->median_ms, rate = row.work.rate(median);
    cells += format(" %9.4f %5.1f%% %11.*f ", median, 100 * row.timing->spread_ms / median,
                    rate < 10 ? 3 : 1, rate) +
             comparison(row, *yardstick);
  }
  return cells;
}

}  // namespace ladder::table
