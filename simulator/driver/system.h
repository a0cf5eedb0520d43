// Files and child processes.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace cudasim::compiler {

// Both throw Error, naming the path.
std::string read_file(const std::string& path);
void write_file(const std::string& path, const std::string& text);

// A temporary folder that is removed with all that is in it.
class ScratchFolder {
 public:
  ScratchFolder();
  ~ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;

  std::string new_path(const std::string& extension);

 private:
  std::filesystem::path folder_;
  int paths_made_ = 0;
};

// Runs a command with no shell between, and returns whether it succeeded. Its stdout and stderr
// go to the two files.
bool run_command(const std::vector<std::string>& command, const std::string& output,
                 const std::string& log);

}  // namespace cudasim::compiler
