// The devices, their memory, and the work that they have been given. All state hangs from here.
#pragma once

#include <mutex>

#include "machine/listener.h"

namespace cudasim {

struct Device : Parts {
  // As on a GPU, the host learns of a kernel's failure only when it waits for the device. From then
  // on the error is sticky: every call returns it.
  cudaError_t kernel_error = cudaSuccess;
  bool kernel_error_seen = false;

  std::string printed;  // by kernels, and not yet passed on to stdout

  std::size_t heap_size = 8 << 20, heap_used = 0;  // for malloc in kernels
  bool heap_was_used = false;

  Flags flags;
};

class Machine : public Parts {
 public:
  Machine(int device_count, Program::Decode decode)
      : program(memory, decode), devices_(device_count) {}

  MemoryMap memory;
  Program program;
  TaskQueue tasks;
  Findings findings;

  int architecture = 90;
  int multiprocessors = 2;
  bool reverses_blocks = false;

  // What the host knows to be over. Its threads share one clock, as if all their calls were locked.
  Clock host;
  Task* host_function = nullptr;  // that is running
  bool is_checking_host = false;  // so that a check does not check itself
  Flags flags;                    // published to the whole system
  std::uint32_t next_serial = 1;  // for a block

  // The host may also hear from a host function: through a flag, or in a thread that the function
  // starts.
  bool host_function_has_signalled = false;
  Clock after_host_functions;

  int device_count() const { return int(devices_.size()); }
  Device& device(int number) { return devices_[number]; }

  template <class Checker>
  void listen() {
    listeners_.push_back(&part<Checker>(*this));
  }
  // For a listener that is needed only for a while, and costs nothing at other times.
  void attach(Listener& listener);
  void detach(Listener& listener);
  Listener* attached_last() const { return attached_.empty() ? nullptr : attached_.back(); }

  template <class... Parameters, class... Arguments>
  void tell(void (Listener::*event)(Parameters...), Arguments&&... arguments) {
    for (Listener* listener : listeners_) (listener->*event)(arguments...);
  }

  // Runs work until the task has finished. The host then knows of all that came before it.
  void wait_for(const TaskHandle& task);

  // The same without waiting. Returns whether it has finished.
  bool poll(const TaskHandle& task);

  // Not time, but a counter for clock64. It leaps when all work waits, so that a sleep soon ends.
  std::uint64_t read_cycles() { return cycles_ += 16; }
  void let_time_pass(std::uint64_t times_asked);

  // Host threads take turns. One that holds the lock may take it again.
  class Lock {
   public:
    explicit Lock(Machine& machine);
    ~Lock();
    Lock(const Lock&) = delete;
    Lock& operator=(const Lock&) = delete;

    static bool is_held() { return depth > 0; }
    static bool is_outermost() { return depth == 1; }

   private:
    static inline thread_local int depth = 0;
    Machine& machine_;
  };

 private:
  void let_other_threads_run();

  std::deque<Device> devices_;
  std::vector<Listener*> listeners_, attached_;
  std::uint64_t cycles_ = 0, fruitless_polls_ = 0;
  std::mutex mutex_;
};

}  // namespace cudasim
