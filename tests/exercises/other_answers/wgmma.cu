// One warpgroup with 64 x 64 of c, which waits for each wgmma.
#include "small_tiles/wgmma.cuh"

#include "small_tiles/two_stages.cuh"
