#include "runner/process.hpp"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/file.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <ctime>
#include <fstream>
#include <utility>

namespace runner {
namespace {

constexpr size_t most_memory = size_t{8} << 30;
constexpr size_t pipe_capacity = 1 << 16;
constexpr int most_packets_at_once = 10'000;
constexpr double wall_seconds_per_cpu_second = 6;
constexpr double seconds_to_say_where = 1.5;

std::atomic<int> interruption = 0;

CannotRun failure(const std::string& action) {
  return CannotRun("cannot " + action + ": " + std::strerror(errno));
}

double seconds_on(clockid_t clock) {
  timespec time{};
  clock_gettime(clock, &time);
  return double(time.tv_sec) + 1e-9 * double(time.tv_nsec);
}

// The two ends of a pipe or a socket.
struct Link {
  enum Kind { pipe, socket };
  explicit Link(Kind kind) {
    int ends[2];
    if ((kind == pipe ? pipe2(ends, O_CLOEXEC)
                      : socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends)) != 0) {
      throw failure("make a pipe");
    }
    ours = ends[0];
    theirs = ends[1];
  }
  ~Link() {
    close(ours);
    close_theirs();
  }
  Link(const Link&) = delete;
  Link& operator=(const Link&) = delete;

  void close_theirs() {
    if (theirs >= 0) close(std::exchange(theirs, -1));
  }

  // All that is in a pipe, or one packet. Empty if there is nothing yet.
  std::string take() const {
    pollfd ready{ours, POLLIN, 0};
    if (poll(&ready, 1, 0) <= 0) return "";
    char bytes[pipe_capacity];
    return std::string(bytes, std::max<ssize_t>(read(ours, bytes, sizeof bytes), 0));
  }

  int ours, theirs;
};

std::vector<char*> as_c_strings(const Words& words) {
  std::vector<char*> pointers;
  for (const std::string& word : words) pointers.push_back(const_cast<char*>(word.c_str()));
  pointers.push_back(nullptr);
  return pointers;
}

Words environment_for(const Job& job) {
  Words settings = {"TMPDIR=" + job.folder.string(), "CUDASIM_QUIET=1", "LC_MESSAGES=C"};
  const Words not_inherited = {"TMPDIR",          "CUDASIM_QUIET",   "LC_MESSAGES",
                               "CUDASIM_DEVICES", "CUDASIM_REVERSE", "CUDASIM_TRACE"};
  for (char** next = environ; *next; ++next) {
    const std::string setting = *next;
    if (!is_among(setting.substr(0, setting.find('=')), not_inherited)) settings.push_back(setting);
  }
  return settings;
}

class Child {
 public:
  explicit Child(const Job& job) {
    // Another thread may hold the heap's lock at the fork, so the child must allocate nothing.
    const Words settings = environment_for(job);
    const std::vector<char*> command = as_c_strings(job.command),
                             variables = as_c_strings(settings);
    const std::string complaint = "cannot run " + job.command[0] + '\n';
    if (job.channel) send(job.channel->first_packet);

    id_ = fork();
    if (id_ < 0) throw failure("start " + job.command[0]);
    if (id_ == 0) {
      confine(job);
      if (chdir(job.folder.c_str()) == 0) execvpe(command[0], command.data(), variables.data());
      [[maybe_unused]] const auto ignored =
          write(STDERR_FILENO, complaint.data(), complaint.size());
      _exit(static_cast<int>(Status::cannot_run));
    }
    setpgid(id_, id_);
    output.close_theirs();
    packets.close_theirs();
    clock_getcpuclockid(id_, &cpu_clock_);
  }
  // Ends whatever the child has started, too.
  ~Child() {
    kill(-id_, SIGKILL);
    waitpid(id_, nullptr, 0);
  }
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;

  void signal(int number) const { kill(id_, number); }
  void send(const std::string& packet) const {
    ::send(packets.ours, packet.data(), packet.size(), MSG_NOSIGNAL | MSG_DONTWAIT);
  }

  // Waits a moment for it to print, send or end.
  void await_news() {
    pollfd links[] = {{output.ours, POLLIN, 0}, {packets_are_open_ ? packets.ours : -1, POLLIN, 0}};
    poll(links, 2, 20);
    if (links[1].revents & POLLHUP) packets_are_open_ = false;
    if (links[0].revents == POLLHUP) usleep(1000);  // a closed pipe does not let poll wait
  }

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

  Link output{Link::pipe}, packets{Link::socket};

 private:
  void confine(const Job& job) const {
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
    dup2(output.theirs, STDOUT_FILENO);
    dup2(output.theirs, STDERR_FILENO);
    const rlimit none{0, 0}, memory{most_memory, most_memory};
    setrlimit(RLIMIT_CORE, &none);
    if (job.channel) {
      dup2(packets.theirs, job.channel->descriptor);
      fcntl(job.channel->descriptor, F_SETFD, 0);
    } else {
      // CUDA and the simulator reserve far more addresses than they use, so theirs is watched.
      setrlimit(RLIMIT_AS, &memory);
    }
  }

  pid_t id_;
  clockid_t cpu_clock_ = CLOCK_MONOTONIC;
  bool packets_are_open_ = true;
};

class Supervisor {
 public:
  explicit Supervisor(const Job& job) : job_(job), child_(job) {}

  Ending run() {
    const Ending out_of_time{Ending::How::out_of_time, 0, job_.seconds};
    std::optional<double> warned_at;
    while (!interruption) {
      // Asked first: then all that the child has said is already on its way.
      const std::optional<Ending> ending = child_.ending();
      take_packets();
      take_output();
      if (ending) {
        finish_line();
        return warned_at ? out_of_time : *ending;
      }
      if (child_.resident_bytes() > most_memory) return {Ending::How::out_of_memory};

      const double wall = seconds_on(CLOCK_MONOTONIC) - wall_start_;
      const double used =
          std::max(child_.cpu_seconds() - cpu_start_, wall / wall_seconds_per_cpu_second);
      if (!warned_at && used > job_.seconds) {
        child_.signal(SIGXCPU);  // on which the simulator says where the kernel is
        warned_at = used;
      }
      if (warned_at && used > *warned_at + seconds_to_say_where) return out_of_time;
      child_.await_news();
    }
    throw Interrupted{interruption};
  }

 private:
  void take_packets() {
    for (int count = 0; job_.channel && count < most_packets_at_once; ++count) {
      const std::string packet = child_.packets.take();
      if (packet.empty()) return;
      take_output();
      finish_line();
      if (!job_.channel->on_packet(packet)) continue;
      cpu_start_ = child_.cpu_seconds();
      wall_start_ = seconds_on(CLOCK_MONOTONIC);
      child_.send("+");
    }
  }

  void take_output() {
    for (const char c : child_.output.take()) {
      if (c != '\n') line_ += c;
      if (c == '\n' || line_.size() == pipe_capacity) job_.on_line(std::exchange(line_, ""));
    }
  }

  void finish_line() {
    if (!line_.empty()) job_.on_line(std::exchange(line_, ""));
  }

  const Job& job_;
  Child child_;
  std::string line_;
  double cpu_start_ = 0, wall_start_ = seconds_on(CLOCK_MONOTONIC);
};

}  // namespace

void catch_interruptions() {
  for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGPIPE}) {
    const auto before = std::signal(signal, [](int number) { interruption = number; });
    if (before == SIG_IGN && signal == SIGHUP) std::signal(signal, SIG_IGN);  // under nohup
  }
}

void sleep_milliseconds(int count) {
  if (!interruption) poll(nullptr, 0, count);
  if (interruption) throw Interrupted{interruption};
}

ScratchFolder::ScratchFolder() {
  const std::string parent = environment("TMPDIR");
  std::string pattern = fs::absolute(parent.empty() ? "/tmp" : parent) / "ladder-XXXXXX";
  if (!mkdtemp(pattern.data())) throw failure("create " + pattern);
  path_ = fs::canonical(pattern);
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

FileLock::FileLock(const fs::path& path) : file_(std::fopen(path.c_str(), "ae")) {
  if (!file_) throw failure("open " + path.string());
  while (flock(fileno(file_.get()), LOCK_EX | LOCK_NB) != 0) {
    if (errno != EWOULDBLOCK) throw failure("lock " + path.string());
    sleep_milliseconds(20);
  }
}

Ending supervise(const Job& job) { return Supervisor(job).run(); }

Reply ask(const Words& command) {
  Link output(Link::pipe);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, output.theirs, STDOUT_FILENO);
  pid_t id = 0;
  errno = posix_spawnp(&id, command[0].c_str(), &actions, nullptr, as_c_strings(command).data(),
                       environ);
  posix_spawn_file_actions_destroy(&actions);
  if (errno != 0) throw failure("start " + command[0]);
  output.close_theirs();

  std::string text;
  for (char c = 0; read(output.ours, &c, 1) == 1;) text += c;
  int status = 0;
  waitpid(id, &status, 0);
  if (interruption) throw Interrupted{interruption};
  return {WIFEXITED(status) ? WEXITSTATUS(status) : int(Status::cannot_run), trimmed(text)};
}

}  // namespace runner
