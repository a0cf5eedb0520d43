#include "machine/location.h"

#include <fcntl.h>
#include <link.h>
#include <unistd.h>
#include <unwind.h>

#include <algorithm>
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <map>
#include <sstream>

extern "C" const char __executable_start[], __etext[];  // from the linker

namespace cudasim {
namespace {

constexpr std::size_t deepest_call = 32;
constexpr std::size_t most_callers = 3;

bool is_library_file(const std::string& file) {
  for (const char* part :
       {(CUDASIM_SOURCE_FOLDER "/"), "/usr/include/", "/usr/lib/", "/include/c++/", "/lib/gcc/",
        "/lib/clang/", "/thrust/", "/cub/", "/cuda/std/", "/cuda/__"}) {
    if (file.find(part) != std::string::npos) return true;
  }
  return false;
}

// How far the loader has moved the executable from the addresses in its file.
Address load_offset() {
  Address offset = 0;
  const auto take_first = [](dl_phdr_info* program, std::size_t, void* result) {
    *static_cast<Address*>(result) = program->dlpi_addr;
    return 1;
  };
  dl_iterate_phdr(take_first, &offset);
  return offset;
}

// For each call, its own line and then the lines that it was inlined into.
using LineTable = std::map<Address, std::vector<SourceLine>>;

// addr2line comes with the linker, so it is wherever the program could be built.
const LineTable& look_up(const std::vector<Address>& calls) {
  static auto& table = *new LineTable;       // reports are still made after static destructors
  const Address offset = load_offset() + 1;  // a return address may belong to the next line
  std::ostringstream unknown;
  for (const Address call : calls) {
    if (table.try_emplace(call).second) unknown << ' ' << std::hex << call - offset;
  }
  if (unknown.str().empty()) return table;

  // Under an emulator, /proc/PID/exe is the emulator to all but the program itself.
  static const int program = open("/proc/self/exe", O_RDONLY | O_CLOEXEC);
  const std::string command = "addr2line --addresses --inlines -e /proc/" +
                              std::to_string(getpid()) + "/fd/" + std::to_string(program) +
                              unknown.str() + " 2>/dev/null";
  // NOLINTNEXTLINE(bugprone-command-processor): the command holds only numbers of our own
  FILE* output = popen(command.c_str(), "r");
  if (!output) return table;
  std::vector<SourceLine>* lines = nullptr;
  for (char buffer[PATH_MAX + 64]; std::fgets(buffer, sizeof buffer, output);) {
    const std::string text = buffer;
    const std::size_t colon = text.rfind(':');
    if (colon == std::string::npos) {
      lines = &table[std::strtoull(buffer, nullptr, 16) + offset];
    } else if (const int line = int(std::strtol(&text[colon + 1], nullptr, 10)); lines && line) {
      const std::string file = std::filesystem::path(text.substr(0, colon)).lexically_normal();
      lines->push_back({file, line, is_library_file(file)});
    }
  }
  pclose(output);
  return table;
}

}  // namespace

std::string SourceLine::text() const {
  std::error_code unknown;
  const std::string here = std::filesystem::current_path(unknown) / "";
  return file.substr(file.rfind(here, 0) == 0 ? here.size() : 0) + ":" + std::to_string(line);
}

Location::Location(std::vector<SourceLine> lines, const Location& launch) {
  const auto is_library = [](const SourceLine& line) { return line.is_library; };
  lines.erase(std::remove_if(lines.begin(), lines.end(), is_library), lines.end());
  if (lines.empty()) {
    *this = launch;
  } else {
    device_lines_ = std::move(lines);
  }
}

Location Location::of_host_call() {
  Location location;
  const auto visit = [](_Unwind_Context* frame, void* result) {
    auto& calls = *static_cast<std::vector<Address>*>(result);
    const Address address = _Unwind_GetIP(frame);
    if (address > address_of(__executable_start) && address < address_of(__etext)) {
      calls.push_back(address);
    }
    return calls.size() < deepest_call ? _URC_NO_REASON : _URC_END_OF_STACK;
  };
  _Unwind_Backtrace(visit, &location.host_calls_);
  return location;
}

void Location::prepare(const std::vector<Location>& locations) {
  std::vector<Address> calls;
  for (const Location& location : locations)
    calls.insert(calls.end(), location.host_calls_.begin(), location.host_calls_.end());
  look_up(calls);
}

std::vector<SourceLine> Location::user_lines() const {
  std::vector<SourceLine> lines = device_lines_;
  const LineTable& table = look_up(host_calls_);
  for (const Address call : host_calls_) {
    for (const SourceLine& line : table.at(call)) {
      if (!line.is_library) lines.push_back(line);
    }
  }
  return lines;
}

SourceLine Location::resolve() const {
  const std::vector<SourceLine> lines = user_lines();
  return lines.empty() ? SourceLine{"(unknown file)", 0} : lines.front();
}

std::vector<SourceLine> Location::callers() const {
  std::vector<SourceLine> lines = user_lines();
  const auto same = [](const SourceLine& a, const SourceLine& b) { return !(a < b) && !(b < a); };
  lines.erase(std::unique(lines.begin(), lines.end(), same), lines.end());
  if (lines.empty()) return {};
  if (device_lines_.empty()) {
    const auto in_other_file = [&](const SourceLine& line) { return line.file != lines[0].file; };
    const auto caller = std::find_if(lines.begin(), lines.end(), in_other_file);
    return {caller, caller == lines.end() ? caller : caller + 1};
  }
  lines.erase(lines.begin());
  // The kernel's own line matters most, so those left out are the last before it.
  if (lines.size() > most_callers) lines.erase(lines.begin() + most_callers - 1, lines.end() - 1);
  return lines;
}

}  // namespace cudasim
