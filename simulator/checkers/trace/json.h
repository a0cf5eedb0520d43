// Just enough to write JSON that is safe inside a page's <script> element.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

namespace cudasim::trace {

class Json {
 public:
  using Member = std::pair<const char*, Json>;

  Json() = default;  // null, which an object leaves out
  Json(bool value) : text_(value ? "true" : "false") {}
  Json(const char* text) : Json(std::string_view(text)) {}
  Json(const std::string& text) : Json(std::string_view(text)) {}
  Json(std::string_view text);

  template <class T, class = std::enable_if_t<std::is_integral_v<T>>>
  Json(T number) : text_(std::to_string(number)) {}
  template <class T>
  Json(const std::optional<T>& value) : Json(value ? Json(*value) : Json()) {}

  static Json list(const std::vector<Json>& items);
  static Json object(const std::vector<Member>& members);
  static Json hexadecimal(std::string_view bytes);

  const std::string& text() const { return text_; }

 private:
  std::string text_ = "null";
};

}  // namespace cudasim::trace
