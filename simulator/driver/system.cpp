#include "driver/system.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <iostream>
#include <sstream>
#include <utility>

#include "driver/error.h"

extern char** environ;

namespace cudasim::driver {
namespace {

Error failure(const std::string& action, int error_number) {
  return Error(Status::bad_input, "cudasim: cannot " + action + ": " + std::strerror(error_number));
}

}  // namespace

Arguments operator+(Arguments first, const Arguments& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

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

std::string full_path(const std::string& path) {
  return std::filesystem::absolute(path).lexically_normal();
}

std::string environment(const char* name) {
  const char* value = std::getenv(name);
  return value ? value : "";
}

std::vector<std::filesystem::path> program_folders() {
  std::vector<std::filesystem::path> folders;
  std::istringstream list(environment("PATH"));
  for (std::string folder; std::getline(list, folder, ':');) folders.emplace_back(folder);
  return folders;
}

bool is_installed(const std::string& program) {
  const auto can_run = [](const std::filesystem::path& path) {
    return access(path.c_str(), X_OK) == 0 && !std::filesystem::is_directory(path);
  };
  if (program.find('/') != std::string::npos) return can_run(program);
  const auto folders = program_folders();
  return std::any_of(folders.begin(), folders.end(),
                     [&](const auto& folder) { return can_run(folder / program); });
}

Workshop::Workshop(bool shows_commands, const std::filesystem::path& parent)
    : shows_commands_(shows_commands) {
  std::string pattern = parent / "cudasim-XXXXXX";
  if (!mkdtemp(pattern.data())) throw failure("create " + pattern, errno);
  folder_ = pattern;
}

Workshop::~Workshop() {
  std::error_code ignored;
  std::filesystem::remove_all(folder_, ignored);
}

std::string Workshop::new_path(const std::string& extension) {
  return folder_ / (std::to_string(++paths_made_) + extension);
}

std::string Workshop::new_file(const std::string& extension, const std::string& text) {
  std::string path = new_path(extension);
  write_file(path, text);
  return path;
}

Process::Process(const Arguments& command, Workshop& workshop)
    : program_(command.front()), log_(workshop.new_path(".log")) {
  std::vector<char*> words;
  for (const std::string& word : command) {
    words.push_back(const_cast<char*>(word.c_str()));
    if (workshop.shows_commands()) std::cerr << word << (&word == &command.back() ? '\n' : ' ');
  }
  words.push_back(nullptr);

  posix_spawn_file_actions_t redirections;
  posix_spawn_file_actions_init(&redirections);
  posix_spawn_file_actions_addopen(&redirections, STDOUT_FILENO, log_.c_str(), O_WRONLY | O_CREAT,
                                   0600);
  posix_spawn_file_actions_adddup2(&redirections, STDOUT_FILENO, STDERR_FILENO);
  const int error_number =
      posix_spawnp(&id_, words[0], &redirections, nullptr, words.data(), environ);
  posix_spawn_file_actions_destroy(&redirections);
  if (error_number != 0) throw failure("run " + program_, error_number);
}

Process::~Process() {
  if (id_ == 0) return;
  kill(id_, SIGKILL);
  waitpid(id_, nullptr, 0);
}

Outcome Process::wait() {
  int status;
  if (waitpid(std::exchange(id_, 0), &status, 0) < 0) throw failure("wait for " + program_, errno);
  if (WIFSIGNALED(status)) {
    throw Error(Status::compile_error, read_file(log_) + "cudasim: " + program_ +
                                           " was ended: " + strsignal(WTERMSIG(status)));
  }
  return {WEXITSTATUS(status) == 0, read_file(log_)};
}

void run_or_fail(const Arguments& command, Workshop& workshop) {
  const Outcome outcome = Process(command, workshop).wait();
  std::cerr << outcome.messages;
  if (!outcome.succeeded) throw Error(Status::compile_error, "");
}

}  // namespace cudasim::driver
