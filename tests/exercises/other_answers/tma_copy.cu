// Two stages in static shared memory, with the swizzle for rows of 64 bytes.
#include "small_tiles/mma.cuh"
#include "small_tiles/two_stages.cuh"
