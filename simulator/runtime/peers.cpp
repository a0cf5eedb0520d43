#include "runtime/peers.h"

#include "runtime/allocation.h"
#include "runtime/api_call.h"
#include "runtime/streams.h"

namespace cudasim {
namespace {

// Pools have their own rules, and variables cannot be reached from other devices.
void set_barred_devices(int owner, DeviceSet barred) {
  context_of(owner).barred_devices = barred;
  for (Region* region : machine().memory.allocations()) {
    if (region->device == owner && region->space == MemorySpace::device && !region->pooled) {
      region->barred_devices = barred;
    }
  }
}

bool has_access_to(int peer) {
  return !(context_of(peer).barred_devices & only_device(current_device_number()));
}

}  // namespace

bool can_be_peers(int device, int peer) {
  static const bool linked = setting("CUDASIM_PEER_ACCESS", {0, 1}, 1);
  return linked && device != peer;
}

void end_peer_access_of(int device) {
  for (int peer = 0; peer < device_count(); ++peer) {
    if (peer == device) continue;
    set_barred_devices(peer, context_of(peer).barred_devices | only_device(device));
  }
}

}  // namespace cudasim

using namespace cudasim;

cudaError_t cudaDeviceCanAccessPeer(int* can_access, int device, int peer) {
  return api_query([&] {
    if (!is_device_number(device) || !is_device_number(peer)) return cudaErrorInvalidDevice;
    return give(can_access, can_be_peers(device, peer));
  });
}

cudaError_t cudaDeviceGetP2PAttribute(int* value, cudaDeviceP2PAttr attribute, int device,
                                      int peer) {
  return api_query([&] {
    if (!is_device_number(device) || !is_device_number(peer) || device == peer)
      return cudaErrorInvalidDevice;
    return give(value, attribute != cudaDevP2PAttrPerformanceRank && can_be_peers(device, peer));
  });
}

cudaError_t cudaDeviceEnablePeerAccess(int peer, unsigned flags) {
  return api_call([&] {
    const int device = current_device_number();
    if (!is_device_number(peer) || peer == device) return cudaErrorInvalidDevice;
    if (flags != 0) return cudaErrorInvalidValue;
    if (!can_be_peers(device, peer)) return cudaErrorPeerAccessUnsupported;
    if (has_access_to(peer)) return cudaErrorPeerAccessAlreadyEnabled;
    set_barred_devices(peer, context_of(peer).barred_devices & ~only_device(device));
    return cudaSuccess;
  });
}

cudaError_t cudaDeviceDisablePeerAccess(int peer) {
  return api_call([&] {
    const int device = current_device_number();
    if (!is_device_number(peer)) return cudaErrorInvalidDevice;
    if (peer == device || !has_access_to(peer)) return cudaErrorPeerAccessNotEnabled;
    set_barred_devices(peer, context_of(peer).barred_devices | only_device(device));
    return cudaSuccess;
  });
}

// Needs no peer access: without it, a GPU copies through the host.
cudaError_t cudaMemcpyPeerAsync(void* to, int to_device, const void* from, int from_device,
                                size_t size, cudaStream_t stream) {
  return api_call([&] {
    if (!is_device_number(to_device) || !is_device_number(from_device))
      return cudaErrorInvalidDevice;
    return cudaMemcpyAsync(to, from, size, cudaMemcpyDeviceToDevice, stream);
  });
}

cudaError_t cudaMemcpyPeer(void* to, int to_device, const void* from, int from_device,
                           size_t size) {
  return api_call([&] {
    if (!is_device_number(to_device) || !is_device_number(from_device))
      return cudaErrorInvalidDevice;
    // It does not make the host wait, but all other work on the three devices comes before or
    // after.
    const std::vector<int> devices = {current_device_number(), to_device, from_device};
    join_all_streams_of(devices);
    const cudaError_t error = cudaMemcpyPeerAsync(to, to_device, from, from_device, size, nullptr);
    join_all_streams_of(devices);
    return error;
  });
}
