// Streams, and the order that they promise.
#pragma once

#include "runtime/operation.h"

namespace cudasim {

cudaError_t check_stream(cudaStream_t stream);

// The stream must exist. The default ones belong to whichever device is current.
int device_of(cudaStream_t stream);

// One handle for each stream: cudaStreamPerThread stands for as many as there are host threads.
cudaStream_t identity_of(cudaStream_t stream);

inline bool is_legacy_stream(cudaStream_t stream) {
  return identity_of(stream) == cudaStreamLegacy;
}
bool is_non_blocking(cudaStream_t stream);

// The one way by which the host's work reaches a device, or a graph that is being captured.
cudaError_t submit(cudaStream_t stream, Operation operation);

// Adds a task that does nothing, but follows the stream's work and `also`. Returns it.
TaskHandle add_marker(cudaStream_t stream, const TaskHandle& also = nullptr);

// Keeps the operation that `call` submits to the stream it is given, in place of running it.
cudaError_t record_operation(Operation& operation,
                             const std::function<cudaError_t(cudaStream_t)>& call);
bool is_recorded_for_later(cudaStream_t stream);

std::vector<TaskHandle> last_tasks_of(int device);
std::vector<std::pair<cudaStream_t, TaskHandle>> last_kernels();

// All later work on these devices follows all earlier work on them.
void join_all_streams_of(const std::vector<int>& devices);

void destroy_streams_and_events_of(int device);

}  // namespace cudasim
