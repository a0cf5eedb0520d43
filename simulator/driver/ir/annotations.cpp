#include "driver/ir/annotations.h"

#include <algorithm>

#include "driver/text.h"

namespace cudasim::driver::ir {
namespace {

// The line that defines the variable which `operand` points to.
std::string_view definition(const Module& module, std::string_view operand) {
  const std::string start = '@' + std::string(first_symbol(operand)) + " = ";
  for (const std::string& line : module.globals) {
    if (starts_with(line, start)) return line;
  }
  return {};
}

}  // namespace

// The table is `[TYPE] [{TYPES} { kernel, text, file, line, arguments }, ...]`.
std::string take_annotations(Module& module) {
  const auto table = std::find_if(module.globals.begin(), module.globals.end(), [](auto& line) {
    return starts_with(line, "@llvm.global.annotations = ");
  });
  if (table == module.globals.end()) return "";
  std::string directives;
  for (const std::string_view entry : list_items(after(*table, "}] ["))) {
    const auto fields = list_items(after(entry, "} { "));
    if (!contains(definition(module, fields[1]), R"(c"cluster_dims\00")")) continue;
    const auto sizes = list_items(after(definition(module, fields[4]), "} { "));
    directives.append(".cudasim.cluster ").append(first_symbol(fields[0]));
    for (size_t axis = 0; axis < 3; ++axis) {
      directives +=
          ' ' + std::to_string(axis < sizes.size() ? leading_number(after(sizes[axis], " ")) : 1);
    }
    directives += '\n';
  }
  module.globals.erase(table);
  return directives;
}

}  // namespace cudasim::driver::ir
