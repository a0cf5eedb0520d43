#include "runtime/streams.h"

#include <algorithm>
#include <optional>

#include "cudasim/launch_api.h"
#include "runtime/api_call.h"
#include "runtime/capture.h"
#include "runtime/events.h"

// Defined by a file that is compiled with --default-stream per-thread.
extern "C" __attribute__((weak)) const bool cudasim_per_thread_default_stream;

namespace cudasim {
namespace {

constexpr int least_priority = 0;
constexpr int greatest_priority = -5;

// What record_operation hands out. No program holds this handle.
const auto recording_stream = reinterpret_cast<cudaStream_t>(0xff);

struct Stream {
  int device;
  unsigned flags = cudaStreamDefault;
  int priority = least_priority;
  bool is_destroyed = false;  // but kept until the host knows that its work is over
  TaskHandle last{}, last_kernel{};
  std::map<cudaStreamAttrID, cudaStreamAttrValue> attributes{};
};

struct Streams {
  // Each device has its own default streams. The others are listed under device 0.
  std::map<std::pair<cudaStream_t, int>, Stream> by_handle;
  std::map<int, TaskHandle> joined;  // by join_all_streams_of
  Address next_handle = 0x100;       // never reused, so one that was destroyed is recognised
  std::optional<Operation> recorded;
};

Streams& streams() { return machine().part<Streams>(); }

Stream* find_stream(cudaStream_t handle) {
  const cudaStream_t identity = identity_of(handle);
  if (identity != handle || identity == cudaStreamLegacy || identity == recording_stream) {
    const int device = current_device_number();
    return &streams().by_handle.try_emplace({identity, device}, Stream{device}).first->second;
  }
  const auto found = streams().by_handle.find({handle, 0});
  return found == streams().by_handle.end() || found->second.is_destroyed ? nullptr
                                                                          : &found->second;
}

// The legacy stream and the blocking streams of its device wait for each other.
TaskHandle append(cudaStream_t handle, const Operation& operation, const TaskHandle& also) {
  Stream& stream = *find_stream(handle);
  const bool is_legacy = is_legacy_stream(handle),
             is_blocking = stream.flags != cudaStreamNonBlocking;
  std::vector<TaskHandle> after{stream.last, also, streams().joined[stream.device]};
  if (is_legacy) {
    for (const auto& [key, other] : streams().by_handle) {
      if (other.device == stream.device && other.flags != cudaStreamNonBlocking)
        after.push_back(other.last);
    }
  } else if (is_blocking) {
    const DeviceScope scope(stream.device);
    after.push_back(find_stream(cudaStreamLegacy)->last);
  }
  const Task::Origin origin{!is_blocking, is_legacy, address_of(identity_of(handle))};
  const TaskHandle task = stream.last = enqueue(operation, after, origin);
  if (operation.type == cudaGraphNodeTypeKernel || operation.graph) stream.last_kernel = task;
  machine().tasks.run();
  return task;
}

template <class Work>
cudaError_t stream_call(cudaStream_t handle, Work work) {
  return api_call([&] {
    Stream* stream = find_stream(handle);
    return stream ? work(*stream) : cudaErrorInvalidResourceHandle;
  });
}

void call_host_function(Task& task, const std::function<void()>& function) {
  machine().host_function = &task;
  function();
  machine().host_function = nullptr;
  machine().after_host_functions.join(task.after);
  if (std::exchange(machine().host_function_has_signalled, false)) machine().host.join(task.after);
}

}  // namespace

cudaStream_t identity_of(cudaStream_t stream) {
  static std::atomic<Address> next_identity{Address{1} << 62};
  static thread_local const Address this_thread = next_identity++;
  if (!stream) stream = &cudasim_per_thread_default_stream ? cudaStreamPerThread : cudaStreamLegacy;
  return stream == cudaStreamPerThread ? reinterpret_cast<cudaStream_t>(this_thread) : stream;
}

cudaError_t check_stream(cudaStream_t stream) {
  return find_stream(stream) ? cudaSuccess : cudaErrorInvalidResourceHandle;
}

int device_of(cudaStream_t stream) { return find_stream(stream)->device; }

bool is_non_blocking(cudaStream_t stream) {
  const Stream* found = find_stream(stream);
  return found && found->flags == cudaStreamNonBlocking;
}

cudaError_t submit(cudaStream_t stream, Operation operation) {
  if (const cudaError_t error = check_stream(stream)) return error;
  if (const cudaError_t error = check_implicit_wait(stream)) return error;
  operation.device = device_of(stream);
  operation.where = Location::of_host_call();
  if (stream == recording_stream) return give(&streams().recorded, operation);
  if (is_capturing(stream)) return capture_operation(stream, std::move(operation));
  append(stream, operation, nullptr);
  return cudaSuccess;
}

TaskHandle add_marker(cudaStream_t stream, const TaskHandle& also) {
  return append(stream, {cudaGraphNodeTypeEmpty, "empty", "", nullptr}, also);
}

cudaError_t record_operation(Operation& operation,
                             const std::function<cudaError_t(cudaStream_t)>& call) {
  if (const cudaError_t error = call(recording_stream)) return error;
  const auto recorded = std::exchange(streams().recorded, std::nullopt);
  return recorded ? give(&operation, *recorded) : cudaErrorInvalidValue;  // as for an empty copy
}

bool is_recorded_for_later(cudaStream_t stream) {
  return stream == recording_stream || is_capturing(stream);
}

std::vector<TaskHandle> last_tasks_of(int device) {
  std::vector<TaskHandle> tasks{streams().joined[device]};
  auto& all = streams().by_handle;
  for (auto entry = all.begin(); entry != all.end();) {
    const Stream& stream = entry->second;
    if (stream.device == device) tasks.push_back(stream.last);
    const bool is_over =
        !stream.last || (stream.last->is_finished && machine().host.covers(stream.last->after));
    entry = stream.is_destroyed && is_over ? all.erase(entry) : std::next(entry);
  }
  return tasks;
}

std::vector<std::pair<cudaStream_t, TaskHandle>> last_kernels() {
  std::vector<std::pair<cudaStream_t, TaskHandle>> kernels;
  for (const auto& [key, stream] : streams().by_handle) {
    if (stream.last_kernel) kernels.emplace_back(key.first, stream.last_kernel);
  }
  return kernels;
}

void join_all_streams_of(const std::vector<int>& devices) {
  std::vector<TaskHandle> after;
  for (const int device : devices) {
    for (const TaskHandle& task : last_tasks_of(device)) after.push_back(task);
  }
  const TaskHandle joined = enqueue({cudaGraphNodeTypeEmpty, "empty", "", nullptr}, after, {});
  for (const int device : devices) streams().joined[device] = joined;
  machine().tasks.run();
}

void destroy_streams_and_events_of(int device) {
  for (auto& [key, stream] : streams().by_handle) stream.is_destroyed |= stream.device == device;
  last_tasks_of(device);
  destroy_events_of(device);
}

}  // namespace cudasim

using namespace cudasim;

cudaError_t cudaStreamCreate(cudaStream_t* stream) {
  return cudaStreamCreateWithFlags(stream, cudaStreamDefault);
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned flags) {
  return cudaStreamCreateWithPriority(stream, flags, least_priority);
}

cudaError_t cudaStreamCreateWithPriority(cudaStream_t* stream, unsigned flags, int priority) {
  return api_call([&] {
    if (!stream || flags > cudaStreamNonBlocking) return cudaErrorInvalidValue;
    *stream = reinterpret_cast<cudaStream_t>(streams().next_handle++);
    streams().by_handle[{*stream, 0}] = {current_device_number(), flags,
                                         std::clamp(priority, greatest_priority, least_priority)};
    return cudaSuccess;
  });
}

cudaError_t cudaStreamDestroy(cudaStream_t handle) {
  return stream_call(handle, [&](Stream& stream) {
    const bool is_default = identity_of(handle) != handle || handle == cudaStreamLegacy;
    return is_default ? cudaErrorInvalidResourceHandle : give(&stream.is_destroyed, true);
  });
}

cudaError_t cudaStreamGetFlags(cudaStream_t handle, unsigned* flags) {
  return stream_call(handle, [&](const Stream& stream) { return give(flags, stream.flags); });
}

cudaError_t cudaStreamGetPriority(cudaStream_t handle, int* priority) {
  return stream_call(handle, [&](const Stream& stream) { return give(priority, stream.priority); });
}

cudaError_t cudaStreamSetAttribute(cudaStream_t handle, cudaStreamAttrID attribute,
                                   const cudaStreamAttrValue* value) {
  return stream_call(handle, [&](Stream& stream) {
    return value ? give(&stream.attributes[attribute], *value) : cudaErrorInvalidValue;
  });
}

cudaError_t cudaStreamGetAttribute(cudaStream_t handle, cudaStreamAttrID attribute,
                                   cudaStreamAttrValue* value) {
  return stream_call(handle,
                     [&](Stream& stream) { return give(value, stream.attributes[attribute]); });
}

cudaError_t cudaDeviceGetStreamPriorityRange(int* least, int* greatest) {
  return api_call([&] {
    if (least) *least = least_priority;
    if (greatest) *greatest = greatest_priority;
    return cudaSuccess;
  });
}

cudaError_t cudaStreamSynchronize(cudaStream_t handle) {
  return stream_call(handle, [&](const Stream& stream) {
    if (const cudaError_t error = check_host_wait(handle)) return error;
    const int device = stream.device;
    machine().wait_for(is_legacy_stream(handle) ? add_marker(handle) : TaskHandle(stream.last));
    return hear_from(device);
  });
}

cudaError_t cudaStreamQuery(cudaStream_t handle) {
  return stream_call(handle, [&](const Stream& stream) {
    if (const cudaError_t error = check_host_wait(handle)) return error;
    return machine().poll(stream.last) ? hear_from(stream.device) : cudaErrorNotReady;
  });
}

cudaError_t cudaLaunchHostFunc(cudaStream_t stream, cudaHostFn_t function, void* data) {
  return api_call([&] {
    if (!function) return cudaErrorInvalidValue;
    Operation operation =
        instant_operation(cudaGraphNodeTypeHost, "host function", [=](Task& task) {
          hear_from(task.device);
          call_host_function(task, [=] { function(data); });
        });
    operation.what = "the host function";
    return submit(stream, std::move(operation));
  });
}

cudaError_t cudaStreamAddCallback(cudaStream_t handle, cudaStreamCallback_t callback, void* data,
                                  unsigned flags) {
  return stream_call(handle, [&](const Stream& stream) {
    if (!callback || flags != 0) return cudaErrorInvalidValue;
    if (const cudaError_t error = check_host_wait(handle)) return error;
    const auto call = [=](Task& task) {
      call_host_function(task, [&] { callback(handle, hear_from(task.device), data); });
    };
    // Unlike other work, it runs also after a failure.
    if (machine().device(stream.device).kernel_error != cudaSuccess) {
      callback(handle, hear_from(stream.device), data);
      return cudaSuccess;
    }
    return submit(handle, instant_operation(cudaGraphNodeTypeHost, "the callback", call));
  });
}
