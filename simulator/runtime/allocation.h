// Device, pinned and managed allocations.
#pragma once

#include "cudasim/error_codes.h"
#include "machine/machine.h"

namespace cudasim {

// The allocation or variable that holds this address, unless it has been freed.
Region* live_region_at(const void* pointer);

// On the current device, which is not yet charged for it. Null if there are no addresses left.
Region* new_allocation(std::size_t size, MemorySpace space);

// Says which limit of the simulator is the cause, and returns CUDA's error.
cudaError_t out_of_memory(std::size_t size);

// The device or managed allocation that starts here, if there is one.
Region* freeable_device_memory(const void* pointer);

void release(Region& region, Task& task);
void free_allocations_of(int device);

}  // namespace cudasim
