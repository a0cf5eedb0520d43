// How an attention kernel is told what to do: out = softmax(q k^T / sqrt(size)) v, in every head,
// where a query sees only the keys up to its own token.
#pragma once

#include <cuda_fp16.h>

#include <cstddef>

// Each array is [batch][token][head][size], so a head's tokens lie `heads * size` halves apart.
struct Attention {
  const half *q, *k, *v;
  half* out;
  int batch, heads, queries;
  int past;  // tokens in k and v before the first query's; only attend_plain takes any but 0

  // Where token 0 of one head starts, in each of the arrays.
  __device__ size_t start(int entry, int head, int size) const {
    return (static_cast<size_t>(entry) * queries * heads + head) * size;
  }
};
