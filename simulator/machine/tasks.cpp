#include "machine/tasks.h"

#include <algorithm>
#include <exception>

namespace cudasim {

void TaskQueue::inherit(Task& task, const Task& from) {
  if (task.has_started_) return task.after.join(from.after);
  task.awaited.join(from.after);
  task.before.join(task.may_start_early ? from.when_triggered : from.after);
}

void TaskQueue::make_wait(const TaskHandle& task, const TaskHandle& other) {
  if (!other) return;
  if (other->is_finished) return inherit(*task, *other);
  other->dependents_.push_back(task);
  ++task->unfinished_dependencies_;
}

void TaskQueue::add(const TaskHandle& task) {
  ++unfinished_;
  // What a task adds goes before all that was waiting, so a family of kernels runs depth first.
  if (task->unfinished_dependencies_ == 0)
    is_running_ ? ready_.push_front(task) : ready_.push_back(task);
}

void TaskQueue::begin(Task& task) {
  task.has_started_ = true;
  task.awaited.join(task.before);
  task.after = task.awaited;
  if (!task.what.empty()) {
    std::vector<Time>& last = last_time_of_actor_;
    while (task.actor < last.size() && task.awaited.time_of(task.actor) < last[task.actor])
      ++task.actor;
    if (task.actor == last.size()) last.push_back(0);
    task.time = ++last[task.actor];
    task.after.advance(task.actor, task.time);
  }
  task.when_triggered = task.after;
  if (task.start) task.work_ = std::exchange(task.start, nullptr)(task);
}

void TaskQueue::finish(const TaskHandle& task) {
  task->work_.reset();
  if (task->unfinished_dependencies_ > 0) return;  // it will be ready again
  task->is_finished = true;
  --unfinished_;
  const std::vector<TaskHandle> dependents = std::exchange(task->dependents_, {});
  for (auto dependent = dependents.rbegin(); dependent != dependents.rend(); ++dependent) {
    Task& next = **dependent;
    inherit(next, *task);
    if (--next.unfinished_dependencies_ == 0 && !next.work_) ready_.push_front(*dependent);
  }
}

bool TaskQueue::advance(const TaskHandle& task) {
  const bool is_new = !task->has_started_;
  if (is_new) begin(*task);
  const Progress progress = task->work_ ? task->work_->advance() : Progress::finished;
  progress == Progress::finished ? finish(task) : set_aside_.push_back(task);
  return is_new || progress != Progress::stalled;
}

bool TaskQueue::run() {
  if (is_running_) return false;
  is_running_ = true;
  ready_.insert(ready_.end(), set_aside_.begin(), set_aside_.end());
  set_aside_.clear();
  bool got_on = false;
  std::exception_ptr unsupported;
  while (!ready_.empty()) {
    const TaskHandle task = std::move(ready_.front());
    ready_.pop_front();
    try {
      got_on |= advance(task);
    } catch (...) {
      if (!unsupported) unsupported = std::current_exception();
      finish(task);
    }
  }
  is_running_ = false;
  if (unsupported) std::rethrow_exception(unsupported);
  return got_on;
}

void TaskQueue::look_for_deadlock() {
  bool all_hopeless = !set_aside_.empty();
  for (const TaskHandle& task : set_aside_) all_hopeless &= task->work_->is_hopeless();
  if (all_hopeless) set_aside_.front()->work_->give_up();
}

}  // namespace cudasim
