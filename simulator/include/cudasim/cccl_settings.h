// What Thrust, CUB and libcu++ must leave out. Each needs headers that the simulator lacks (FP8
// support brings FP6 and FP4), and might find those of a toolkit on the same machine.
#pragma once

#define CCCL_DISABLE_NVFP8_SUPPORT
#define CCCL_DISABLE_FLOAT128_SUPPORT
#define CCCL_DISABLE_NVTX

// Called in a kernel, Thrust's algorithms run on the calling thread and launch nothing.
#define CUB_DISABLE_CDP
