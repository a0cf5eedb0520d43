#include "driver/image.h"

#include "driver/error.h"
#include "driver/ir/accesses.h"
#include "driver/ir/alignments.h"
#include "driver/ir/annotations.h"
#include "driver/ir/child_launches.h"
#include "driver/ir/module.h"
#include "driver/ir/places.h"
#include "driver/ir/refusals.h"
#include "driver/ir/unions.h"
#include "driver/ir/variables.h"
#include "driver/text.h"

namespace cudasim::driver {
namespace {

// The headers give these functions `warn_unused_result`, in the device pass only.
std::string unchecked_calls(const Diagnostics& warnings, ir::Places& places) {
  std::string directives;
  for (const Diagnostic& warning : warnings) {
    if (contains(warning.words, "warn_unused_result") &&
        matches_any(warning.text, "*cudaMemcpy* *cudaMemset* *cudaMalloc* *cudaFree*")) {
      directives += ".cudasim.unchecked " +
                    std::to_string(places.file_number(warning.position.file)) + ' ' +
                    std::to_string(warning.position.line) + '\n';
    }
  }
  return directives;
}

// The machine serves these itself, or refuses them by name when they are called.
bool is_left_to_machine(std::string_view function) {
  return matches_any(function, "llvm.* __* cuda[A-Z]* vprintf malloc free");
}

void note_linkage(const ir::Module& module, const ir::Places& places, Image& image) {
  std::set<std::string_view> declared;
  for (const std::string& line : module.globals) {
    const std::string_view name = starts_with(line, "declare ") ? ir::first_symbol(line) : "";
    if (!name.empty() && !is_left_to_machine(name)) declared.insert(name);
  }
  for (const ir::Function& function : module.functions) {
    if (!starts_with(function.head, "define internal ")) image.exported.insert(function.name);
    for (const std::string& instruction : function.body) {
      const std::string_view name = ir::callee(instruction);
      if (declared.count(name) != 0 && places.is_users(places.of(instruction))) {
        image.imported.emplace(name, places.position(places.of(instruction)));
      }
    }
  }
}

std::string run_back_end(const ir::Module& module, const ir::Places& places, const Clang& clang,
                         Workshop& workshop) {
  const std::string input = workshop.new_file(".ll", module.text()),
                    output = workshop.new_path(".ptx");
  const Outcome outcome =
      Process(clang.back_end() + Arguments{input, "-o", output}, workshop).wait();
  if (outcome.succeeded) return read_file(output);
  if (contains(outcome.messages, "Undefined external symbol"))
    ir::refuse_wide_arithmetic(module, places);
  throw Error(Status::compile_error,
              outcome.messages + "cudasim: clang cannot make PTX of this file");
}

// Clang makes a table of the initial bytes of each local struct or array. Most are not read once
// the back end has put the variables in registers, and the machine need not load those.
std::string without_unused_patterns(const std::string& ptx) {
  const std::string_view prefix = "__const_$_";
  std::map<std::string_view, int> mentions;
  for (std::string_view rest = ptx; contains(rest, prefix);) {
    rest = after(rest, prefix);
    ++mentions[leading_name(rest)];
  }
  std::string kept;
  for (const std::string_view line : lines_of(ptx)) {
    const bool is_unused = starts_with(line, ".global ") &&
                           mentions[leading_name(after(before(line, "="), prefix))] == 1;
    if (!is_unused) kept.append(line) += '\n';
  }
  return kept;
}

std::string link_symbol(const std::string& function) {
  return in_quotes("__device__ " + demangled(function));
}

}  // namespace

Image make_image(const std::string& ir_text, const Diagnostics& warnings, const Options& options,
                 const Clang& clang, Workshop& workshop) {
  Image image;
  ir::Module module(ir_text);
  ir::Places places(module);
  ir::refuse_host_lambdas(module, places);
  note_linkage(module, places, image);
  ir::wrap_pointers_into_variables(module);
  ir::lower_child_launches(module);
  ir::keep_unions_whole(module);
  ir::trust_casts(module);
  ir::keep_accesses(module, places);
  const std::string directives = ir::take_annotations(module) + unchecked_calls(warnings, places) +
                                 ir::take_shared_aliases(module) + ir::shared_types(module);

  const std::string ptx = without_unused_patterns(run_back_end(module, places, clang, workshop));
  ir::refuse_too_much_shared_memory(module, places, ptx);
  image.text = ".cudasim.arch " + std::to_string(options.arch) + '\n' + places.directives() +
               directives + ptx;
  return image;
}

// Each device function also gets a symbol, so that the host's linker names a call of one that no
// file defines, with its line.
void assemble(const Image& image, const std::string& key, const std::string& object,
              Workshop& workshop) {
  const std::string data = workshop.new_file(".image", key + '\0' + image.text + '\0');
  std::string code = ".section .note.GNU-stack, \"\"\n.section cudasim_images, \"a\"\n.incbin " +
                     in_quotes(data) + "\n.text\n";
  std::set<std::string> symbols;  // a constructor's variants share a name
  for (const std::string& function : image.exported) symbols.insert(link_symbol(function));
  for (const std::string& symbol : symbols) code += ".weak " + symbol + '\n' + symbol + ":\n";
  int files = 0;
  for (const auto& [function, call] : image.imported) {
    const std::string file = std::to_string(++files), symbol = link_symbol(function);
    code += ".file " + file + ' ' + in_quotes(call.file) + "\n.loc " + file + ' ' +
            std::to_string(call.line) + "\nnop\n.hidden " + symbol + "\n.long (" + symbol +
            ") - .\n";
  }
  run_or_fail({"as", workshop.new_file(".s", code), "-o", object}, workshop);
}

}  // namespace cudasim::driver
