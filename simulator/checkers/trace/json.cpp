#include "checkers/trace/json.h"

namespace cudasim::trace {
namespace {

void append_digits(std::string& text, unsigned char byte) {
  constexpr const char* digits = "0123456789abcdef";
  text += {digits[byte >> 4], digits[byte & 15]};
}

}  // namespace

// With no `<` left, no text can end the element or open a comment in it.
Json::Json(std::string_view text) : text_("\"") {
  for (const char letter : text) {
    if (letter == '\n') {
      text_ += "\\n";
    } else if (static_cast<unsigned char>(letter) < ' ' || letter == '<' || letter == '"' ||
               letter == '\\') {
      append_digits(text_ += "\\u00", letter);
    } else {
      text_ += letter;
    }
  }
  text_ += '"';
}

Json Json::list(const std::vector<Json>& items) {
  Json json;
  json.text_ = "[";
  for (const Json& item : items) (json.text_ += json.text_.size() > 1 ? "," : "") += item.text_;
  json.text_ += ']';
  return json;
}

Json Json::object(const std::vector<Member>& members) {
  Json json;
  json.text_ = "{";
  for (const auto& [name, value] : members) {
    if (value.text_ == "null") continue;
    (json.text_ += (json.text_.size() > 1 ? "," : "") + Json(name).text_ + ':') += value.text_;
  }
  json.text_ += '}';
  return json;
}

Json Json::hexadecimal(std::string_view bytes) {
  std::string digits;
  for (const char byte : bytes) append_digits(digits, byte);
  return digits;
}

}  // namespace cudasim::trace
