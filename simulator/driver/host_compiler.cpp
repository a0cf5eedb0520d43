#include "host_compiler.h"

#include <unistd.h>

#include <iostream>
#include <iterator>

#include "device_variables.h"
#include "error.h"
#include "installation.h"
#include "missing_features.h"

namespace cudasim::compiler {
namespace {

// -fsanitize=thread puts a call before every load and store, and the simulator supplies the
// functions that are called. The optimiser runs first, so it is kept from what would hide a fault
// or change a count.
const Arguments common_flags = {
    "-O1",
    "-g",
    "-fsanitize=thread",
    "-fsanitize=shift-exponent,float-cast-overflow",  // for engine/undefined_behaviour.cpp
    "-fno-strict-aliasing",                           // CUDA code reinterprets memory freely
    "-fno-optimize-sibling-calls",                    // return addresses name kernels and lines
    "-fno-builtin-memcpy",
    "-fno-builtin-memmove",
    "-fno-builtin-memset",
    "-ffp-contract=off",  // the same sums on every host
    "-fdata-sections",    // for separate_device_variables
};

const Arguments gcc_flags = {
#if __GNUC__ >= 12
    "-ftrivial-auto-var-init=pattern",  // an unset local spoils the result alike on every run
#endif
    "-fsanitize=bounds",
    "--param=tsan-instrument-func-entry-exit=0",
    "--param=tsan-distinguish-volatile=1",
    "-fno-tree-sra",                // a float4 stays one access
    "-fno-tree-loop-im",            // a loop that waits on memory keeps reading it
    "-fno-tree-ch",                 // and a loop's condition stays one instruction
    "-fno-thread-jumps",            // code after a branch is not copied into its arms
    "-fno-tree-sink",               // a load is not moved under a later bounds check
    "-fno-tree-dse",                // an overwritten store can still race
    "-fno-ipa-icf",                 // identical kernels keep their own lines
    "-fno-var-tracking",            // a fifth of the compile time
    "-fno-stack-clash-protection",  // its probes, which Ubuntu turns on, belong to no line
    "-Wno-attributes",
};

const Arguments clang_flags = {
    "-fsanitize=array-bounds",
    "-fno-sanitize-thread-func-entry-exit",
    "-gdwarf-4",
    "-Wno-unknown-attributes",
    "-mllvm",
    "-tsan-distinguish-volatile",
    "-mllvm",
    "-tsan-instrument-read-before-write",
    "-mllvm",
    "-disable-loop-idiom-all",
    "-mllvm",
    "-disable-licm-promotion",
};

// Plain C and C++ are instrumented too, since they may write managed memory.
Arguments preprocessor_flags(Language language) {
  // Fortified headers would turn memcpy and printf into other functions.
  Arguments flags = {"-x",
                     language == Language::c ? "c" : "c++",
                     "-O1",
                     "-fsanitize=thread",
                     "-U_FORTIFY_SOURCE",
                     "-D__CUDASIM__",
                     "-isystem",
                     installation::include_folder};
  if (language == Language::c || language == Language::cpp) {
    flags.insert(flags.end(), {"-include", "cudasim/libc_redirects.h"});
  } else {
    flags.insert(flags.end(),
                 {"-D__CUDACC__", "-D__CUDASIM_TRANSLATING__", "-include", "cudasim/translated.h"});
  }
  if (language == Language::cuda_for_device) flags.push_back("-D__CUDA_ARCH__=750");
  return flags;
}

}  // namespace

std::string HostCompiler::preprocess(const std::string& source, Language language) {
  Result result = run({standard(language),
                       preprocessor_flags(language),
                       options_.preprocessor_flags,
                       {"-E", source}});
  if (!result.succeeded) {
    refuse_installed_toolkit_header(Code(result.output, source));
    refuse_missing_toolkit_header(result.messages);
  }
  // The device's pass would repeat the host's warnings.
  if (!result.succeeded || language != Language::cuda_for_device) report(result);
  return std::move(result.output);
}

void HostCompiler::compile(const std::string& preprocessed, Language language,
                           const std::string& object) {
  const std::string source = scratch_.new_path(".ii"), assembly = scratch_.new_path(".s");
  write_file(source, preprocessed);
  const char* kind = language == Language::c ? "cpp-output" : "c++-cpp-output";
  const char* colour =
      isatty(STDERR_FILENO) ? "-fdiagnostics-color=always" : "-fdiagnostics-color=never";
  const Result result = run({standard(language),
                             common_flags,
                             installation::host_compiler_is_clang ? clang_flags : gcc_flags,
                             {colour, "-x", kind, "-S", source, "-o", "-"}});
  if (!result.succeeded) refuse_missing_api(Code(preprocessed, source), result.messages);
  report(result);
  write_file(assembly, separate_device_variables(result.output));
  report(run({{"-w", "-c", assembly, "-o", object}}));
}

void HostCompiler::link(const Arguments& objects, const std::string& program) {
  const Arguments runtime(std::begin(installation::link_arguments),
                          std::end(installation::link_arguments));
  report(run({objects, options_.linker_flags, runtime, {"-o", program}}));
}

// The user's flags come first, so that the simulator's own win.
HostCompiler::Result HostCompiler::run(std::initializer_list<Arguments> parts) {
  Arguments words = options_.host_flags;
  words.insert(words.begin(), installation::host_compiler);
  for (const Arguments& part : parts) words.insert(words.end(), part.begin(), part.end());
  if (options_.verbose) {
    for (const std::string& word : words) {
      std::cerr << word << (&word == &words.back() ? '\n' : ' ');
    }
  }
  const std::string output = scratch_.new_path(".out"), log = scratch_.new_path(".log");
  const bool succeeded = run_command(words, output, log);
  return {succeeded, read_file(output), read_file(log)};
}

void HostCompiler::report(const Result& result) {
  std::cerr << result.messages;
  if (!result.succeeded) throw Error(Status::compile_error, "");
}

Arguments HostCompiler::standard(Language language) const {
  return language == Language::c ? Arguments{} : Arguments{"-std=" + options_.standard};
}

}  // namespace cudasim::compiler
