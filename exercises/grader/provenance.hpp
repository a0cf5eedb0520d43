// Tells whether the host or the GPU made a result, by following its values.
#pragma once

#include <string_view>
#include <vector>

#include "grader.hpp"

namespace grader {

struct Contents {
  std::string_view bytes;
  size_t element_size;
  bool is_on_host;
};

// True if the host had the input, and also had this output before the GPU gave it back. So the host
// may finish a sum from the blocks' sums, or fetch an input to print it.
bool is_made_on_host(const Contents& output, const std::vector<Contents>& inputs,
                     const Activity& activity);

}  // namespace grader
