#include "runner/terminal.hpp"

#include <sys/ioctl.h>
#include <unistd.h>

namespace runner {
namespace {

size_t terminal_width() {
  winsize size{};
  ioctl(STDOUT_FILENO, TIOCGWINSZ, &size);
  return size.ws_col >= 20 && size.ws_col <= 100 ? size.ws_col : 100;
}

std::string wrapped_line(const std::string& line, size_t width) {
  const size_t comment = starts_with(line, "// ") ? 3 : 0;
  if (line.size() <= width || starts_with(line.substr(comment), "    ")) return line + '\n';

  const std::string margin = line.substr(0, line.find_first_not_of(' ', comment));
  const size_t room = width - margin.size();
  std::string rest = line.substr(margin.size()), lines;
  while (rest.size() > room) {
    size_t end = rest.rfind(' ', room);
    if (end == rest.npos) end = rest.find(' ');  // a path that is too long stays whole
    if (end == rest.npos) break;
    lines += margin + trimmed(rest.substr(0, end)) + '\n';
    rest = trimmed(rest.substr(end));
  }
  return rest.empty() ? lines : lines + margin + rest + '\n';
}

bool begins_list_item(const std::string& line) {
  const size_t digits = std::min(line.find_first_not_of("0123456789"), line.size());
  return digits > 0 ? starts_with(line.substr(digits), ". ")
                    : starts_with(line, "- ") || starts_with(line, "* ");
}

}  // namespace

std::string wrapped(const std::string& text, size_t width) {
  std::string lines;
  for (const std::string& line : lines_of(text)) lines += wrapped_line(line, width);
  return lines;
}

void show(const std::string& text) {
  const std::string lines = isatty(STDOUT_FILENO) ? wrapped(text, terminal_width()) : text;
  std::fwrite(lines.data(), 1, lines.size(), stdout);
  std::fflush(stdout);
}

void say(const std::string& remark) {
  std::fprintf(stderr, "ladder: %s\n", printable(remark).c_str());
}

std::string as_plain_text(const std::string& markdown) {
  const bool joins = isatty(STDOUT_FILENO);
  bool in_code = false, in_paragraph = false;
  std::string text;
  for (const std::string& line : lines_of(markdown)) {
    const bool is_fence = starts_with(line, "```");
    const bool is_prose = !in_code && !is_fence && !line.empty() && !starts_with(line, "    ") &&
                          !starts_with(line, "|");
    if (is_fence) {
      in_code = !in_code;
    } else if (joins && in_paragraph && is_prose && !begins_list_item(line)) {
      text.back() = ' ';
      text += trimmed(line) + '\n';
    } else {
      text += (in_code && !line.empty() ? "    " : "") + line + '\n';
    }
    in_paragraph = is_prose;
  }
  return text;
}

std::string short_path(const fs::path& path) {
  const std::string here = environment("PWD") + '/', whole = path;
  return starts_with(whole, here) && here != "/" ? whole.substr(here.size()) : whole;
}

}  // namespace runner
