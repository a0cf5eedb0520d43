// The cases and limits of the FP32 product's ladder. A rung keeps the limits of those below it.
#pragma once

#include <algorithm>

#include "matmul_cases.hpp"

namespace grader::fp32 {

enum Rung { register_tiles, wide_loads, double_buffering, split_k };

inline std::uint64_t bytes_read(const Activity::Instruction& one) {
  return one.executed.global.read + one.executed.shared.read;
}

// A copy that fills with zeros reads less than its width, but writes all of it.
inline std::uint64_t bytes_read_narrowly(const Activity::Instruction& one) {
  const std::uint64_t moved = std::max(bytes_read(one), one.executed.shared.written);
  return moved < 16 * one.executed.threads ? bytes_read(one) : 0;
}

// For 128 x 128 x 128. The rung's own limits come first, as the first that is broken is explained.
inline void set_limits(Trial& trial, Rung rung) {
  const std::string unsplit = rung == split_k ? " And leave a k as short as 128 unsplit." : "";
  if (rung >= double_buffering) {
    trial.limit(tally::bytes_waited_for(), 50,
                "each slice is stored as soon as it is asked for. Ask for the next one, multiply "
                "the present one, and only then store what has arrived." +
                    unsplit);
    trial.limit(tally::idle_barriers(), 35,
                "there are two barriers for each slice. With two buffers, used in turn, one is "
                "enough." +
                    unsplit);
  }
  if (rung >= wide_loads) {
    trial.limit(
        Tally{"of the bytes are read by loads of under 16 bytes", bytes_read_narrowly, bytes_read},
        1,
        "floats are loaded one at a time. Load a float4, from global and from shared "
        "memory. For that, keep A's slice transposed." +
            unsplit);
    trial.limit(Cost::bank_conflicts, 0,
                "lanes meet in a bank. If they store, give each row of the slice spare words. If "
                "they load, let neighbouring lanes take neighbouring quads.");
  }
  // A thread with 4 x 4 sums reads 2 bytes for each multiply-add, and one with 4 x 2 reads 3.
  trial.limit(Tally{"bytes from shared and global memory", bytes_read}, 5'500'000,
              "each value that is read feeds too few multiply-adds. Let a thread keep at least 4 x "
              "4 sums, and copy its piece of A's column and of B's row into registers first.");
  trial.limit(Cost::global_sectors, 30'000,
              "each value is fetched too often, or the fetches are strided. Let a block fetch "
              "slices of A and B once, along their rows, for a tile of at least 32 x 32.");
}

inline void add_cases(Exam& exam, Rung rung) {
  // Rows of whole quads and of broken ones, with an edge in each direction.
  std::vector<ProductShape> shapes{{1, 1, 1}, {3, 4, 8}, {5, 7, 21}, {33, 20, 44}, {131, 134, 4}};
  if (!on_simulator()) shapes.insert(shapes.end(), {{515, 260, 132}, {257, 387, 1029}});
  for (const ProductShape shape : shapes) {
    exam.add(shape.text(), [shape](Trial& trial) { try_shape(trial, shape); });
  }
  constexpr ProductShape counted{128, 128, 128};
  exam.add(counted.text(), [=](Trial& trial) {
    set_limits(trial, rung);
    try_shape(trial, counted);
  });
}

inline void add_timed_case(Exam& exam, ProductShape shape) {
  exam.add_timed(shape.text(), [shape](Trial& trial) { try_large(trial, shape); });
}

}  // namespace grader::fp32
