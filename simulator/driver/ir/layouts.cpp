#include "driver/ir/layouts.h"

#include <algorithm>

#include "driver/text.h"

namespace cudasim::driver::ir {

std::string flat_type(const Layout& layout) {
  const long word = std::min(layout.alignment, 8L);
  return '[' + std::to_string(layout.size / word) + " x i" + std::to_string(word * 8) + ']';
}

Layouts::Layouts(const Module& module) {
  for (const std::string& line : module.globals) {
    if (starts_with(line, "%")) definitions_[before(line, " = type ")] = after(line, " = type ");
  }
}

Layout Layouts::of(std::string_view type) {
  if (type.back() == '*' || type == "double" || starts_with(type, "ptr")) return {8, 8};
  if (starts_with(type, "%") || starts_with(type, "{") || starts_with(type, "<{")) {
    const auto found = known_.find(type);
    return found != known_.end() ? found->second
                                 : known_.emplace(type, of_struct(type)).first->second;
  }
  if (starts_with(type, "[") || starts_with(type, "<")) {
    Layout layout = of(after(type.substr(0, type.size() - 1), " x "));
    layout.size *= leading_number(type.substr(1));
    if (starts_with(type, "<")) layout.alignment = layout.size;
    return layout;
  }
  long size = type == "float" ? 4 : starts_with(type, "i") ? 1 : 2;
  while (size * 8 < leading_number(type.substr(1))) size *= 2;
  return {size, size};
}

std::vector<std::string_view> Layouts::fields(std::string_view type) const {
  const std::string_view list = after(body(type), "{ ");
  return list_items(list.substr(0, list.rfind(" }")));
}

std::vector<std::string_view> Layouts::hiding_types() {
  std::vector<std::string_view> types;
  for (const auto& [name, definition] : definitions_) {
    if (of(name).hides_data) types.push_back(name);
  }
  return types;
}

std::string_view Layouts::body(std::string_view type) const {
  const auto found = definitions_.find(type);
  return found == definitions_.end() ? type : found->second;
}

Layout Layouts::of_struct(std::string_view type) {
  Layout layout;
  const auto pad_to = [&](long alignment) {
    const long gap = (alignment - layout.size % alignment) % alignment;
    layout.size += gap;
    layout.has_padding |= gap != 0;
    layout.alignment = std::max(layout.alignment, alignment);
  };
  for (const std::string_view field_type : fields(type)) {
    const Layout field = of(field_type);
    if (!starts_with(body(type), "<{")) pad_to(field.alignment);
    layout.size += field.size;
    layout.has_padding |= field.has_padding;
    layout.hides_data |= field.hides_data;
  }
  pad_to(layout.alignment);
  if (starts_with(type, "%union.") || starts_with(type, "%\"union."))
    layout.hides_data = layout.has_padding;
  return layout;
}

}  // namespace cudasim::driver::ir
