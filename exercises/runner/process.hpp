// Runs a program that may crash, hang or print without end, and outlives it.
#pragma once

#include <functional>
#include <optional>

#include "runner/words.hpp"

namespace runner {

// Thrown after Ctrl-C and its like, so that children and files are cleaned up.
struct Interrupted {
  int signal;
};
void catch_interruptions();

// Throws Interrupted, if that is due.
void sleep_milliseconds(int count);

class ScratchFolder {
 public:
  ScratchFolder();
  ~ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;

  const fs::path& path() const { return path_; }

 private:
  fs::path path_;
};

// Waits until no other thread or process holds one on the same file.
class FileLock {
 public:
  explicit FileLock(const fs::path& path);

 private:
  ladder::File file_;
};

struct Ending {
  enum class How { exited, signalled, out_of_time, out_of_memory } how = How::exited;
  int code = 0;  // the status, the signal, or nothing
  double seconds_allowed = 0;

  bool has_status(Status status) const { return how == How::exited && code == int(status); }
  bool succeeded() const { return has_status(Status::verified); }
};

// A socket to the child, apart from what it prints.
struct Channel {
  int descriptor;  // in the child
  std::string first_packet;
  // Returns true to answer the packet with a byte, and restart the clock.
  std::function<bool(const std::string&)> on_packet;
};

struct Job {
  Words command;
  fs::path folder;  // to work and keep temporary files in
  // CPU time counts, so that a busy machine changes no verdict. A sleeper gets six times this.
  double seconds;
  // Takes each line of stdout and stderr, before any packet that was sent after it.
  std::function<void(const std::string&)> on_line;
  std::optional<Channel> channel = {};  // a program that has none is a compiler, or some such tool
};

Ending supervise(const Job& job);

struct Reply {
  int status;
  std::string output;
};

// Runs a script of our own, with no limits. It shares our stdin and stderr.
Reply ask(const Words& command);

}  // namespace runner
