// A __shared__ declaration becomes a typedef, and its variable a reference into the simulator's
// shared memory. The typedef spares us from taking the type apart:
//
//   __shared__ float tile[32][33];
//   typedef float Tile[32][33]; static thread_local Tile& tile = *(Tile*)place_shared(...);
#pragma once

#include <set>
#include <string>

#include "code.h"
#include "edits.h"

namespace cudasim::compiler {

class SharedVariables {
 public:
  // `keyword` is a __shared__.
  void lower(const Code& code, Index keyword, Edits& edits);

 private:
  // An extern declaration may be repeated in its scope, but a reference may not.
  std::set<std::string> dynamic_names_;
};

}  // namespace cudasim::compiler
