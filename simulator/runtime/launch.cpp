// Launches by the host.
#include <cstring>

#include "cudasim/launch_api.h"
#include "runtime/api_call.h"
#include "runtime/child_launches.h"
#include "runtime/kernels.h"
#include "runtime/registration.h"
#include "runtime/streams.h"

namespace cudasim {
namespace {

// A stack, since working out one launch's arguments may involve another launch.
constexpr unsigned deepest_launch = 16;
thread_local cudaLaunchConfig_t configurations[deepest_launch];
thread_local unsigned configuration_count = 0;

// The kernel then gets the device's address, so that the mistake is told of once, and here.
void check_for_variables_by_name(std::vector<std::uint32_t>& parameters) {
  for (std::size_t word = 0; word + 1 < parameters.size(); word += 2) {
    Address argument;
    std::memcpy(&argument, &parameters[word], sizeof argument);
    const Region* symbol =
        machine().memory.may_be_adopted(argument) ? machine().memory.find(argument) : nullptr;
    const Region* variable = symbol && symbol->space == MemorySpace::symbol
                                 ? variable_named_by(bytes_at(argument))
                                 : nullptr;
    if (!variable) continue;
    machine().findings.note(
        {{Fault::host_pointer, argument},
         Location::of_host_call(),
         "this launch passes the host's address for " + describe(*variable) +
             ", which a GPU cannot use. Name the variable in the kernel itself, or pass what "
             "cudaGetSymbolAddress gives."});
    machine().findings.report();
    std::memcpy(&parameters[word], &variable->begin, sizeof argument);
  }
}

std::optional<LaunchRefusal> check_stream_of_launch(cudaStream_t stream) {
  if (const cudaError_t error = check_stream(stream))
    return LaunchRefusal{error, "its stream was destroyed, or never created"};
  if (device_of(stream) == current_device_number()) return std::nullopt;
  return LaunchRefusal{cudaErrorInvalidResourceHandle, "its stream belongs to another device"};
}

}  // namespace
}  // namespace cudasim

using namespace cudasim;

unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared, cudaStream_t stream) {
  // An exception in a launch's arguments leaves its entry behind, so old entries are overwritten.
  configurations[configuration_count++ % deepest_launch] = {grid,   block,   shared,
                                                            stream, nullptr, 0};
  return 0;
}

extern "C" int __cudaPopCallConfiguration(dim3* grid, dim3* block, size_t* shared,
                                          cudaStream_t* stream) {
  if (configuration_count == 0) {
    const Machine::Lock lock(machine());
    machine().findings.report_failure(
        Location::of_host_call(),
        "a kernel must be launched, not called: write kernel<<<blocks, threads>>>(...)");
    std::fflush(nullptr);
    std::_Exit(1);
  }
  const cudaLaunchConfig_t& config = configurations[--configuration_count % deepest_launch];
  std::tie(*grid, *block, *shared, *stream) =
      std::tie(config.gridDim, config.blockDim, config.dynamicSmemBytes, config.stream);
  return 0;
}

cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t* config, const void* address,
                                void** arguments) {
  return api_call([&] {
    Kernel* kernel = kernel_named_by(address);
    if (!kernel) return cudaErrorInvalidDeviceFunction;
    const std::vector<ptx::Body::Span>& parameters = kernel->function.body().parameters;
    if (!config || (!arguments && !parameters.empty())) return cudaErrorInvalidValue;

    Launch launch{*kernel, config->gridDim, config->blockDim, config->dynamicSmemBytes};
    bool may_start_early = false;
    for (unsigned i = 0; i < config->numAttrs; ++i) {
      const auto& [id, value] = config->attrs[i];
      if (id == cudaLaunchAttributeCooperative) launch.is_cooperative = value.cooperative;
      if (id == cudaLaunchAttributeProgrammaticStreamSerialization) {
        may_start_early =
            value.programmaticStreamSerializationAllowed && machine().architecture >= 90;
      }
      if (id == cudaLaunchAttributeClusterDimension) {
        launch.cluster = dim3(value.clusterDim.x, value.clusterDim.y, value.clusterDim.z);
        launch.has_clusters = true;
      }
    }
    std::optional<LaunchRefusal> refusal = check_launch(launch);
    if (!refusal) refusal = check_stream_of_launch(config->stream);
    if (refusal) {
      // The call that adds a graph's node returns the error itself.
      if (!is_recorded_for_later(config->stream))
        remember_refused_launch(Location::of_host_call(), refusal->reason);
      return refusal->error;
    }

    for (std::size_t i = 0; i < parameters.size(); ++i) {
      launch.parameters.resize((parameters[i].begin + parameters[i].size + 3) / 4);
      std::memcpy(launch.parameters.data() + parameters[i].begin / 4, arguments[i],
                  parameters[i].size);
    }
    check_for_variables_by_name(launch.parameters);
    Operation operation = operation_for(launch);
    operation.may_start_early = may_start_early;
    return submit(config->stream, std::move(operation));
  });
}

cudaError_t cudaLaunchKernel(const void* kernel, dim3 grid, dim3 block, void** arguments,
                             size_t shared, cudaStream_t stream) {
  const cudaLaunchConfig_t config{grid, block, shared, stream, nullptr, 0};
  return cudaLaunchKernelExC(&config, kernel, arguments);
}

cudaError_t cudaLaunchCooperativeKernel(const void* kernel, dim3 grid, dim3 block, void** arguments,
                                        size_t shared, cudaStream_t stream) {
  cudaLaunchAttribute cooperative{cudaLaunchAttributeCooperative, {}};
  cooperative.val.cooperative = 1;
  const cudaLaunchConfig_t config{grid, block, shared, stream, &cooperative, 1};
  return cudaLaunchKernelExC(&config, kernel, arguments);
}
