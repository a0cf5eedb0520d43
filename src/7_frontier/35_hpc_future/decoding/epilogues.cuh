// What becomes of a matrix product's result while it is still in a register. Each product kernel
// takes one of these, so none of them needs a launch of its own.
#pragma once

#include <cuda_fp16.h>

#include <cmath>

struct Place {
  int row;       // among the tokens of this pass
  int position;  // in the whole text
  int column;
};

// A query is used at once. A key and a value go into the KV cache, for all later tokens to read.
struct StoreQkv {
  half *queries, *keys, *values;
  int width;

  __device__ void operator()(Place at, float result) const {
    const int part = (at.column >= width) + (at.column >= 2 * width);
    half* matrix = part == 0 ? queries : part == 1 ? keys : values;
    const int row = part == 0 ? at.row : at.position;
    matrix[row * width + at.column - part * width] = __float2half(result);
  }
};

struct StoreGelu {
  half* hidden;
  int width;

  __device__ void operator()(Place at, float x) const {
    const float gate = (1 + tanhf(0.7978846f * (x + 0.044715f * x * x * x))) / 2;
    hidden[at.row * width + at.column] = __float2half(x * gate);
  }
};

// Nothing contends for the atomic: it spares the thread the wait for a load. When ranks add up
// their states, the old state must count once, so all ranks but the first drop it.
struct AddToState {
  float* state;
  int width;
  bool keep_old;

  __device__ void operator()(Place at, float result) const {
    if (keep_old) {
      atomicAdd(&state[at.row * width + at.column], result);
    } else {
      state[at.row * width + at.column] = result;
    }
  }
};
