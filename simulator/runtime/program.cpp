// How a simulated program starts and ends.
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <exception>

#include "cudasim.h"
#include "runtime/device.h"
#include "runtime/errors.h"
#include "runtime/misuse.h"
#include "runtime/streams.h"

namespace cudasim {
namespace {

constexpr int fault_status = 1;
constexpr int cannot_run_status = 77;

std::terminate_handler usual_terminate;

[[noreturn]] void exit_now(int status) {
  const Machine::Lock lock(machine());
  machine().tell(&Listener::on_exit);
  std::fflush(nullptr);
  std::_Exit(status);
}

void on_terminate() {
  try {
    if (const std::exception_ptr uncaught = std::current_exception())
      std::rethrow_exception(uncaught);
  } catch (const Unsupported& feature) {
    hear_from(current_device_number());
    std::fflush(stdout);
    std::fprintf(stderr, "%s: the simulator does not support %s. Run this program on a GPU.\n",
                 *feature.where() ? feature.where() : "cudasim", feature.what());
    exit_now(findings() > 0 ? fault_status : cannot_run_status);
  } catch (const std::exception& error) {
    // Most likely the program's answer to the fault, and the fault decides the status.
    if (findings() > 0) {
      std::fprintf(stderr, "uncaught exception: %s\n", error.what());
      exit_now(fault_status);
    }
  } catch (...) {  // NOLINT(bugprone-empty-catch): left to the usual handler
  }
  usual_terminate();
}

// A crash or a failed assert in host code is most likely the result of an earlier fault, and then
// the fault decides the status. Other threads may hold locks, so this gives up after a while.
void on_host_crash(int signal) {
  constexpr unsigned seconds_to_report = 10;
  std::signal(signal, SIG_DFL);
  alarm(seconds_to_report);
  std::fflush(stdout);
  const Machine::Lock lock(machine());
  report_unchecked_failures();
  if (findings() == 0) {
    machine().tell(&Listener::on_exit);
    std::raise(signal);
    return;
  }
  std::fprintf(stderr, "cudasim: note: host code then crashed: %s.\n", strsignal(signal));
  exit_now(fault_status);
}

void print_output_never_waited_for() {
  if (machine().device(current_device_number()).printed.empty()) return;
  hear_from(current_device_number());
  std::fflush(stdout);
  std::fputs(
      "cudasim: note: the program ended without waiting for its kernels, so on a GPU their "
      "output may be lost. Call cudaDeviceSynchronize().\n",
      stderr);
}

// Runs after the program's own static destructors, which may still use the device.
__attribute__((destructor(101))) void end_program() {
  const Machine::Lock lock(machine());
  std::fflush(stdout);
  // Work that was set aside is finished, or shown to be stuck, unless this exit is from within it.
  for (int device = 0; device < device_count() && !machine().tasks.is_running(); ++device) {
    for (const TaskHandle& task : last_tasks_of(device)) machine().wait_for(task);
  }
  report_unchecked_failures();
  bool kernel_failed = false;
  for (int device = 0; device < device_count(); ++device) {
    const DeviceScope scope(device);
    kernel_failed |= print_unnoticed_errors();
    print_output_never_waited_for();
  }
  machine().tell(&Listener::on_program_end);
  if (kernel_failed || findings() > 0) exit_now(fault_status);
  machine().tell(&Listener::on_exit);
}

}  // namespace

}  // namespace cudasim

// Every instrumented file calls this before its static constructors.
extern "C" void __tsan_init() {
  using namespace cudasim;
  if (usual_terminate) return;
  usual_terminate = std::set_terminate(on_terminate);
  for (const int signal : {SIGABRT, SIGSEGV, SIGBUS, SIGFPE}) std::signal(signal, on_host_crash);
}
