// What a program can ask or set about a kernel.
#include "runtime/kernels.h"

#include <algorithm>

#include "cudasim/launch_api.h"
#include "runtime/api_call.h"
#include "runtime/registration.h"

namespace cudasim {
namespace {

int max_threads(const Kernel& kernel) {
  const int most = device_properties().maxThreadsPerBlock,
            bound = int(kernel.function.source.max_threads);
  return bound ? std::min(bound, most) : most;
}

std::size_t max_dynamic_shared(const Kernel& kernel) {
  const std::size_t usual = device_properties().sharedMemPerBlock;
  return kernel.dynamic_shared_opt_in.value_or(usual - std::min(kernel.static_shared, usual));
}

int max_cluster_size(const Kernel& kernel) { return kernel.allows_large_clusters ? 16 : 8; }

std::optional<dim3> declared_cluster(const Kernel& kernel) {
  const auto& declared = kernel.function.image.module.cluster_dimensions;
  const auto found = declared.find(kernel.function.source.name);
  if (found == declared.end()) return std::nullopt;
  return dim3(found->second[0], found->second[1], found->second[2]);
}

int resident_blocks(const Kernel& kernel, int block_size, std::size_t dynamic_shared) {
  const cudaDeviceProp& device = device_properties();
  if (block_size > max_threads(kernel) || dynamic_shared > max_dynamic_shared(kernel)) return 0;
  const std::size_t shared =
      kernel.static_shared + dynamic_shared + device.reservedSharedMemPerBlock;
  return std::min({device.maxBlocksPerMultiProcessor,
                   device.maxThreadsPerMultiProcessor / int(round_up(block_size, warp_size)),
                   int(device.sharedMemPerMultiprocessor / std::max<std::size_t>(shared, 1))});
}

std::string describe(dim3 size) {
  return std::to_string(size.x) + " x " + std::to_string(size.y) + " x " + std::to_string(size.z);
}

bool fits(dim3 size, const int (&limit)[3]) {
  return size.x - 1 < unsigned(limit[0]) && size.y - 1 < unsigned(limit[1]) &&
         size.z - 1 < unsigned(limit[2]);
}

std::optional<LaunchRefusal> check_clusters(Launch& launch) {
  if (const std::optional<dim3> declared = declared_cluster(launch.kernel)) {
    if (launch.has_clusters && describe(*declared) != describe(launch.cluster)) {
      return LaunchRefusal{cudaErrorInvalidClusterSize,
                           "its clusters are not those of __cluster_dims__"};
    }
    launch.cluster = *declared;
    launch.has_clusters = true;
  }
  if (!launch.has_clusters) return std::nullopt;
  if (!device_properties().clusterLaunch)
    return LaunchRefusal{cudaErrorInvalidValue, "clusters need sm_90"};
  const dim3 grid = launch.grid, cluster = launch.cluster;
  const int most = max_cluster_size(launch.kernel);
  if (!fits(cluster, {most, most, most}) || int(volume_of(cluster)) > most) {
    return LaunchRefusal{cudaErrorInvalidClusterSize, "a cluster has 1 to " + std::to_string(most) +
                                                          " blocks, not " + describe(cluster)};
  }
  if (grid.x % cluster.x || grid.y % cluster.y || grid.z % cluster.z) {
    return LaunchRefusal{
        cudaErrorInvalidClusterSize,
        "a grid of " + describe(grid) + " is not whole clusters of " + describe(cluster)};
  }
  return std::nullopt;
}

template <class Work>
cudaError_t kernel_call(const void* address, Work work) {
  return api_call([&] {
    Kernel* kernel = kernel_named_by(address);
    return kernel ? work(*kernel) : cudaErrorInvalidDeviceFunction;
  });
}

}  // namespace

std::optional<LaunchRefusal> check_launch(Launch& launch) {
  const cudaDeviceProp& device = device_properties();
  const Kernel& kernel = launch.kernel;
  if (const int built_for = kernel.function.image.module.architecture;
      built_for > machine().architecture) {
    return LaunchRefusal{cudaErrorNoKernelImageForDevice,
                         "it was built for sm_" + std::to_string(built_for)};
  }
  if (!fits(launch.block, device.maxThreadsDim) ||
      int(volume_of(launch.block)) > device.maxThreadsPerBlock) {
    return LaunchRefusal{
        cudaErrorInvalidConfiguration,
        "a block has 1 to 1024 threads, at most 64 in z, not " + describe(launch.block)};
  }
  if (!fits(launch.grid, device.maxGridSize)) {
    return LaunchRefusal{
        cudaErrorInvalidConfiguration,
        "a grid has at least 1 block, and at most 2147483647 x 65535 x 65535, not " +
            describe(launch.grid)};
  }
  const int threads = int(volume_of(launch.block));
  if (threads > max_threads(kernel)) {
    return LaunchRefusal{cudaErrorInvalidValue,
                         "the block has more threads than __launch_bounds__ allows"};
  }
  if (launch.dynamic_shared > max_dynamic_shared(kernel)) {
    return LaunchRefusal{cudaErrorInvalidValue,
                         "it asks for " + std::to_string(launch.dynamic_shared) +
                             " bytes of shared memory, and " +
                             std::to_string(max_dynamic_shared(kernel)) + " is the limit"};
  }
  const std::uint64_t most =
      std::uint64_t(resident_blocks(kernel, threads, launch.dynamic_shared)) *
      device.multiProcessorCount;
  if (launch.is_cooperative && volume_of(launch.grid) > most) {
    return LaunchRefusal{cudaErrorCooperativeLaunchTooLarge,
                         "all blocks of a cooperative launch must be resident at once, and " +
                             std::to_string(most) + " fit: size the grid by occupancy"};
  }
  return check_clusters(launch);
}

}  // namespace cudasim

using namespace cudasim;

cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attributes, const void* address) {
  return kernel_call(address, [&](Kernel& kernel) {
    cudaFuncAttributes found{};
    found.sharedSizeBytes = kernel.static_shared;
    found.maxThreadsPerBlock = max_threads(kernel);
    found.ptxVersion = kernel.function.image.module.architecture;
    found.binaryVersion = machine().architecture;
    found.maxDynamicSharedSizeBytes = int(max_dynamic_shared(kernel));
    found.preferredShmemCarveout = kernel.carveout;
    return give(attributes, found);
  });
}

cudaError_t cudaFuncSetAttribute(const void* address, cudaFuncAttribute attribute, int value) {
  return kernel_call(address, [&](Kernel& kernel) {
    if (attribute == cudaFuncAttributeMaxDynamicSharedMemorySize && value >= 0 &&
        kernel.static_shared + value <= device_properties().sharedMemPerBlockOptin) {
      kernel.dynamic_shared_opt_in = value;
      return cudaSuccess;
    }
    if (attribute == cudaFuncAttributePreferredSharedMemoryCarveout && value >= -1 && value <= 100)
      return give(&kernel.carveout, value);
    if (attribute == cudaFuncAttributeNonPortableClusterSizeAllowed)
      return give(&kernel.allows_large_clusters, value != 0);
    return cudaErrorInvalidValue;
  });
}

cudaError_t cudaFuncSetCacheConfig(const void* address, cudaFuncCache preference) {
  return kernel_call(address, [&](const Kernel&) {
    return preference <= cudaFuncCachePreferEqual ? cudaSuccess : cudaErrorInvalidValue;
  });
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, const void* address,
                                                          int block_size, size_t dynamic_shared) {
  return kernel_call(address, [&](const Kernel& kernel) {
    return block_size > 0 ? give(blocks, resident_blocks(kernel, block_size, dynamic_shared))
                          : cudaErrorInvalidValue;
  });
}

cudaError_t cudaOccupancyMaxPotentialBlockSize(int* min_grid_size, int* block_size,
                                               const void* address, size_t dynamic_shared,
                                               int block_size_limit) {
  return kernel_call(address, [&](const Kernel& kernel) {
    if (!min_grid_size || !block_size || block_size_limit < 0) return cudaErrorInvalidValue;
    const int limit =
        block_size_limit ? std::min(block_size_limit, max_threads(kernel)) : max_threads(kernel);
    int best_blocks = 0;
    *block_size = 0;
    for (int size = limit; size > 0; size = (size - 1) / warp_size * warp_size) {
      const int blocks = resident_blocks(kernel, size, dynamic_shared);
      if (blocks * size <= best_blocks * *block_size) continue;
      best_blocks = blocks;
      *block_size = size;
    }
    return give(min_grid_size, best_blocks * device_properties().multiProcessorCount);
  });
}

// The chip has too few multiprocessors for a large cluster, and runs one all the same.
cudaError_t cudaOccupancyMaxActiveClusters(int* clusters, const void* address,
                                           const cudaLaunchConfig_t* config) {
  return kernel_call(address, [&](const Kernel& kernel) {
    if (!config || volume_of(config->blockDim) == 0 || !device_properties().clusterLaunch)
      return cudaErrorInvalidValue;
    dim3 cluster = declared_cluster(kernel).value_or(dim3(0));
    for (unsigned i = 0; i < config->numAttrs; ++i) {
      const auto& given = config->attrs[i].val.clusterDim;
      if (config->attrs[i].id == cudaLaunchAttributeClusterDimension)
        cluster = dim3(given.x, given.y, given.z);
    }
    const int size = int(volume_of(cluster));
    if (size < 1 || size > max_cluster_size(kernel)) return cudaErrorInvalidClusterSize;
    const int blocks =
        resident_blocks(kernel, int(volume_of(config->blockDim)), config->dynamicSmemBytes);
    return give(clusters,
                blocks ? std::max(blocks * device_properties().multiProcessorCount / size, 1) : 0);
  });
}

cudaError_t cudaOccupancyMaxPotentialClusterSize(int* size, const void* address,
                                                 const cudaLaunchConfig_t* config) {
  return kernel_call(address, [&](const Kernel& kernel) {
    return config && device_properties().clusterLaunch ? give(size, max_cluster_size(kernel))
                                                       : cudaErrorInvalidValue;
  });
}
