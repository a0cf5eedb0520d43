// The simulator's stand-in for CUDA's header of the same name. As under nvcc, every .cu file gets
// it without asking, so it must stay quick to compile. Plain C++ gets the host's half.
#pragma once

// The toolkit's include guards, by which programs tell what they may use.
#define __CUDA_RUNTIME_H__
#define __CUDA_RUNTIME_API_H__
#define __DRIVER_TYPES_H__
#define __VECTOR_TYPES_H__

#ifdef __CUDA__
#ifndef __CUDACC__
#define __CUDACC__
#endif
#define __CUDACC_VER_MAJOR__ 13
#define __CUDACC_VER_MINOR__ 0
#define __CUDACC_VER_BUILD__ 0
#define CUDA_VERSION CUDART_VERSION    // which clang's headers and CCCL expect in its CUDA mode
#include "cudasim/standard_library.h"  // before the library's own headers
#endif

#include <assert.h>
#include <limits.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "cudasim/cccl_settings.h"
#include "cudasim/graph_api.h"
#include "cudasim/launch_api.h"
#include "cudasim/libc_redirects.h"
#include "cudasim/overloads.h"
#include "cudasim/pool_api.h"
#include "cudasim/runtime_api.h"
#include "cudasim/texture.h"
#include "cudasim/watched_calls.h"
#include "library_types.h"

#ifdef __CUDA__
#include "cudasim/address_spaces.h"
#include "cudasim/atomics.h"
#include "cudasim/barriers.h"
#include "cudasim/builtins.h"
#include "cudasim/cache_hints.h"
#include "cudasim/device_runtime.h"
#include "cudasim/dpx.h"
#include "cudasim/float_forms.h"
#include "cudasim/intrinsics.h"
#include "cudasim/math.h"
#include "cudasim/texture_reads.h"
#include "cudasim/texture_surfaces.h"
#include "cudasim/warp.h"

#include "cudasim/rewrites.h"  // last: it changes what some qualifiers mean
#endif
