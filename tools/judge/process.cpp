#include "process.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstring>
#include <ctime>
#include <fstream>
#include <optional>
#include <utility>

#include "common/status.hpp"

namespace judge {
namespace {

constexpr size_t most_memory = size_t{8} << 30;
constexpr size_t longest_line = 1 << 16;
constexpr double wall_seconds_per_cpu_second = 6;
constexpr double seconds_to_say_where = 1.5;

volatile std::sig_atomic_t interruption = 0;

ladder::CannotRun failure(const std::string& action) {
  return ladder::CannotRun("cannot " + action + ": " + std::strerror(errno));
}

double seconds_on(clockid_t clock) {
  timespec time{};
  clock_gettime(clock, &time);
  return double(time.tv_sec) + 1e-9 * double(time.tv_nsec);
}

[[noreturn]] void become(const Job& job, int output) {
  setpgid(0, 0);
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  dup2(open("/dev/null", O_RDONLY), STDIN_FILENO);
  dup2(output, STDOUT_FILENO);
  dup2(output, STDERR_FILENO);
  const rlimit none{0, 0}, memory{most_memory, most_memory};
  setrlimit(RLIMIT_CORE, &none);
  // CUDA and the simulator reserve far more addresses than they use, so theirs is watched instead.
  if (job.is_compiler) setrlimit(RLIMIT_AS, &memory);
  setenv("TMPDIR", job.folder.c_str(), /*overwrite=*/1);
  setenv("CUDASIM_QUIET", "1", /*overwrite=*/1);
  for (const char* graders_choice : {"CUDASIM_DEVICES", "CUDASIM_REVERSE"})
    unsetenv(graders_choice);
  setenv("LC_MESSAGES", "C", /*overwrite=*/1);

  std::vector<char*> words;
  for (const std::string& word : job.command) words.push_back(const_cast<char*>(word.c_str()));
  words.push_back(nullptr);
  if (chdir(job.folder.c_str()) == 0) execvp(words[0], words.data());
  dprintf(STDERR_FILENO, "cannot run %s: %s\n", words[0], std::strerror(errno));
  _exit(static_cast<int>(ladder::Status::cannot_run));
}

class Child {
 public:
  explicit Child(const Job& job) {
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0) throw failure("make a pipe");
    id_ = fork();
    if (id_ < 0) throw failure("start " + job.command[0]);
    if (id_ == 0) become(job, ends[1]);
    setpgid(id_, id_);
    close(ends[1]);
    output_ = ends[0];
    clock_getcpuclockid(id_, &cpu_clock_);
  }
  // Ends whatever the child has started, too.
  ~Child() {
    kill(-id_, SIGKILL);
    waitpid(id_, nullptr, 0);
    close(output_);
  }
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;

  void send(int signal) const { kill(id_, signal); }
  double cpu_seconds() const { return seconds_on(cpu_clock_); }

  size_t resident_bytes() const {
    size_t all_pages = 0, resident_pages = 0;
    std::ifstream("/proc/" + std::to_string(id_) + "/statm") >> all_pages >> resident_pages;
    return resident_pages * getpagesize();
  }

  std::optional<Ending> ending() const {
    siginfo_t info{};
    if (waitid(P_PID, id_, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid == 0) return {};
    return Ending{info.si_code == CLD_EXITED ? Ending::How::exited : Ending::How::signalled,
                  info.si_status};
  }

  // What it has printed since the last call, after a short wait for some.
  std::string read_output(int wait_ms) const {
    pollfd pipe{output_, POLLIN, 0};
    if (poll(&pipe, 1, wait_ms) <= 0) return "";
    std::string text(longest_line, '\0');
    text.resize(std::max<ssize_t>(read(output_, text.data(), text.size()), 0));
    if (text.empty()) usleep(1000);  // the pipe is closed, so poll no longer waits
    return text;
  }

 private:
  pid_t id_;
  int output_;
  clockid_t cpu_clock_ = CLOCK_MONOTONIC;
};

}  // namespace

void catch_interruptions() {
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    std::signal(signal, [](int number) { interruption = number; });
  }
}

ScratchFolder::ScratchFolder() {
  std::string pattern =
      std::filesystem::absolute(std::filesystem::temp_directory_path()) / "ladder-XXXXXX";
  if (!mkdtemp(pattern.data())) throw failure("create " + pattern);
  path_ = pattern;
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

Ending supervise(const Job& job, const std::function<bool(const std::string&)>& on_line) {
  const Child child(job);
  double cpu_start = 0, wall_start = seconds_on(CLOCK_MONOTONIC);
  std::optional<double> warned_at;
  std::string line;
  const auto take = [&](const std::string& text) {
    for (const char c : text) {
      if (c != '\n') line += c;
      if (c != '\n' && line.size() < longest_line) continue;
      if (on_line(std::exchange(line, ""))) {
        cpu_start = child.cpu_seconds();
        wall_start = seconds_on(CLOCK_MONOTONIC);
      }
    }
  };

  while (!interruption) {
    // Asked first: then all that the child printed is already in the pipe.
    const std::optional<Ending> ending = child.ending();
    take(child.read_output(ending ? 0 : 20));
    if (ending) {
      if (!line.empty()) take("\n");
      return warned_at ? Ending{Ending::How::out_of_time} : *ending;
    }
    if (child.resident_bytes() > most_memory) return {Ending::How::out_of_memory};

    const double cpu = child.cpu_seconds() - cpu_start;
    const double wall = seconds_on(CLOCK_MONOTONIC) - wall_start;
    const double used = std::max(cpu, wall / wall_seconds_per_cpu_second);
    if (!warned_at && used > job.seconds) {
      child.send(SIGXCPU);  // on which the simulator says where the kernel is
      warned_at = used;
    }
    if (warned_at && used > *warned_at + seconds_to_say_where) return {Ending::How::out_of_time};
  }
  throw Interrupted{interruption};
}

}  // namespace judge
