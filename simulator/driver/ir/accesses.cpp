#include "driver/ir/accesses.h"

#include <algorithm>
#include <set>
#include <utility>

#include "driver/text.h"

namespace cudasim::driver::ir {
namespace {

constexpr long largest_inline_copy = 128, widest_access = 16;

// An argument of memcpy, such as `i8 addrspace(1)* align 4 %5`. What is written here has typed
// pointers, which every LLVM reads.
struct Pointer {
  explicit Pointer(std::string_view argument) {
    const bool is_typed = starts_with(argument, "i8");
    std::string_view rest = argument.substr(is_typed ? 2 : 3);
    if (starts_with(rest, " addrspace(")) space = rest.substr(0, rest.find(')') + 1);
    rest = after(rest.substr(space.size()), " ");
    if (starts_with(rest, "align ")) {
      alignment = leading_number(after(rest, " "));
      rest = after(after(rest, " "), " ");
    }
    value = rest;
  }

  std::string operand() const { return "i8" + space + "* " + value; }

  std::string space, value;
  long alignment = 1;
};

std::string type_of_size(long bytes) {
  return bytes <= 4 ? 'i' + std::to_string(bytes * 8) : '<' + std::to_string(bytes / 4) + " x i32>";
}

std::string_view last_word(std::string_view text) { return text.substr(text.rfind(' ') + 1); }

class FunctionRewriter {
 public:
  FunctionRewriter(Module& module, Places& places, Function& function)
      : module_(module), places_(places), function_(function) {}

  void run() {
    for (const std::string_view parameter : arguments(function_.head)) {
      if (contains(parameter, " byval(")) locals_.emplace(last_word(parameter));
    }
    for (const std::string& instruction : std::exchange(function_.body, {})) {
      node_ = debug_node(instruction);
      const std::string_view name = callee(instruction);
      if (starts_with(name, "llvm.memcpy.") || starts_with(name, "llvm.memmove.")) {
        copy(instruction);
      } else if (starts_with(name, "llvm.memset.")) {
        fill(instruction);
      } else {
        function_.body.push_back(instruction);
        note_local(instruction);
        if (starts_with(instruction, "  store ") &&
            !is_local(last_word(list_items(instruction)[1]))) {
          pin_stores();
        }
      }
    }
  }

 private:
  // Whether a pointer plainly leads to the thread's own variables, or to their initial values.
  bool is_local(std::string_view pointer) const {
    return locals_.count(pointer) != 0 || contains(pointer, "@__const.");
  }

  void note_local(std::string_view instruction) {
    if (!starts_with(instruction, "  %")) return;
    const std::string_view operation = after(instruction, " = ");
    if (starts_with(operation, "alloca ") ||
        (starts_with(operation, "bitcast ") && is_local(last_word(before(operation, " to ")))) ||
        (starts_with(operation, "getelementptr ") &&
         is_local(last_word(list_items(operation)[1])))) {
      locals_.emplace(before(instruction.substr(2), " = "));
    }
  }

  void copy(const std::string& call) {
    const auto given = arguments(call);
    const Pointer to(given[0]), from(given[1]);
    if (!is_small(given[2])) {
      module_.declare("declare void @__cudasim_memcpy(i8*, i8*, i64, i32)");
      const std::string alignment = std::to_string(std::min(to.alignment, from.alignment));
      perform("call void @__cudasim_memcpy(" + generic(to) + ", " + generic(from) + ", " +
              std::string(given[2]) + ", i32 " + alignment + ')');
    } else if (is_local(to.value) && is_local(from.value)) {
      function_.body.push_back(call);
    } else {
      copy_in_pieces(to, from, leading_number(last_word(given[2])), given[3] == "i1 true");
    }
  }

  // Later pieces may be padding, or members that nobody has set. All is loaded before anything is
  // stored, as memmove needs. `freeze` keeps the back end from splitting a piece by its members.
  void copy_in_pieces(const Pointer& to, const Pointer& from, long size, bool is_volatile) {
    const long copys_node = node_;
    const std::string kind = is_volatile ? "volatile " : "";
    std::vector<std::string> stores;
    long width = std::min({to.alignment, from.alignment, widest_access});
    for (long offset = 0; offset < size; offset += width) {
      while (width > size - offset) width /= 2;
      if (stores.size() == 1) node_ = places_.forgiving_copy(copys_node);
      const std::string type = type_of_size(width), alignment = ", align " + std::to_string(width);
      const std::string loaded =
          compute("load " + kind + type + ", " + piece(from, offset, type) + alignment);
      const std::string value = compute("freeze " + type + ' ' + loaded);
      stores.push_back("store " + kind + type + ' ' + value + ", " + piece(to, offset, type) +
                       alignment);
    }
    node_ = copys_node;
    for (const std::string& store : stores) perform(store);
    if (!is_local(to.value)) pin_stores();
  }

  void fill(const std::string& call) {
    const auto given = arguments(call);
    const Pointer to(given[0]);
    if (is_small(given[2])) {
      function_.body.push_back(call);
      if (!is_local(to.value)) pin_stores();
      return;
    }
    module_.declare("declare void @__cudasim_memset(i8*, i32, i64, i32)");
    const std::string byte = compute("zext " + std::string(given[1]) + " to i32");
    perform("call void @__cudasim_memset(" + generic(to) + ", i32 " + byte + ", " +
            std::string(given[2]) + ", i32 " + std::to_string(to.alignment) + ')');
  }

  static bool is_small(std::string_view size) {
    const long bytes = leading_number(after(size, " "));
    return bytes > 0 && bytes <= largest_inline_copy;
  }

  std::string piece(const Pointer& pointer, long offset, const std::string& type) {
    const std::string byte =
        compute("getelementptr i8, " + pointer.operand() + ", i64 " + std::to_string(offset));
    const std::string wanted = type + pointer.space + '*';
    return wanted + ' ' + compute("bitcast i8" + pointer.space + "* " + byte + " to " + wanted);
  }

  std::string generic(const Pointer& pointer) {
    if (pointer.space.empty()) return pointer.operand();
    return "i8* " + compute("addrspacecast " + pointer.operand() + " to i8*");
  }

  void pin_stores() { perform(R"(call void asm sideeffect "", "~{memory}"())"); }

  void perform(const std::string& operation) {
    function_.body.push_back("  " + operation + debug_suffix(node_));
  }

  std::string compute(const std::string& operation) {
    std::string name = "%cudasim." + std::to_string(function_.body.size());
    perform(name + " = " + operation);
    return name;
  }

  Module& module_;
  Places& places_;
  Function& function_;
  std::set<std::string, std::less<>> locals_;
  long node_ = -1;  // the location of what is being written
};

}  // namespace

void keep_accesses(Module& module, Places& places) {
  for (Function& function : module.functions) FunctionRewriter(module, places, function).run();
}

}  // namespace cudasim::driver::ir
