#include "ptx/module.h"

#include <climits>

#include "ptx/scanner.h"

namespace cudasim::ptx {
namespace {

class ModuleParser {
 public:
  explicit ModuleParser(std::string_view image) : scanner_(image), most_places_(image.size()) {
    module_.places.resize(1);
  }

  Module parse() {
    while (scanner_.peek()) {
      const std::string_view directive = scanner_.word();
      if (directive.substr(0, 9) == ".cudasim.") {
        parse_table_entry(directive.substr(9));
      } else if (directive == ".section") {
        scanner_.word();
        scanner_.braces();
      } else if (directive == ".version" || directive == ".target" || directive == ".file" ||
                 directive == ".address_size") {
        scanner_.skip_line();
      } else if (directive == ".alias") {
        parse_alias();
      } else {
        parse_declaration(directive);
      }
    }
    return std::move(module_);
  }

 private:
  unsigned whole() { return unsigned(scanner_.count(UINT_MAX)); }

  void parse_table_entry(std::string_view kind) {
    if (kind == "arch") {
      module_.architecture = int(scanner_.count(1000));
    } else if (kind == "file") {
      SourceFile& file = module_.files[whole()];
      file.is_library = whole();
      file.path = scanner_.quoted();
    } else if (kind == "place") {
      const std::size_t number = scanner_.count(most_places_);
      if (number >= module_.places.size()) module_.places.resize(number + 1);
      module_.places[number] = {whole(), whole(), whole(), whole(), whole() != 0};
    } else if (kind == "unchecked") {
      module_.unchecked_calls.push_back({whole(), whole()});
    } else if (kind == "cluster") {
      const std::string_view kernel = scanner_.word();
      module_.cluster_dimensions[kernel] = {whole(), whole(), whole()};
    } else if (kind == "name") {
      const std::string_view variable = scanner_.word();
      module_.display_names[variable] = scanner_.quoted();
    } else if (kind == "type") {
      const std::string_view variable = scanner_.word();
      module_.shared_types[variable] = scanner_.quoted();
    } else {
      scanner_.fail("an unknown directive");
    }
  }

  void parse_alias() {
    const std::string_view name = scanner_.word();
    scanner_.expect(',');
    const auto original = module_.functions.find(scanner_.word());
    if (original == module_.functions.end()) scanner_.fail("an alias of nothing");
    module_.functions[name] = original->second;
    scanner_.expect(';');
  }

  void parse_declaration(std::string_view directive) {
    const bool is_extern = directive == ".extern";
    const bool is_weak = directive == ".weak" || directive == ".common";
    const bool is_visible = directive == ".visible" || is_weak;
    if (is_extern || is_visible) directive = scanner_.word();

    if (directive == ".func" || directive == ".entry") {
      return parse_function(directive == ".entry", is_visible);
    }
    const std::optional<Space> space = space_named(directive);
    if (!space) scanner_.fail("an unknown directive");
    Variable variable = parse_variable(scanner_, *space);
    scanner_.expect(';');
    variable.is_extern = is_extern;
    variable.is_visible = is_visible;
    module_.variables[variable.name] = std::move(variable);
  }

  std::vector<Variable> parse_parameters() {
    std::vector<Variable> parameters;
    if (!scanner_.take('(') || scanner_.take(')')) return parameters;
    do {
      if (!scanner_.take(".param")) scanner_.fail("no .param");
      parameters.push_back(parse_variable(scanner_, Space::parameter));
    } while (scanner_.take(','));
    scanner_.expect(')');
    return parameters;
  }

  void parse_function(bool is_kernel, bool is_visible) {
    Function function;
    function.is_kernel = is_kernel;
    function.is_visible = is_visible;
    function.results = parse_parameters();
    function.name = scanner_.word();
    function.parameters = parse_parameters();
    while (scanner_.peek() == '.') {
      const bool limits_threads = scanner_.word() == ".maxntid";
      unsigned product = 1;
      while (scanner_.at_number()) {
        product *= whole();
        scanner_.take(',');
      }
      if (limits_threads) function.max_threads = product;
    }
    if (scanner_.take(';')) return;
    function.body = scanner_.braces();
    module_.functions[function.name] = std::move(function);
  }

  Scanner scanner_;
  std::size_t most_places_;
  Module module_;
};

}  // namespace

Module parse_module(std::string_view image) { return ModuleParser(image).parse(); }

}  // namespace cudasim::ptx
