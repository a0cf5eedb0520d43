#include "driver/ir/unions.h"

#include <algorithm>
#include <set>
#include <utility>

#include "driver/ir/layouts.h"
#include "driver/text.h"

namespace cudasim::driver::ir {
namespace {

bool is_kernel(const Module& module, const Function& function) {
  const std::string annotation = '@' + function.name + ", !\"kernel\"";
  return contains(function.head, " ptx_kernel ") ||
         std::any_of(module.metadata.begin(), module.metadata.end(),
                     [&](const std::string& node) { return contains(node, annotation); });
}

// Changes `type` where it is a function's result: before ` (`, ` @name(` or ` %pointer(`.
void flatten_results(std::string& line, const std::string& type, const std::string& flat) {
  for (size_t at = line.find(type + ' '); at != std::string::npos;
       at = line.find(type + ' ', at + 1)) {
    const std::string_view rest = std::string_view(line).substr(at + type.size() + 1);
    if (contains(rest.substr(0, rest.find_first_of(" ,)")), "(") && matches_any(rest, "[(@%]*")) {
      line.replace(at, type.size(), flat);
    }
  }
}

// The caller has already copied the argument to a temporary, so its address will do.
void pass_by_pointer(std::string& line, const std::string& type) {
  const std::string attribute = " byval(" + type + ')';
  for (size_t at; (at = line.find(attribute)) != std::string::npos;)
    line.erase(at, attribute.size());
}

class FunctionFlattener {
 public:
  FunctionFlattener(Layouts& layouts, Function& function)
      : layouts_(layouts), function_(function) {}

  void run(bool copies_parameters) {
    std::vector<std::string> old_body = std::exchange(function_.body, {});
    if (copies_parameters) {
      for (const std::string_view parameter : arguments(function_.head))
        copy_parameter(parameter, old_body);
    }
    for (const std::string& line : old_body) {
      if (!flatten(line)) function_.body.push_back(line);
    }
    function_.body.insert(function_.body.begin(), temporaries_.begin(), temporaries_.end());
  }

 private:
  // A kernel's parameter arrives whole, but the back end's own copy of it would not be.
  void copy_parameter(std::string_view parameter, std::vector<std::string>& body) {
    if (!contains(parameter, " byval(")) return;
    const std::string type(list_items(after(parameter, " byval(")).front()),
        name(words(parameter).back());
    if (!layouts_.of(type).hides_data) return;
    const std::string copy = temporary(type), value = new_name();
    load(value, type, type + "* " + name, "");
    store(value, type, type + "* " + copy, "");
    for (std::string& line : body) replace_uses(line, name, copy);
  }

  bool flatten(const std::string& line) {
    const bool has_result = starts_with(line, "  %");
    const std::string name(has_result ? before(std::string_view(line).substr(2), " ") : "");
    const std::string_view operation = after(line, has_result ? " = " : "  "),
                           opcode = before(operation, " ");
    const auto operands = list_items(after(operation, " "));
    if (!matches_any(opcode, "load store ret extractvalue") ||
        !matches_any(operands[0], "[[%{]* <{*"))
      return false;
    const std::string type(type_of(operands[0])), value(words(operands[0]).back());
    const bool is_flat = layouts_.of(type).hides_data || flat_fields_.count(value) != 0;
    const bool takes_constant = (opcode == "store" || opcode == "extractvalue") && value[0] != '%';
    if (!is_flat || takes_constant) return false;
    if (opcode == "load") {
      load(name, type, operands[1], after(operation, ", align"));
    } else if (opcode == "store") {
      store(value, type, operands[1], after(operation, ", align"));
    } else if (opcode == "ret") {
      add("ret " + flat_type(layouts_.of(type)) + ' ' + value + debug_suffix(debug_node(line)));
    } else {
      extract(name, type, value, leading_number(operands[1]));
    }
    return true;
  }

  void extract(const std::string& name, const std::string& type, const std::string& value,
               long index) {
    const std::string whole = type + "* " + temporary(type), address = new_name();
    const std::string field(layouts_.fields(type).at(index));
    store(value, type, whole, "");
    add(address + " = getelementptr " + type + ", " + whole + ", i32 0, i32 " +
        std::to_string(index));
    if (layouts_.of(field).has_padding) {
      load(name, field, field + "* " + address, "");
      flat_fields_.insert(name);
    } else {
      add(name + " = load " + field + ", " + field + "* " + address);
    }
  }

  // `ending` is what followed `, align` in the instruction that this replaces, if any.
  void load(const std::string& name, const std::string& type, std::string_view pointer,
            std::string_view ending) {
    const std::string flat = flat_type(layouts_.of(type));
    add(name + " = load " + flat + ", " + cast(pointer, flat, ending));
  }

  void store(const std::string& value, const std::string& type, std::string_view pointer,
             std::string_view ending) {
    const std::string flat = flat_type(layouts_.of(type));
    add("store " + flat + ' ' + value + ", " + cast(pointer, flat, ending));
  }

  std::string cast(std::string_view pointer, const std::string& flat, std::string_view ending) {
    const std::string name = new_name();
    add(name + " = bitcast " + std::string(pointer) + " to " + flat + '*');
    return flat + "* " + name + (ending.empty() ? "" : ", align") + std::string(ending);
  }

  std::string temporary(const std::string& type) {
    std::string name = new_name();
    temporaries_.push_back("  " + name + " = alloca " + type + ", align 16");
    return name;
  }

  std::string new_name() { return "%whole." + std::to_string(++names_made_); }
  void add(const std::string& instruction) { function_.body.push_back("  " + instruction); }

  Layouts& layouts_;
  Function& function_;
  std::vector<std::string> temporaries_;
  std::set<std::string> flat_fields_;
  int names_made_ = 0;
};

}  // namespace

void keep_unions_whole(Module& module) {
  Layouts layouts(module);
  std::vector<std::pair<std::string, std::string>> types;
  for (const std::string_view type : layouts.hiding_types())
    types.emplace_back(type, flat_type(layouts.of(type)));
  if (types.empty()) return;
  const auto change_signatures = [&](std::string& line, bool keeps_parameters) {
    for (const auto& [type, flat] : types) {
      if (!contains(line, type)) continue;
      flatten_results(line, type, flat);
      if (!keeps_parameters) pass_by_pointer(line, type);
    }
  };
  for (Function& function : module.functions) {
    const bool kernel = is_kernel(module, function);
    FunctionFlattener(layouts, function).run(kernel);
    change_signatures(function.head, kernel);
    for (std::string& line : function.body) change_signatures(line, false);
  }
  for (std::string& line : module.globals) change_signatures(line, false);
  for (std::string& node : module.metadata) change_signatures(node, false);
}

}  // namespace cudasim::driver::ir
