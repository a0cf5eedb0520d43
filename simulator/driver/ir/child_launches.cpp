#include "driver/ir/child_launches.h"

#include <algorithm>
#include <utility>

#include "driver/ir/layouts.h"
#include "driver/text.h"

namespace cudasim::driver::ir {
namespace {

// What a declaration must repeat of an argument: its type, and how it is passed.
std::string parameter_for(std::string_view argument) {
  std::string parameter(type_of(argument));
  const auto all = words(argument);
  for (size_t i = 0; i + 1 < all.size(); ++i) {
    if (matches_any(all[i], "byval(* align signext zeroext")) parameter.append(" ").append(all[i]);
    if (all[i] == "align") parameter.append(" ").append(all[i + 1]);
  }
  return parameter;
}

// A struct goes as plain words, for the reason that unions.h gives. Its cast is added to `code`.
std::string flattened(const Module& module, std::string_view argument, const std::string& name,
                      std::string& code) {
  if (!contains(argument, " byval(")) return std::string(argument);
  const std::string type(list_items(after(argument, " byval(")).front());
  const std::string flat = flat_type(Layouts(module).of(type));
  code += "  " + name + " = bitcast " + type + "* " + std::string(words(argument).back()) + " to " +
          flat + "*\n";
  return flat + "* byval(" + flat + ") align " +
         std::to_string(leading_number(after(argument, " align "))) + ' ' + name;
}

// `call void KERNEL(arguments)`, where KERNEL is a name or a pointer.
std::string launch(Module& module, const std::string& call, const std::string& function) {
  const std::string_view kernel = before(after(call, " void "), "(");
  std::string types, parameters, values, casts;
  for (const std::string_view argument : list_items(after(call, "("))) {
    types.append(types.empty() ? "" : ", ").append(type_of(argument));
    const std::string passed =
        flattened(module, argument, '%' + function + '.' + std::to_string(values.size()), casts);
    parameters += ", " + parameter_for(passed);
    values += ", " + passed;
  }
  const std::string start = "void @" + function + "(void (" + types + ")*";
  module.declare("declare " + start + parameters + ')');
  return casts + "  call " + start + ' ' + std::string(kernel) + values + ')' +
         debug_suffix(debug_node(call));
}

// `%N = call ptr @cudaGetParameterBuffer(i64 ALIGNMENT, i64 SIZE)`
bool allocate_parameter_buffers(Function& function) {
  const size_t length = function.body.size();
  for (size_t i = 0; i < function.body.size(); ++i) {
    std::string& call = function.body[i];
    if (callee(call) != "cudaGetParameterBuffer") continue;
    const std::string name = "%parameters" + std::to_string(i),
                      size(words(arguments(call)[1]).back());
    call = std::string(before(call, " = ")) + " = bitcast ptr " + name + " to ptr";
    function.body.insert(function.body.begin(),
                         "  " + name + " = alloca [" + size + " x i8], align 64");
  }
  return function.body.size() > length;
}

// The push's first two arguments are then the kernel and the buffer.
std::string packed_launch(Module& module, const std::string& push) {
  const auto given = arguments(push);
  module.declare("declare void @__cudasim_packed_launch(ptr, ptr)");
  return "  call void @__cudasim_packed_launch(" + std::string(given[0]) + ", " +
         std::string(given[1]) + ')' + debug_suffix(debug_node(push));
}

}  // namespace

// An unpacked push is followed by `br i1 %failed, label %END, label %...`, and the kernel's call
// comes just before the other branch to END.
void lower_child_launches(Module& module) {
  int launches = 0;
  for (Function& function : module.functions) {
    const bool is_packed = allocate_parameter_buffers(function);
    const auto end = function.body.end();
    for (auto push = function.body.begin(); push != end; ++push) {
      if (callee(*push) != "__cudaPushCallConfiguration") continue;
      const std::string succeed = std::string(before(*push, " = ")) + " = add i32 0, 0";
      if (is_packed) {
        *push = packed_launch(module, *push) + '\n' + succeed;
        continue;
      }
      const auto test =
          std::find_if(push, end, [](auto& line) { return starts_with(line, "  br i1 "); });
      const std::string leave = "  br " + std::string(list_items(*test)[1]);
      const auto call =
          std::find_if(test, end, [&](auto& line) { return before(line, ",") == leave; }) - 1;
      *call = launch(module, *call, "__cudasim_launch_" + std::to_string(++launches));
      *push = succeed;
    }
    for (const std::string& code : std::exchange(function.body, {})) {
      for (const std::string_view line : lines_of(code)) function.body.emplace_back(line);
    }
  }
}

}  // namespace cudasim::driver::ir
