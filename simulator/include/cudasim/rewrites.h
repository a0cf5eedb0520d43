// What the driver adds to every CUDA file, after cuda_runtime.h.
#pragma once
