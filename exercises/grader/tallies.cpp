#include "tallies.hpp"

namespace grader::tally {
namespace {

using Instruction = cudasim::Activity::Instruction;

Tally not_by(const std::string& pattern, const std::string& what, const Tally::Count& whole) {
  return {what + ' ' + pattern,
          [=](const Instruction& one) { return one.is(pattern) ? 0 : whole(one); }, whole};
}

std::uint64_t global_bytes_read(const Instruction& one) { return one.executed.global.read; }

}  // namespace

Tally barriers() {
  return {"barriers", [](const Instruction& one) { return one.executed.barriers; }};
}

Tally idle_barriers() {
  return {"of the barriers have no arithmetic since the one before",
          [](const Instruction& one) { return one.executed.idle_barriers; }, barriers().part, 0};
}

Tally bytes_waited_for() {
  return {"of the bytes from global memory arrive with no arithmetic meanwhile",
          [](const Instruction& one) { return global_bytes_read(one) - one.executed.hidden_bytes; },
          global_bytes_read};
}

Tally multiply_adds() {
  return {"multiply-adds", [](const Instruction& one) { return one.executed.multiply_adds; }};
}

Tally multiply_adds_not_by(const std::string& pattern) {
  return not_by(pattern, "of the multiply-adds are not done by", multiply_adds().part);
}

Tally shared_reads_not_by(const std::string& pattern) {
  return not_by(pattern, "of the bytes from shared memory are not read by",
                [](const Instruction& one) { return one.executed.shared.read; });
}

Tally global_reads_not_by(const std::string& pattern) {
  return not_by(pattern, "of the bytes from global memory are not read by", global_bytes_read);
}

}  // namespace grader::tally
