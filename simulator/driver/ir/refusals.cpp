#include "driver/ir/refusals.h"

#include <algorithm>
#include <map>
#include <set>

#include "driver/error.h"
#include "driver/text.h"

namespace cudasim::driver::ir {
namespace {

constexpr long static_shared_limit = 48L * 1024;

using Names = std::set<std::string_view>;

// Every function that was compiled for the device, inlined or not, as demangling spells it where
// it encloses a lambda: without its return type. One with C linkage has no parameters either.
std::set<std::string> device_functions(const Module& module) {
  std::set<std::string> functions;
  for (const std::string& node : module.metadata) {
    if (!starts_with(node, "distinct !DISubprogram(")) continue;
    const std::string_view symbol = after(node, "linkageName: \"");
    functions.insert(
        demangled(std::string(before(symbol.empty() ? after(node, "name: \"") : symbol, "\""))));
  }
  return functions;
}

// The header cudasim/rewrites.h makes __device__ show as this attribute.
bool says_device(const Module& module, const Function& function) {
  const std::string group =
      "attributes #" + std::to_string(leading_number(after(function.head, " #"))) + " = ";
  return std::any_of(module.globals.begin(), module.globals.end(), [&](const std::string& line) {
    return starts_with(line, group) && contains(line, " noprofile ");
  });
}

// A function's head has a line, but no column.
Position start_of_body(const Function& function, const Places& places) {
  Position head = places.position(places.of(function.head));
  for (const std::string& instruction : function.body) {
    const long place = places.users_place(places.of(instruction));
    if (place != 0 && places.position(place).line == head.line) return places.position(place);
  }
  return head;
}

// The sizes of the variables in lines like `.shared .align 4 .b8 tile[1024];`.
std::map<std::string_view, long> static_shared_sizes(const std::string& ptx) {
  std::map<std::string_view, long> sizes;
  for (const std::string_view line : lines_of(ptx)) {
    if (!contains(line, ".shared .align ") || starts_with(line, ".extern")) continue;
    const std::string_view name = line.substr(line.rfind(' ') + 1);
    const long count = contains(name, "[") ? leading_number(after(name, "[")) : 1;
    const long bits = leading_number(line.substr(line.rfind(" .") + 3));
    sizes[leading_name(name)] = count * std::max(bits / 8, 1L);
  }
  return sizes;
}

// Adds all that a function names, and all that those name in turn. A launched kernel has shared
// memory of its own.
void add_uses(const Function& function, const std::map<std::string_view, const Function*>& helpers,
              Names& used) {
  for (std::string_view rest : function.body) {
    for (; contains(rest, "@"); rest = after(rest, "@")) {
      const std::string_view name = first_symbol(rest);
      const auto helper = helpers.find(name);
      if (used.insert(name).second && helper != helpers.end())
        add_uses(*helper->second, helpers, used);
    }
  }
}

}  // namespace

void refuse_host_lambdas(const Module& module, const Places& places) {
  std::set<std::string> on_device;
  for (const Function& function : module.functions) {
    if (!starts_with(function.name, "_ZZ") || !places.is_users(places.of(function.head))) continue;
    const std::string name = demangled(function.name);
    const size_t call = name.rfind("}::operator()"), closure = name.rfind("::{lambda(", call);
    if (call == std::string::npos || closure == std::string::npos || says_device(module, function))
      continue;

    if (on_device.empty()) on_device = device_functions(module);
    const std::string_view typed = std::string_view(name).substr(0, closure);
    const std::string_view encloser = typed.substr(before(typed, "(").rfind(' ') + 1);
    if (std::none_of(on_device.begin(), on_device.end(), [&](std::string_view other) {
          return other.size() >= encloser.size() &&
                 other.substr(other.size() - encloser.size()) == encloser;
        })) {
      refuse(start_of_body(function, places),
             "this lambda is host code, but a kernel calls it; write __device__ after its [ ]");
    }
  }
}

void refuse_wide_arithmetic(const Module& module, const Places& places) {
  for (const Function& function : module.functions) {
    for (const std::string& instruction : function.body) {
      if (places.of(instruction) != 0 &&
          matches_any(instruction, "*=??div*i128* *=??rem?i128* *=??itofp?i128* *=?fpto*i128*")) {
        throw Error(Status::unsupported, places.position(places.of(instruction)).file_and_line() +
                                             ": this clang cannot divide or convert an __int128 in "
                                             "a kernel; name a newer one in CUDASIM_CLANG");
      }
    }
  }
}

void refuse_too_much_shared_memory(const Module& module, const Places& places,
                                   const std::string& ptx) {
  const auto sizes = static_shared_sizes(ptx);
  const auto total = [&](const auto& counts) {
    long bytes = 0;
    for (const auto& [name, size] : sizes) bytes += counts(name) ? size : 0;
    return bytes;
  };
  if (total([](auto) { return true; }) <= static_shared_limit) return;

  Names kernels;
  for (const std::string_view line : lines_of(ptx))
    kernels.insert(leading_name(after(line, ".entry ")));
  std::map<std::string_view, const Function*> helpers;
  for (const Function& function : module.functions) {
    if (kernels.count(function.name) == 0) helpers[function.name] = &function;
  }
  for (const Function& kernel : module.functions) {
    if (kernels.count(kernel.name) == 0 || places.of(kernel.head) == 0) continue;
    Names used;
    add_uses(kernel, helpers, used);
    const long bytes = total([&](std::string_view name) { return used.count(name) != 0; });
    if (bytes <= static_shared_limit) continue;
    refuse(places.position(places.of(kernel.head)),
           demangled(kernel.name) + " has " + std::to_string(bytes) +
               " bytes of static shared memory, and the most is " +
               std::to_string(static_shared_limit) +
               "; a kernel can have more only as dynamic shared memory");
  }
}

}  // namespace cudasim::driver::ir
