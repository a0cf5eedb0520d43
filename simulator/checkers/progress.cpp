#include "checkers/progress.h"

#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdio>

namespace cudasim {
namespace {

constexpr std::uint64_t long_turns_before_remark = 10'000;  // 40 million times round a loop
constexpr auto quiet_start = std::chrono::seconds(3);
constexpr auto between_showings = std::chrono::milliseconds(250);

volatile std::sig_atomic_t out_of_time = 0;

// The signal comes once a second. If no kernel has answered the first, host code is to blame.
void on_time_limit(int) {
  if (out_of_time) _exit(1);
  out_of_time = 1;
}

Location where_it_loops(const Warp& warp) {
  return warp.block.grid.record->location_of(warp.waiting_site());
}
std::string who_loops(const Warp& warp) { return warp.describe(first_lane(warp.yielded_lanes())); }

}  // namespace

ProgressChecker::ProgressChecker(Machine& machine)
    : machine_(machine),
      is_on_terminal_(isatty(STDERR_FILENO) && !option_enabled("CUDASIM_QUIET")),
      next_showing_(Stopwatch::now() + quiet_start) {
  std::signal(SIGXCPU, on_time_limit);
}

void ProgressChecker::on_launch(Grid&) { long_turns_ = 0; }

void ProgressChecker::on_round(Grid& grid) {
  if (is_on_terminal_ && Stopwatch::now() > next_showing_) show_on_terminal(grid);
  if (grid.round.thread_exited) long_turns_ = 0;
  if (grid.round.thread_exited && !out_of_time) return;

  const std::vector<const Warp*> looping = grid.looping_warps();
  if (out_of_time) {
    machine_.findings.report();
    if (looping.empty()) {
      machine_.findings.report_failure(
          grid.task.where, grid.task.what + " was still running when the time ran out.");
    } else {
      machine_.findings.report_failure(
          where_it_loops(*looping[0]),
          who_loops(*looping[0]) + " was still here when the time ran out.");
    }
    machine_.tell(&Listener::on_exit);
    _exit(1);
  }
  // A loop that keeps changing something cannot be proved endless, so it only gets a remark.
  for (const Warp* warp : looping) {
    if (warp->turn.is_waiting || ++long_turns_ != long_turns_before_remark) continue;
    clear_terminal();
    machine_.findings.remark(
        where_it_loops(*warp),
        who_loops(*warp) +
            " is still in this loop, and no thread has finished for a long time. If it "
            "never ends, check its condition: an unsigned value is always >= 0, and "
            "doubling 0 gives 0.");
  }
}

void ProgressChecker::on_deadlock(Grid& grid) {
  const std::vector<const Warp*> looping = grid.looping_warps();
  // Where several mbarriers wait for each other, the cause is the one that came nearest to ending:
  // it lacks only bytes, or has some of its arrivals.
  const auto nearness = [](const Warp* warp) {
    if (!warp->explain_wait) return 0;
    const std::string words = warp->explain_wait();
    if (words.find("bytes") != words.npos) return 2;
    return words.find("has 0 of") == words.npos ? 1 : 0;
  };
  const Warp& warp = **std::max_element(looping.begin(), looping.end(),
                                        [&](auto a, auto b) { return nearness(a) < nearness(b); });

  std::string cause =
      "is in an endless loop, or waits here for a value that no thread is going to write: nothing "
      "changes any more. Check that the loop's variable moves towards its end, that every path "
      "sets the flag or releases the lock, and that its writer is not stuck at a barrier. Read a "
      "flag with an atomic or through a volatile pointer: the compiler reads a plain variable only "
      "once.";
  if (warp.explain_wait) {
    cause = warp.explain_wait();
  } else if (grid.admitted < grid.cluster_count && warp.turn.polled_global) {
    cause = "waits here, as do all resident blocks, while " +
            std::to_string((grid.cluster_count - grid.admitted) * volume_of(grid.launch.cluster)) +
            " more cannot start until one finishes. No GPU promises to run all blocks at once, and "
            "this one holds 8192 threads. Split the kernel in two where its blocks must wait for "
            "each other, or size a cooperative launch with the occupancy calculator.";
  }
  machine_.findings.note({{Fault::deadlock, warp.waiting_site()},
                          where_it_loops(warp),
                          who_loops(warp) + " " + cause,
                          {warp.party(first_lane(warp.yielded_lanes()), warp.waiting_site())}});
}

void ProgressChecker::on_grid_end(Grid&) { clear_terminal(); }

void ProgressChecker::show_on_terminal(const Grid& grid) {
  next_showing_ = Stopwatch::now() + between_showings;
  is_shown_ = true;
  const double done = double(grid.admitted - grid.resident.size()) / double(grid.cluster_count);
  std::fflush(stdout);
  // The cursor is saved and put back, since the program may have left its line unfinished.
  std::fprintf(stderr, "\0337\033[K [cudasim: %.40s, %.0f%% of its blocks]\0338",
               grid.launch.kernel.name.c_str(), 100 * done);
}

void ProgressChecker::clear_terminal() {
  if (std::exchange(is_shown_, false)) std::fputs("\033[K", stderr);
}

}  // namespace cudasim
