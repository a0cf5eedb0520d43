#include "checkers/trace/sources.h"

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <sstream>

namespace cudasim::trace {

Json Sources::place(const SourceLine& line) {
  const std::string path = std::filesystem::path(line.file).lexically_normal();
  const std::size_t file = std::find(paths_.begin(), paths_.end(), path) - paths_.begin();
  if (file == paths_.size()) paths_.push_back(path);
  return Json::list({file, line.line});
}

Json Sources::files(std::size_t most_bytes) const {
  std::vector<Json> files;
  for (const std::string& path : paths_) {
    Json text;
    std::error_code unreadable;
    if (std::filesystem::file_size(path, unreadable) <= most_bytes) {
      std::ostringstream bytes;
      bytes << std::ifstream(path).rdbuf();
      text = bytes.str();
    }
    if (text.text().size() > most_bytes) text = {};
    most_bytes -= std::min(most_bytes, text.text().size());
    const std::string place = SourceLine{path}.text();
    files.push_back(Json::object({{"name", place.substr(0, place.rfind(':'))}, {"text", text}}));
  }
  return Json::list(files);
}

}  // namespace cudasim::trace
