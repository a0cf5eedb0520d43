// Memory pools. A pool here only keeps the books: each allocation gets addresses of its own, so
// that a use after cudaFreeAsync is still recognised when a GPU would have reused the memory.
#pragma once

#include "machine/memory_map.h"

namespace cudasim {

// For a pooled region that is being freed.
void return_to_pool(const Region& region);

// To their thresholds, as happens whenever the host waits for the device.
void trim_pools_of(int device);

// All their allocations must have been freed.
void destroy_pools_of(int device);

}  // namespace cudasim
