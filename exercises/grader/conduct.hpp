// What every answer must do besides being right: work on the GPU, and share that work out.
#pragma once

#include <list>
#include <string>

#include "array.hpp"
#include "backend.hpp"

namespace grader {

// Why the results are not the work of the answer's kernels, or nothing.
std::string why_not_by_kernels(const std::list<Array>& arrays, const Activity& activity);

// The percentage of the accesses that one thread makes.
backend::Measure measure_sharing(const Activity& activity);

// The memory that the answer has allocated and not freed.
std::int64_t bytes_kept(const Activity& activity);

// Whether the order of blocks can matter with no race to show for it.
bool blocks_communicate(const Activity& activity);

}  // namespace grader
