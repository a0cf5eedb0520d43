// One block as the viewer reads it, with all that it draws worked out. See viewer/types.d.ts.
#pragma once

#include "checkers/trace/sources.h"
#include "checkers/trace/steps.h"

namespace cudasim::trace {

// Thins the block until it fits.
Json block_json(BlockTrace& block, Sources& sources, std::size_t most_bytes);

Json dimensions_json(dim3 size);

}  // namespace cudasim::trace
