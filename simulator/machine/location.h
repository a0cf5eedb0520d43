// Places in the user's source.
#pragma once

#include <string>
#include <tuple>
#include <vector>

#include "machine/system.h"

namespace cudasim {

struct SourceLine {
  std::string file;
  int line = 0;
  bool is_library = false;  // the simulator's, CCCL's or the system's: no place to report a fault

  std::string text() const;
  bool operator<(const SourceLine& other) const {
    return std::tie(file, line) < std::tie(other.file, other.line);
  }
};

// A chain of calls, innermost first. Finding the lines of host code is slow, so it is put off until
// there is a report to print.
class Location {
 public:
  Location() = default;

  // In a kernel. If all its lines are a library's, the fault is put where the host launched it.
  Location(std::vector<SourceLine> lines, const Location& launch);

  // The calls now on this host thread's stack.
  static Location of_host_call();

  // Finds the lines of many at once, which is far quicker than one by one.
  static void prepare(const std::vector<Location>& locations);

  // The innermost line that is the user's.
  SourceLine resolve() const;

  // The user's lines that called it. Host code gives only one, and only for a line in another file.
  std::vector<SourceLine> callers() const;

  const std::vector<Address>& host_calls() const { return host_calls_; }

 private:
  std::vector<SourceLine> user_lines() const;

  std::vector<SourceLine> device_lines_;
  std::vector<Address> host_calls_;
};

}  // namespace cudasim
