// Copies and fills.
#pragma once

#include "cudasim/graph_api.h"
#include "machine/access.h"

namespace cudasim {

Extent extent_of(const void* pointer, std::size_t width, std::size_t pitch = 0,
                 std::size_t rows = 1);

// Tells the checkers what a task is about to read or write.
void announce(Task& task, Transfer transfer);

// Unlike cudaMemset, a graph's fill repeats a value of 1, 2 or 4 bytes.
cudaError_t fill_elements(const cudaMemsetParams& elements, cudaStream_t stream);

}  // namespace cudasim
