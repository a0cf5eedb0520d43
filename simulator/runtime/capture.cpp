#include "runtime/capture.h"

#include <algorithm>
#include <list>
#include <map>
#include <thread>

#include "runtime/api_call.h"
#include "runtime/graph.h"
#include "runtime/streams.h"

namespace cudasim {
namespace {

struct Capture {
  cudaStream_t origin;
  int device;
  cudaStreamCaptureMode mode;
  std::thread::id host_thread = std::this_thread::get_id();
  bool spoiled = false;
  Graph graph = {};

  // The nodes that a stream's next work must wait for, and those that an event stands for.
  std::map<cudaStream_t, Graph::Places> streams = {};
  std::map<cudaEvent_t, Graph::Places> events = {};

  cudaError_t spoil(cudaError_t error) {
    spoiled = true;
    return error;
  }
};

auto& captures() { return machine().part<std::list<Capture>>(); }

Capture* capture_of(cudaStream_t stream) {
  for (Capture& capture : captures()) {
    if (capture.streams.count(identity_of(stream))) return &capture;
  }
  return nullptr;
}

Capture* capture_of(cudaEvent_t event) {
  for (Capture& capture : captures()) {
    if (capture.events.count(event)) return &capture;
  }
  return nullptr;
}

template <class Predicate>
cudaError_t spoil_captures_if(cudaError_t error, Predicate is_broken) {
  cudaError_t result = cudaSuccess;
  for (Capture& capture : captures()) {
    if (is_broken(capture)) result = capture.spoil(error);
  }
  return result;
}

bool blocks_legacy_stream(const Capture& capture) {
  return capture.device == current_device_number() &&
         std::any_of(capture.streams.begin(), capture.streams.end(),
                     [](const auto& entry) { return !is_non_blocking(entry.first); });
}

// Whether the origin stream has waited, directly or not, for every node.
bool is_joined(const Capture& capture) {
  std::vector<bool> awaited(capture.graph.nodes.size());
  for (const std::size_t place : capture.streams.at(capture.origin)) awaited[place] = true;
  for (const Graph::Node& node : capture.graph.nodes) {
    for (const std::size_t place : node.dependencies) awaited[place] = true;
  }
  return std::count(awaited.begin(), awaited.end(), false) == 0;
}

}  // namespace

bool is_capturing(cudaStream_t stream) { return capture_of(stream) != nullptr; }

cudaError_t capture_operation(cudaStream_t stream, Operation operation) {
  Capture& capture = *capture_of(stream);
  if (capture.spoiled) return cudaErrorStreamCaptureInvalidated;
  Graph::Places& latest = capture.streams[identity_of(stream)];
  operation.is_captured = true;
  latest = {capture.graph.add(std::move(operation), latest)};
  return cudaSuccess;
}

cudaError_t capture_event(cudaStream_t stream, cudaEvent_t event) {
  Capture& capture = *capture_of(stream);
  if (capture.spoiled) return cudaErrorStreamCaptureInvalidated;
  forget_captured_event(event);
  capture.events[event] = capture.streams[identity_of(stream)];
  return cudaSuccess;
}

void forget_captured_event(cudaEvent_t event) {
  if (Capture* capture = capture_of(event)) capture->events.erase(event);
}

cudaError_t join_capture(cudaStream_t stream, cudaEvent_t event, bool recorded_outside_capture) {
  Capture* own = capture_of(stream);
  Capture* joined = capture_of(event);
  if (!joined) {
    return own && recorded_outside_capture ? own->spoil(cudaErrorStreamCaptureIsolation)
                                           : check_implicit_wait(stream);
  }
  if (joined->spoiled) return cudaErrorStreamCaptureInvalidated;
  if (is_legacy_stream(stream)) return joined->spoil(cudaErrorStreamCaptureImplicit);
  if (own && own != joined) return own->spoil(joined->spoil(cudaErrorStreamCaptureMerge));

  Graph::Places& latest = joined->streams[identity_of(stream)];
  for (const std::size_t place : joined->events[event]) {
    if (!std::count(latest.begin(), latest.end(), place)) latest.push_back(place);
  }
  return cudaSuccess;
}

cudaError_t check_implicit_wait(cudaStream_t stream) {
  if (!is_legacy_stream(stream)) return cudaSuccess;
  return spoil_captures_if(cudaErrorStreamCaptureImplicit, blocks_legacy_stream);
}

cudaError_t check_host_wait(cudaStream_t stream) {
  Capture* capture = capture_of(stream);
  return capture ? capture->spoil(cudaErrorStreamCaptureUnsupported) : check_implicit_wait(stream);
}

cudaError_t check_host_wait(cudaEvent_t event) {
  Capture* capture = capture_of(event);
  return capture ? capture->spoil(cudaErrorCapturedEvent) : cudaSuccess;
}

cudaError_t check_host_wait_for_device() {
  return spoil_captures_if(cudaErrorStreamCaptureUnsupported, [](const Capture& capture) {
    return capture.device == current_device_number();
  });
}

cudaError_t check_uncapturable_call() {
  return spoil_captures_if(cudaErrorStreamCaptureUnsupported, [](const Capture& capture) {
    return capture.mode == cudaStreamCaptureModeGlobal ||
           (capture.mode == cudaStreamCaptureModeThreadLocal &&
            capture.host_thread == std::this_thread::get_id());
  });
}

void abandon_captures_of(int device) {
  captures().remove_if([=](const Capture& capture) { return capture.device == device; });
}

}  // namespace cudasim

using namespace cudasim;

cudaError_t cudaStreamBeginCapture(cudaStream_t stream, cudaStreamCaptureMode mode) {
  return api_call([&] {
    if (const cudaError_t error = check_stream(stream)) return error;
    if (unsigned(mode) > cudaStreamCaptureModeRelaxed) return cudaErrorInvalidValue;
    if (is_legacy_stream(stream)) return cudaErrorStreamCaptureUnsupported;
    if (is_capturing(stream)) return cudaErrorIllegalState;
    captures().push_back({identity_of(stream), device_of(stream), mode});
    captures().back().streams[identity_of(stream)] = {};
    return cudaSuccess;
  });
}

cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t* graph) {
  return api_call([&] {
    if (const cudaError_t error = check_stream(stream)) return error;
    if (graph) *graph = nullptr;
    Capture* capture = capture_of(stream);
    if (!capture) return cudaErrorIllegalState;
    if (capture->origin != identity_of(stream))
      return capture->spoil(cudaErrorStreamCaptureUnmatched);
    if (capture->mode != cudaStreamCaptureModeRelaxed &&
        capture->host_thread != std::this_thread::get_id()) {
      return capture->spoil(cudaErrorStreamCaptureWrongThread);
    }

    Capture ended = std::move(*capture);
    captures().remove_if([=](const Capture& other) { return &other == capture; });
    if (ended.spoiled) return cudaErrorStreamCaptureInvalidated;
    if (!is_joined(ended)) return cudaErrorStreamCaptureUnjoined;
    return create_graph(graph, std::move(ended.graph));
  });
}

cudaError_t cudaStreamIsCapturing(cudaStream_t stream, cudaStreamCaptureStatus* status) {
  return api_call([&] {
    if (const cudaError_t error = check_stream(stream)) return error;
    // Asking about the legacy stream is an error, but spoils nothing.
    if (is_legacy_stream(stream) &&
        std::any_of(captures().begin(), captures().end(), blocks_legacy_stream)) {
      return cudaErrorStreamCaptureImplicit;
    }
    const Capture* capture = capture_of(stream);
    if (!capture) return give(status, cudaStreamCaptureStatusNone);
    return give(status, capture->spoiled ? cudaStreamCaptureStatusInvalidated
                                         : cudaStreamCaptureStatusActive);
  });
}
