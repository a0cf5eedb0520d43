#pragma once

#include <algorithm>
#include <cctype>
#include <string>

#include "translator.h"

inline std::string translated(const std::string& source) {
  return cudasim::compiler::translate(cudasim::compiler::Code(source, "test.cu"));
}

inline std::string without_spaces(std::string text) {
  text.erase(
      std::remove_if(text.begin(), text.end(), [](unsigned char c) { return std::isspace(c); }),
      text.end());
  return text;
}

// The tokens alone, without comments or line markers.
inline std::string tokens_of(const std::string& text) {
  const cudasim::compiler::Code code(text, "test.cu");
  return without_spaces(code.spelling({0, code.size()}));
}

inline bool contains(const std::string& text, const std::string& part) {
  return text.find(part) != text.npos;
}

// "STATUS MESSAGE" of the Error that `work` throws, or "no error".
template <class Work>
std::string refusal(Work work) {
  try {
    work();
    return "no error";
  } catch (const cudasim::compiler::Error& error) {
    return std::to_string(static_cast<int>(error.status())) + ' ' + error.what();
  }
}
