#include "driver/ir/alignments.h"

#include <algorithm>
#include <map>

#include "driver/text.h"

namespace cudasim::driver::ir {
namespace {

constexpr long widest_alignment = 16;

struct Origin {
  std::string scalar;        // the type of the numbers that it points to, if it is known to
  bool in_struct = false;    // which may be packed, and then a low alignment is the truth
  bool in_variable = false;  // and not behind a pointer that was read from somewhere
};

using Origins = std::map<std::string, Origin, std::less<>>;

// These are structs only because C++ has no such numbers.
bool is_narrow_float(std::string_view type) {
  return type == "%struct.__half" || type == "%struct.__nv_bfloat16" ||
         starts_with(type, "%struct.__nv_fp8_") || type == "%struct.__half2" ||
         type == "%struct.__nv_bfloat162";
}

// `float` for `float` and for `[4 x [8 x float]]`; empty if the type holds a struct.
std::string scalar_in(std::string_view type) {
  const std::string_view element = before(type.substr(type.rfind(' ') + 1), "]");
  const bool has_struct = type.find_first_of("%{") != std::string_view::npos;
  return std::string(has_struct && !is_narrow_float(element) ? "" : element);
}

long size_of_scalar(std::string_view type) {
  if (type == "double" || type == "i64" || type == "ptr" || type.back() == '*') return 8;
  if (type == "float" || type == "i32") return 4;
  return type == "i16" ? 2 : 0;
}

// Raises the first `align N` in `operand`, which is a part of `line`.
void raise(std::string& line, std::string_view operand, long alignment) {
  const std::string_view number = leading_name(after(operand, "align "));
  if (number.empty() || leading_number(number) >= alignment) return;
  line.replace(number.data() - line.data(), number.size(), std::to_string(alignment));
}

class FunctionAligner {
 public:
  explicit FunctionAligner(const Origins& variables) : variables_(variables) {}

  void visit(std::string& line) {
    const bool has_result = starts_with(line, "  %");
    const std::string name(has_result ? before(std::string_view(line).substr(2), " ") : "");
    const std::string_view operation = after(line, has_result ? " = " : "  ");
    const std::string_view opcode = before(operation, " ");
    const auto operands = list_items(after(operation, " "));
    if (opcode == "alloca") {
      values_[name] = {scalar_in(operands[0]), false, true};
      // nvcc's local arrays are fit for any vector too.
      if (starts_with(operands[0], "[")) raise(line, operation, widest_alignment);
    } else if (opcode == "bitcast" || opcode == "addrspacecast") {
      values_[name] = origin_of(operation.substr(0, operation.rfind(" to ")));
    } else if (opcode == "getelementptr") {
      values_[name] = origin_of_element(operands);
    } else if (opcode == "load" || opcode == "store") {
      align_scalar(line, operands);
    } else if (starts_with(callee(line), "llvm.memcpy.")) {
      align_copy(line);
    }
  }

 private:
  Origin origin_of(std::string_view operand) const {
    const bool is_constant = contains(operand, "@");
    const Origins& known = is_constant ? variables_ : values_;
    const auto found = known.find(is_constant ? first_symbol(operand) : words(operand).back());
    return found == known.end() ? Origin{} : found->second;
  }

  // The operands are a type, a pointer, a step over such types, and then steps into one.
  Origin origin_of_element(const std::vector<std::string_view>& operands) const {
    const std::string_view type = words(operands[0]).back();
    Origin base = origin_of(operands[1]);
    if (!scalar_in(type).empty()) return {scalar_in(type), base.in_struct, base.in_variable};
    if (operands.size() < 4 || starts_with(operands[3], "!")) return base;
    return {"", base.in_struct || !starts_with(type, "["), base.in_variable};
  }

  void align_scalar(std::string& line, const std::vector<std::string_view>& operands) const {
    if (operands.size() < 3) return;
    const std::string_view value =
        starts_with(operands[0], "volatile ") ? after(operands[0], " ") : operands[0];
    const std::string_view type = type_of(value);
    const Origin origin = origin_of(operands[1]);
    if (origin.in_struct && (origin.scalar.empty() || origin.scalar == type)) return;
    raise(line, operands[2], size_of_scalar(type));
  }

  // A struct is copied, so a side that points to plain numbers has been cast. If they are in a
  // variable, its alignment says nothing of the struct's. If neither side does, a vector is
  // assumed.
  void align_copy(std::string& line) const {
    const auto given = arguments(line);
    const long size = leading_number(after(given[2], " "));
    if (size == 0 || contains(line, "@__const.")) return;
    const Origin sides[] = {origin_of(given[0]), origin_of(given[1])};
    long known = 0, known_without_cast = widest_alignment;
    for (const int side : {0, 1}) {
      const long stated = leading_number(after(given[side], "align "));
      if (sides[side].scalar.empty()) known_without_cast = std::min(known_without_cast, stated);
      if (sides[side].scalar.empty() || !sides[side].in_variable) known = std::max(known, stated);
    }
    const long divisor = size & -size;
    if (known == 0 && divisor != size) return;
    for (const int side : {0, 1}) {
      if (sides[side].scalar.empty()) continue;
      raise(line, arguments(line)[side],
            std::min({known == 0 ? size : known, known_without_cast, divisor}));
    }
  }

  const Origins& variables_;
  Origins values_;
};

}  // namespace

void trust_casts(Module& module) {
  Origins variables;
  for (const std::string& line : module.globals) {
    const std::string_view value =
        after(line, contains(line, " global ") ? " global " : " constant ");
    if (!starts_with(line, "@") || value.empty()) continue;
    const std::string scalar = scalar_in(type_of(list_items(value).front()));
    variables[std::string(first_symbol(line))] = {scalar, scalar.empty(), true};
  }
  for (Function& function : module.functions) {
    FunctionAligner aligner(variables);
    for (std::string& line : function.body) aligner.visit(line);
  }
}

}  // namespace cudasim::driver::ir
