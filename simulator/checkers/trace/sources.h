// The source files that a page shows: those that any of its places is in.
#pragma once

#include <map>

#include "checkers/trace/json.h"
#include "machine/location.h"

namespace cudasim::trace {

class Sources {
 public:
  // [file, line]
  Json place(const SourceLine& line);
  Json place(const Location& where) { return place(where.resolve()); }

  // A file that cannot be read, or does not fit, has only its name.
  Json files(std::size_t most_bytes) const;

 private:
  std::vector<std::string> paths_;
};

}  // namespace cudasim::trace
