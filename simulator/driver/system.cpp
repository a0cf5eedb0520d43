#include "system.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <fstream>
#include <sstream>

#include "error.h"

extern char** environ;

namespace cudasim::compiler {
namespace {

Error failure(const std::string& action, int error_number) {
  return Error(Status::bad_input, "cudasim: cannot " + action + ": " + std::strerror(error_number));
}

}  // namespace

std::string read_file(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  if (!file) throw failure("read " + path, errno);
  if (std::filesystem::is_directory(path)) throw failure("read " + path, EISDIR);
  std::ostringstream text;
  text << file.rdbuf();
  return text.str();
}

void write_file(const std::string& path, const std::string& text) {
  std::ofstream file(path, std::ios::binary);
  if (!(file << text).flush()) throw failure("write " + path, errno);
}

ScratchFolder::ScratchFolder() {
  std::string pattern = std::filesystem::temp_directory_path() / "cudasim-XXXXXX";
  if (!mkdtemp(pattern.data())) throw failure("create " + pattern, errno);
  folder_ = pattern;
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(folder_, ignored);
}

std::string ScratchFolder::new_path(const std::string& extension) {
  return folder_ / (std::to_string(++paths_made_) + extension);
}

bool run_command(const std::vector<std::string>& command, const std::string& output,
                 const std::string& log) {
  std::vector<char*> words;
  words.reserve(command.size() + 1);
  for (const std::string& word : command) words.push_back(const_cast<char*>(word.c_str()));
  words.push_back(nullptr);

  posix_spawn_file_actions_t redirections;
  posix_spawn_file_actions_init(&redirections);
  constexpr int create = O_WRONLY | O_CREAT | O_TRUNC;
  posix_spawn_file_actions_addopen(&redirections, STDOUT_FILENO, output.c_str(), create, 0600);
  posix_spawn_file_actions_addopen(&redirections, STDERR_FILENO, log.c_str(), create, 0600);
  pid_t child;
  const int error_number =
      posix_spawnp(&child, words[0], &redirections, nullptr, words.data(), environ);
  posix_spawn_file_actions_destroy(&redirections);
  if (error_number != 0) throw failure("run " + command[0], error_number);

  int status;
  if (waitpid(child, &status, 0) < 0) throw failure("wait for " + command[0], errno);
  return WIFEXITED(status) && WEXITSTATUS(status) == 0;
}

}  // namespace cudasim::compiler
