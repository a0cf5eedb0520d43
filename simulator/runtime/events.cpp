#include "runtime/events.h"

#include <cstdio>

#include "runtime/api_call.h"
#include "runtime/capture.h"
#include "runtime/handle_table.h"
#include "runtime/streams.h"

namespace cudasim {
namespace {

struct StreamEvent {
  unsigned flags;
  TaskHandle recorded{};  // null before that, and in a capture
  int device = current_device_number();
};

auto& stream_events() { return machine().part<HandleTable<cudaEvent_t, StreamEvent>>(); }

template <class Work>
cudaError_t event_call(cudaEvent_t handle, Work work) {
  return api_call([&] {
    StreamEvent* event = stream_events().find(handle);
    return event ? work(*event) : cudaErrorInvalidResourceHandle;
  });
}

void say_once_that_time_is_not_kept() {
  static bool said = false;
  if (std::exchange(said, true) || option_enabled("CUDASIM_QUIET")) return;
  std::fflush(stdout);
  std::fputs(
      "cudasim: note: the simulator keeps no GPU time, so cudaEventElapsedTime gives 0 ms.\n",
      stderr);
}

}  // namespace

void destroy_events_of(int device) { stream_events().destroy_all_of(device); }

}  // namespace cudasim

using namespace cudasim;

cudaError_t cudaEventCreate(cudaEvent_t* event) {
  return cudaEventCreateWithFlags(event, cudaEventDefault);
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned flags) {
  return api_call([&] {
    const bool is_timed_and_shared =
        (flags & cudaEventInterprocess) && !(flags & cudaEventDisableTiming);
    if (flags & ~(cudaEventBlockingSync | cudaEventDisableTiming | cudaEventInterprocess) ||
        is_timed_and_shared) {
      return cudaErrorInvalidValue;
    }
    return stream_events().create(event, {flags});
  });
}

cudaError_t cudaEventDestroy(cudaEvent_t event) {
  return api_call([&] { return stream_events().destroy(event); });
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  return cudaEventRecordWithFlags(event, stream, 0);
}

cudaError_t cudaEventRecordWithFlags(cudaEvent_t handle, cudaStream_t stream, unsigned flags) {
  return event_call(handle, [&](StreamEvent& event) {
    if (const cudaError_t error = check_stream(stream)) return error;
    if (event.device != device_of(stream)) return cudaErrorInvalidResourceHandle;
    if (const cudaError_t error = check_implicit_wait(stream)) return error;
    if (is_capturing(stream)) {
      if (flags != 0) unsupported("recording an external event in a graph");
      event.recorded = nullptr;
      return capture_event(stream, handle);
    }
    forget_captured_event(handle);
    event.recorded = add_marker(stream);
    return cudaSuccess;
  });
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t handle, unsigned flags) {
  return event_call(handle, [&](const StreamEvent& event) {
    if (flags > 1) return cudaErrorInvalidValue;
    if (const cudaError_t error = check_stream(stream)) return error;
    if (flags == 1 && is_capturing(stream)) unsupported("waiting for an external event in a graph");
    if (const cudaError_t error = join_capture(stream, handle, event.recorded != nullptr))
      return error;
    if (event.recorded) add_marker(stream, event.recorded);
    return cudaSuccess;
  });
}

cudaError_t cudaEventSynchronize(cudaEvent_t handle) {
  // NOLINTNEXTLINE(performance-unnecessary-value-param): it may be destroyed during the wait
  return event_call(handle, [&](StreamEvent event) {
    if (const cudaError_t error = check_host_wait(handle)) return error;
    machine().wait_for(event.recorded);
    return hear_from(event.device);
  });
}

cudaError_t cudaEventQuery(cudaEvent_t handle) {
  return event_call(handle, [&](const StreamEvent& event) {
    if (const cudaError_t error = check_host_wait(handle)) return error;
    return machine().poll(event.recorded) ? hear_from(event.device) : cudaErrorNotReady;
  });
}

cudaError_t cudaEventElapsedTime(float* milliseconds, cudaEvent_t start, cudaEvent_t stop) {
  return api_call([&] {
    const StreamEvent *first = stream_events().find(start), *second = stream_events().find(stop);
    for (const StreamEvent* event : {first, second}) {
      if (!event || !event->recorded || (event->flags & cudaEventDisableTiming) ||
          event->device != first->device) {
        return cudaErrorInvalidResourceHandle;
      }
    }
    if (!first->recorded->is_finished || !second->recorded->is_finished) return cudaErrorNotReady;
    say_once_that_time_is_not_kept();
    return give(milliseconds, 0.0f);
  });
}
