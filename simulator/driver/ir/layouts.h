// The sizes and the padding of the IR's types.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "driver/ir/module.h"

namespace cudasim::driver::ir {

struct Layout {
  long size = 0, alignment = 1;
  bool has_padding = false;
  bool hides_data = false;  // some of that padding is in a union, where another member may use it
};

// An array of integers with that size, and no padding.
std::string flat_type(const Layout& layout);

// It refers to the module's globals, which must not change meanwhile.
class Layouts {
 public:
  explicit Layouts(const Module& module);

  Layout of(std::string_view type);
  std::vector<std::string_view> fields(std::string_view type) const;

  // The named types that hide data.
  std::vector<std::string_view> hiding_types();

 private:
  std::string_view body(std::string_view type) const;
  Layout of_struct(std::string_view type);

  std::map<std::string_view, std::string_view> definitions_;
  std::map<std::string, Layout, std::less<>> known_;
};

}  // namespace cudasim::driver::ir
