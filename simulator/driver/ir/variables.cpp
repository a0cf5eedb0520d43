#include "driver/ir/variables.h"

#include "driver/text.h"

namespace cudasim::driver::ir {
namespace {

constexpr std::string_view shared_prefix = "cudasim_shared_";  // from cudasim/rewrites.h

}  // namespace

std::string take_shared_aliases(Module& module) {
  std::string directives;
  for (std::string& line : module.globals) {
    if (!starts_with(line, "@_Z") || !contains(line, shared_prefix)) continue;
    const std::string symbol(first_symbol(line)), name = demangled(symbol);
    if (contains(name, shared_prefix)) {
      directives += ".cudasim.name " + symbol + ' ' +
                    in_quotes(leading_name(after(name, shared_prefix))) + '\n';
    } else {
      line.clear();
    }
  }
  return directives;
}

std::string shared_types(const Module& module) {
  constexpr std::string_view in_shared = " addrspace(3) global ";
  std::string directives;
  for (const std::string& line : module.globals) {
    if (!starts_with(line, "@") || !contains(line, in_shared)) continue;
    const std::string symbol(leading_name(after(line, "@")));
    const std::string type(before(list_items(after(line, in_shared)).front(), " undef"));
    if (starts_with(line, '@' + symbol + ' '))
      directives += ".cudasim.type " + symbol + ' ' + in_quotes(type) + '\n';
  }
  return directives;
}

// The line is `@p = LINKAGE addrspace(1) global TYPE* getelementptr (... addrspacecast ...), align
// 8`.
void wrap_pointers_into_variables(Module& module) {
  for (std::string& line : module.globals) {
    if (!starts_with(line, "@") || !contains(line, "getelementptr")) continue;
    const std::string_view kind = contains(line, " global ") ? " global " : " constant ";
    if (!contains(line, kind)) continue;
    const std::string head(before(line, kind)), value(list_items(after(line, kind)).front());
    const std::string type(type_of(value));
    if (type.back() != '*' || !contains(value, "addrspacecast")) continue;

    const std::string symbol(before(head, " ")), array = "[1 x " + type + ']';
    const std::string space =
        " addrspace(" + std::to_string(leading_number(after(head, "addrspace("))) + ")*";
    const std::string use =
        "bitcast (" + array + space + ' ' + symbol + " to " + type + space + ')';
    line.replace(head.size() + kind.size(), value.size(), array + " [" + value + ']');
    for (std::string& other : module.globals) replace_uses(other, symbol, use);
    for (Function& function : module.functions) {
      for (std::string& instruction : function.body) replace_uses(instruction, symbol, use);
    }
  }
}

}  // namespace cudasim::driver::ir
