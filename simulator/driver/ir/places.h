// PTX gives an instruction one line, and forgets what it was inlined into. So each position in the
// source, with its chain of callers, becomes a numbered place, and that number stands in for the
// line.
#pragma once

#include <map>
#include <string>
#include <tuple>
#include <vector>

#include "driver/diagnostics.h"
#include "driver/ir/module.h"

namespace cudasim::driver::ir {

class Places {
 public:
  // Renumbers the module's locations.
  explicit Places(Module& module);

  // The place of an instruction or of a function's head; 0 if it has none.
  long of(std::string_view line) const;

  Position position(long place) const;
  bool is_users(long place) const;

  // The innermost place in the chain that is in a file of the user's; else 0.
  long users_place(long place) const;

  // A new location like `node`, at which reading unwritten memory is no fault.
  long forgiving_copy(long node);

  long file_number(const std::string& path);

  // The image's `.cudasim.file` and `.cudasim.place` lines.
  std::string directives() const;

 private:
  struct File {
    std::string path;
    bool is_library;
  };
  struct Place {
    long file, line, column, inlined_into;
    bool forgives_unwritten;

    auto fields() const { return std::tie(file, line, column, inlined_into, forgives_unwritten); }
    bool operator<(const Place& other) const { return fields() < other.fields(); }
  };

  long number(const Place& place);
  long file_of_scope(long scope);
  long place_of_node(long node);
  long outermost_scope(long node) const;

  Module& module_;
  std::vector<File> files_;
  std::vector<Place> places_;
  std::map<Place, long> numbers_;
  std::map<long, long> node_files_, node_places_;
};

}  // namespace cudasim::driver::ir
