#include "checkers/trace/page.h"

#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <fstream>
#include <set>

namespace cudasim::trace {
namespace {

namespace fs = std::filesystem;

constexpr const char* viewer_folder = CUDASIM_SOURCE_FOLDER "/checkers/trace/viewer/";

// The name in `... "NAME" ...` or `... "./NAME" ...`.
std::string quoted_name(const std::string& line) {
  const std::size_t end = line.rfind('"'), start = line.find_last_of("\"/", end - 1) + 1;
  return line.substr(start, end - start);
}

// Each module takes the place of its first import, so all become one.
void copy_module(const std::string& name, std::set<std::string>& copied, std::ostream& page) {
  if (!copied.insert(name).second) return;
  std::ifstream module(viewer_folder + name);
  for (std::string line; std::getline(module, line);) {
    if (line.rfind("import ", 0) != 0) {
      page << line << '\n';
      continue;
    }
    for (std::string more; line.back() != ';' && std::getline(module, more);) line += more;
    copy_module(quoted_name(line), copied, page);
  }
}

void copy_viewer(const Json& data, std::ostream& page) {
  std::ifstream frame(viewer_folder + std::string("page.html"));
  std::set<std::string> copied;
  for (std::string line; std::getline(frame, line);) {
    const auto holds = [&](const char* text) { return line.find(text) != std::string::npos; };
    if (holds(R"(<link rel="stylesheet")")) {
      page << "<style>\n"
           << std::ifstream(viewer_folder + quoted_name(line)).rdbuf() << "</style>\n";
    } else if (holds(R"(<script type="module")")) {
      page << "<script type=\"module\">\n";
      copy_module(quoted_name(line), copied, page);
      page << "</script>\n";
    } else if (holds(R"(id="run")")) {
      page << R"(<script type="application/json" id="run">)" << data.text() << "</script>\n";
    } else {
      page << line << '\n';
    }
  }
}

}  // namespace

Page::Page(const std::string& path) {
  std::error_code ignored;
  path_ = fs::absolute(path, ignored);  // the program may change its folder
  if (path_.extension() != ".html") refuse("its name must end in .html");
  if (fs::exists(path_, ignored) && !fs::is_regular_file(path_, ignored))
    refuse("it is not a file");
  if (!fs::exists(viewer_folder, ignored)) refuse(std::string("there is no ") + viewer_folder);
  if (!std::ofstream(unfinished_path())) refuse(std::strerror(errno));
  fs::remove(unfinished_path(), ignored);
}

void Page::write(const Json& data) const {
  std::ofstream page(unfinished_path());
  copy_viewer(data, page);
  page.close();
  if (page && std::rename(unfinished_path().c_str(), path_.c_str()) == 0) {
    std::fprintf(stderr, "cudasim: open the trace in a browser: %s\n", path_.c_str());
    return;
  }
  const std::string reason = std::strerror(errno);
  std::remove(unfinished_path().c_str());
  refuse(reason);
}

fs::path Page::unfinished_path() const {
  return path_.parent_path() / (".trace-" + std::to_string(getpid()));
}

void Page::refuse(const std::string& reason) const {
  std::fflush(nullptr);
  std::fprintf(stderr, "cudasim: cannot write the trace to %s: %s\n", path_.c_str(),
               reason.c_str());
  std::_Exit(2);
}

}  // namespace cudasim::trace
