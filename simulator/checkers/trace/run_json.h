// A run as the viewer reads it, cut down to fit a page. See viewer/types.d.ts.
#pragma once

#include "checkers/trace/json.h"
#include "checkers/trace/run.h"

namespace cudasim::trace {

Json run_json(const Run& run);

}  // namespace cudasim::trace
