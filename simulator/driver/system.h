// Files and child processes.
#pragma once

#include <sys/types.h>

#include <filesystem>
#include <string>
#include <vector>

namespace cudasim::driver {

using Arguments = std::vector<std::string>;

Arguments operator+(Arguments first, const Arguments& second);

// Both throw Error, naming the path.
std::string read_file(const std::string& path);
void write_file(const std::string& path, const std::string& text);

std::string full_path(const std::string& path);

// An environment variable's value; empty if it is not set.
std::string environment(const char* name);

// The folders of PATH.
std::vector<std::filesystem::path> program_folders();
bool is_installed(const std::string& program);

// A temporary folder that is removed with all that is in it, and the commands that work in it.
class Workshop {
 public:
  explicit Workshop(bool shows_commands,
                    const std::filesystem::path& parent = std::filesystem::temp_directory_path());
  ~Workshop();
  Workshop(const Workshop&) = delete;
  Workshop& operator=(const Workshop&) = delete;

  std::string new_path(const std::string& extension);
  std::string new_file(const std::string& extension, const std::string& text);
  bool holds(const std::string& path) const { return path.rfind(folder_ / "", 0) == 0; }
  bool shows_commands() const { return shows_commands_; }

 private:
  std::filesystem::path folder_;
  int paths_made_ = 0;
  bool shows_commands_;
};

struct Outcome {
  bool succeeded;
  std::string messages;  // stdout and stderr
};

// A command that runs, with no shell between, while the driver goes on.
class Process {
 public:
  Process(const Arguments& command, Workshop& workshop);
  ~Process();  // ends it, if nobody has waited for it
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;

  Outcome wait();

 private:
  std::string program_, log_;
  pid_t id_ = 0;
};

// Passes on what the command prints, and throws Error if it fails.
void run_or_fail(const Arguments& command, Workshop& workshop);

}  // namespace cudasim::driver
