#include "machine/machine.h"

#include <algorithm>
#include <chrono>
#include <thread>
#include <utility>

namespace cudasim {
namespace {

// While there are other host threads, one of them may yet set the flag that a kernel waits for.
constexpr int milliseconds_for_other_threads = 3000;
constexpr std::uint64_t cycles_per_millisecond = 1'000'000;

// A host that only polls is given this many answers before it counts as waiting.
constexpr std::uint64_t polls_before_waiting = 1000;

}  // namespace

Machine::Lock::Lock(Machine& machine) : machine_(machine) {
  if (depth++ > 0) return;
  machine_.mutex_.lock();
  static thread_local bool is_new_thread = true;
  if (std::exchange(is_new_thread, false)) machine_.host.join(machine_.after_host_functions);
}

Machine::Lock::~Lock() {
  if (depth == 1) machine_.mutex_.unlock();
  --depth;
}

void Machine::attach(Listener& listener) {
  for (auto* list : {&listeners_, &attached_}) list->push_back(&listener);
}

void Machine::detach(Listener& listener) {
  for (auto* list : {&listeners_, &attached_})
    list->erase(std::find(list->begin(), list->end(), &listener));
}

void Machine::let_other_threads_run() {
  mutex_.unlock();
  std::this_thread::sleep_for(std::chrono::milliseconds(1));
  mutex_.lock();
  cycles_ += cycles_per_millisecond;
}

void Machine::let_time_pass(std::uint64_t times_asked) {
  constexpr std::uint64_t longest_leap = 26;
  cycles_ += std::uint64_t{1} << std::min(times_asked, longest_leap);
}

void Machine::wait_for(const TaskHandle& task) {
  if (!task) return;
  for (int idle = 0; !task->is_finished;) {
    const bool got_on = tasks.run();
    if (task->is_finished) break;
    if (got_on) idle = 0;
    if (idle < milliseconds_for_other_threads && has_other_threads()) {
      ++idle;
      let_other_threads_run();
    } else if (!got_on) {
      idle = milliseconds_for_other_threads;
      tasks.look_for_deadlock();
    }
  }
  tell(&Listener::on_host_wait, *task);
  host.join(task->after);
}

bool Machine::poll(const TaskHandle& task) {
  // The host may be about to set a flag, so nothing is a deadlock here. But sleeps must end.
  fruitless_polls_ = tasks.is_idle() || tasks.run() ? 0 : fruitless_polls_ + 1;
  if (fruitless_polls_ > polls_before_waiting) cycles_ += cycles_per_millisecond;
  if (task && task->is_finished) wait_for(task);
  return !task || task->is_finished;
}

}  // namespace cudasim
