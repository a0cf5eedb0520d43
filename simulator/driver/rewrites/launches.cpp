// A launch from a kernel: `child<<<1, 1>>>(x)` becomes
// `launch_from_kernel([&] { child<<<CUDASIM_CONFIGURE(1, 1)>>>(x); })`, and ir/child_launches.h
// does the rest.
// And any launch as Visual Studio formats it, `k << <1, 1 >> > (x)`, has its chevrons closed up.

#include <algorithm>
#include <optional>

#include "driver/rewrites/rewrites.h"
#include "driver/text.h"

namespace cudasim::driver {
namespace {

constexpr size_t nowhere = std::string::npos;

// The bracket that pairs with the one at `offset`, before or after it.
size_t partner(const std::string& code, size_t offset) {
  const std::string brackets = "()[]<>";
  const size_t kind = brackets.find(code[offset]);
  const bool looks_back = kind % 2 == 1;
  for (int depth = 0; offset < code.size(); looks_back ? --offset : ++offset) {
    if (code[offset] == brackets[kind]) {
      ++depth;
    } else if (code[offset] == brackets[kind ^ 1]) {
      if (--depth == 0) return offset;
    } else if (code[offset] == (looks_back ? ')' : '(')) {
      offset = partner(code, offset);  // it may hold a comparison
      if (offset == nowhere) break;
    }
  }
  return nowhere;
}

// The end of what comes before `offset` and the spaces in front of it.
size_t previous_end(const std::string& code, size_t offset) {
  return offset == 0 ? 0 : code.find_last_not_of(" \t\r\n", offset - 1) + 1;
}

size_t name_start(const std::string& code, size_t end) {
  while (end > 0 && is_name_character(code[end - 1])) --end;
  return end;
}

// Walks back over what names the kernel, such as `ns::k<T, 4>`, `tables.at(1)[i]` or `(*pointer)`.
size_t launch_start(const std::string& code, size_t chevrons) {
  for (size_t start = chevrons;;) {
    size_t end = previous_end(code, start);
    while (end > 0 && contains(">])", code.substr(end - 1, 1))) {
      if (code[end - 1] == ')' && (code[start] == '(' || code[start] == ':'))
        return start;  // if (a)
      start = partner(code, end - 1);
      if (start == nowhere) return nowhere;
      end = previous_end(code, start);
    }
    const size_t name = name_start(code, end);
    if (name == end || matches_any(code.substr(name, end - name), "else do return")) return start;
    end = previous_end(code, name);
    if (const size_t word = name_start(code, end); code.substr(word, end - word) == "template") {
      end = previous_end(code, word);
    }
    if (end < 2) return name;
    const std::string joint = code.substr(end - 2, 2);
    if (joint[1] != '.' && joint != "::" && joint != "->" && joint != "##") return name;
    start = end - (joint[1] == '.' ? 1 : 2);
  }
}

// The arguments are in the first brackets that follow three `>`.
size_t arguments_start(const std::string& code, size_t offset) {
  for (int chevrons = 0; offset < code.size() && code[offset] != ';'; ++offset) {
    if (code[offset] == '(' && chevrons >= 3) return offset;
    if (code[offset] == '(') offset = partner(code, offset);
    if (offset == nowhere) break;
    if (code[offset] > ' ') chevrons = code[offset] == '>' ? chevrons + 1 : 0;
  }
  return nowhere;
}

// The offsets of its first character, of the outer chevrons of both threes, and of its last `)`.
struct Launch {
  size_t start, first_opening, last_opening, first_closing, last_closing, end;
};

std::optional<Launch> launch_at(const std::string& code, size_t offset) {
  for (size_t found = code.find("<<"); found != nowhere; found = code.find("<<", found + 2)) {
    const size_t third = code.find_first_not_of(" \t", found + 2);
    if (third == nowhere || code[third] != '<') continue;
    const size_t start = launch_start(code, found), arguments = arguments_start(code, found);
    const size_t end = arguments == nowhere ? nowhere : partner(code, arguments);
    if (end == nowhere || offset < start || offset > end) continue;
    const size_t last_closing = code.rfind('>', arguments);
    const size_t first_closing = code.rfind('>', code.rfind('>', last_closing - 1) - 1);
    return Launch{start, found, third, first_closing, last_closing, end};
  }
  return std::nullopt;
}

}  // namespace

bool rewrite_launch(SourceFile& file, size_t offset) {
  const auto launch = launch_at(file.code(), offset);
  return launch && file.insert(launch->start, " ::cudasim::launch_from_kernel([&] { ") &&
         file.insert(launch->last_opening + 1, " CUDASIM_CONFIGURE(") &&
         file.insert(launch->first_closing, ")") && file.insert(launch->end + 1, "; })");
}

bool rewrite_spaced_chevrons(SourceFile& file, size_t offset) {
  const auto launch = launch_at(file.code(), offset);
  if (!launch) return false;
  const auto close_up = [&](size_t first, size_t last) {
    std::string chevrons = file.code().substr(first, last + 1 - first);
    std::stable_partition(chevrons.begin(), chevrons.end(), [](char c) { return c > ' '; });
    return file.overwrite(first, chevrons);
  };
  const bool opened = close_up(launch->first_opening, launch->last_opening);
  return close_up(launch->first_closing, launch->last_closing) || opened;
}

}  // namespace cudasim::driver
