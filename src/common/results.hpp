// What a lesson measured, and its JSON form. docs/results/README.md describes the fields.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "text.hpp"

namespace ladder {

// What one run of a step accomplishes, which turns its time into a rate.
struct Work {
  static Work bytes(double read_plus_written) {
    return {read_plus_written / 1e9, "GB/s", read_plus_written};
  }
  static Work flops(double count) { return {count / 1e12, "TFLOP/s", 0}; }
  static Work items(double count, const std::string& plural) {
    return {count / 1e6, "M " + plural + "/s", 0};
  }

  double rate(double milliseconds) const { return amount / (milliseconds / 1e3); }

  double amount;
  std::string unit;
  double bytes_moved;  // for the cache mark; zero where it is not known
};

struct Timing {
  // The median shrugs off the odd slow run, which would drag a mean.
  static Timing of(std::vector<double> samples_ms) {
    std::sort(samples_ms.begin(), samples_ms.end());
    const size_t last = samples_ms.size() - 1;
    return {(samples_ms[last / 2] + samples_ms[last - last / 2]) / 2,
            samples_ms[last - last / 4] - samples_ms[last / 4]};
  }

  double median_ms;
  double spread_ms;  // the width of the middle half of the samples
};

// What the simulator reports in place of a time: totals for one run of a step, then means.
struct AccessCounts {
  uint64_t global_bytes;  // in whole sectors, as the hardware moves them
  uint64_t shared_wavefronts, bank_conflicts, atomics, launches;
  double sector_efficiency;  // the share of global_bytes that the lanes asked for
  double sectors_per_request, active_lanes;
};

// One step of one experiment.
struct Row {
  std::string experiment, size, step;
  Work work{};
  bool baseline = false;
  bool verified = false;
  bool cached = false;  // the data fits in L2, so the rate is not that of main memory
  std::optional<Timing> timing;
  std::optional<AccessCounts> counts;
};

struct Results {
  std::string lesson, gpu, toolkit, commit;
  std::vector<Row> rows;
};

// Written by hand so that a lesson builds with nothing but nvcc.
namespace json {

inline std::string quoted(const std::string& text) {
  std::string escaped = "\"";
  for (const char letter : text) {
    const bool special = letter == '"' || letter == '\\' || (letter >= 0 && letter < ' ');
    escaped += special ? format("\\u%04x", letter) : std::string(1, letter);
  }
  return escaped + '"';
}

inline std::string field(const char* name, const std::string& value) {
  return format(", \"%s\": %s", name, value.c_str());
}

inline std::string boolean(bool value) { return value ? "true" : "false"; }

inline std::string of(const std::string& lesson, const Row& row) {
  std::string fields = "\"lesson\": " + quoted(lesson) +
                       field("experiment", quoted(row.experiment)) +
                       field("step", quoted(row.step)) + field("baseline", boolean(row.baseline)) +
                       field("size", quoted(row.size)) + field("verified", boolean(row.verified));
  if (row.timing) {
    fields += field("median_ms", format("%.6g", row.timing->median_ms)) +
              field("spread_ms", format("%.3g", row.timing->spread_ms)) +
              field("rate", format("%.6g", row.work.rate(row.timing->median_ms))) +
              field("unit", quoted(row.work.unit)) + field("cached", boolean(row.cached));
  } else {
    fields += field("median_ms", "null");
  }
  if (row.counts) {
    const AccessCounts& counts = *row.counts;
    fields += field("sectors_per_request", format("%.6g", counts.sectors_per_request)) +
              field("bank_conflicts", std::to_string(counts.bank_conflicts)) +
              field("active_lanes", format("%.6g", counts.active_lanes)) +
              field("global_bytes", std::to_string(counts.global_bytes)) +
              field("sector_efficiency", format("%.6g", counts.sector_efficiency)) +
              field("shared_wavefronts", std::to_string(counts.shared_wavefronts)) +
              field("atomics", std::to_string(counts.atomics)) +
              field("launches", std::to_string(counts.launches));
  }
  return "{" + fields + "}";
}

inline std::string of(const Results& results) {
  std::string rows;
  for (const Row& row : results.rows)
    rows += (rows.empty() ? "\n  " : ",\n  ") + of(results.lesson, row);
  return "{\"gpu\": " + quoted(results.gpu) + field("toolkit", quoted(results.toolkit)) +
         field("commit", quoted(results.commit)) + ", \"rows\": [" + rows + "\n]}\n";
}

}  // namespace json
}  // namespace ladder
