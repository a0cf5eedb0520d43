#include "runtime/errors.h"

#include <cstdio>
#include <optional>

#include "cudasim.h"
#include "runtime/api_call.h"
#include "runtime/misuse.h"

namespace cudasim {
namespace {

thread_local cudaError_t last_error = cudaSuccess;

using UnnoticedRefusal = std::optional<RefusedLaunch>;

}  // namespace

cudaError_t record_error(cudaError_t error) {
  if (error == cudaSuccess || error == cudaErrorNotReady) return error;
  if (Machine::Lock::is_outermost()) note_failed_call(error);
  return last_error = error;
}

void unsupported(const std::string& feature) {
  const Machine::Lock lock(machine());
  throw Unsupported(feature, Location::of_host_call().resolve().text());
}

void forget_last_error() { last_error = cudaSuccess; }

void remember_refused_launch(const Location& where, const std::string& reason) {
  if (!machine().part<UnnoticedRefusal>()) machine().part<UnnoticedRefusal>() = {where, reason};
}

void print_unnoticed_refusal(const RefusedLaunch& refusal) {
  machine().findings.remark(
      refusal.where, "this launch was refused, so its kernel did not run: " + refusal.reason +
                         ". Call cudaGetLastError() after each launch.");
}

void report_unnoticed_errors() {
  const Machine::Lock lock(machine());
  report_unchecked_failures();
  if (const auto refusal = std::exchange(machine().part<UnnoticedRefusal>(), std::nullopt)) {
    print_unnoticed_refusal(*refusal);
  }
}

bool print_unnoticed_errors() {
  if (const auto& refusal = machine().part<UnnoticedRefusal>()) print_unnoticed_refusal(*refusal);
  const Device& device = machine().device(current_device_number());
  if (device.kernel_error == cudaSuccess || device.kernel_error_seen) return false;
  std::fprintf(stderr,
               "cudasim: note: a kernel failed with %s, and the program never asked. Check what "
               "cudaDeviceSynchronize() returns.\n",
               cudaGetErrorName(device.kernel_error));
  return true;
}

}  // namespace cudasim

using namespace cudasim;

cudaError_t cudaPeekAtLastError() {
  const Machine::Lock lock(machine());
  machine().part<UnnoticedRefusal>().reset();
  forget_unchecked_failures();
  const Device& device = machine().device(current_device_number());
  return device.kernel_error_seen ? device.kernel_error : last_error;
}

cudaError_t cudaGetLastError() {
  const cudaError_t error = cudaPeekAtLastError();
  forget_last_error();
  return error;
}

extern "C" void cudasim_missing_function(const char* name) { unsupported(name); }

const char* cudaGetErrorName(cudaError_t error) {
#define RETURN_NAME(name, code, text) \
  if (error == name) return #name;
  CUDASIM_ERRORS(RETURN_NAME)
  return "unrecognized error code";
}

const char* cudaGetErrorString(cudaError_t error) {
#define RETURN_TEXT(name, code, text) \
  if (error == name) return text;
  CUDASIM_ERRORS(RETURN_TEXT)
  return "unrecognized error code";
}
