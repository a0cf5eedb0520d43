// The driver API. Many programs include this and use only the runtime. Tensor maps are simulated;
// of the rest, what lessons and CCCL name is declared, and a call of it is refused by name.
#pragma once

#include <stdint.h>

#include "cuda_runtime.h"

#define __cuda_cuda_h__
#define CUDA_VERSION CUDART_VERSION
#define CUDAAPI

#include "cudasim/driver_api.h"
#include "cudasim/tensor_map.h"
