// The one file that holds the viewer and a run's data.
#pragma once

#include <filesystem>

#include "checkers/trace/json.h"

namespace cudasim::trace {

class Page {
 public:
  // Ends the program with status 2 if the page could not be written there.
  explicit Page(const std::string& path);

  // An older page stays whole until the new one is.
  void write(const Json& data) const;

 private:
  std::filesystem::path unfinished_path() const;
  [[noreturn]] void refuse(const std::string& reason) const;

  std::filesystem::path path_;
};

}  // namespace cudasim::trace
