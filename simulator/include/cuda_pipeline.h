// In the simulator, this is another name for cuda_pipeline_primitives.h.
#pragma once

#include "cuda_pipeline_primitives.h"
