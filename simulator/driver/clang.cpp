#include "driver/clang.h"

#include <unistd.h>

#include <algorithm>
#include <sstream>

#include "driver/error.h"
#include "driver/installation.h"
#include "driver/text.h"

namespace cudasim::driver {
namespace {

constexpr long oldest_clang = 14;

// Clang always compiles for the newest GPU that the oldest clang knows. What a program may use is
// decided by __CUDA_ARCH__, and by the machine.
const std::string target_gpu = "sm_86";
const std::string target_ptx = "+ptx75";

// On Arm a char would be unsigned, and an answer could be right on one machine and not on the next.
const Arguments same_on_every_host = {"-fsigned-char"};

// A command-line word before each of `flags` hands it to an inner part of clang.
Arguments each_after(const std::string& prefix, const Arguments& flags) {
  Arguments words;
  for (const std::string& flag : flags) words.insert(words.end(), {prefix, flag});
  return words;
}

// Errors to clang that nvcc and g++ let pass, and warnings about what is normal in CUDA.
const Arguments leniency = {
    "-Wno-unknown-warning-option",
    "-Wno-c++11-narrowing",
    "-Wno-register",
    "-Wno-writable-strings",
    "-Wno-reserved-user-defined-literal",
    "-Wno-non-pod-varargs",
    "-Wno-address-of-temporary",
    "-Wno-enum-constexpr-conversion",
    "-Wno-missing-template-arg-list-after-template-kw",
    "-Wno-vla-cxx-extension",
    "-Wno-unknown-cuda-version",
    "-Wno-unused-command-line-argument",
    "-Wno-pass-failed",
};

Error no_clang(const std::string& problem) {
  return Error(Status::unsupported,
               "cudasim: " + problem + "; the simulator needs clang " +
                   std::to_string(oldest_clang) +
                   " or later: sudo apt-get install clang, or name one in CUDASIM_CLANG");
}

std::string find_clang() {
  if (std::string chosen = environment("CUDASIM_CLANG"); !chosen.empty()) {
    if (!is_installed(chosen))
      throw no_clang("CUDASIM_CLANG is " + chosen + ", which is not there");
    return chosen;
  }
  if (is_installed("clang++")) return "clang++";
  long newest = 0;
  for (const std::filesystem::path& folder : program_folders()) {
    std::error_code unreadable;
    for (const auto& file : std::filesystem::directory_iterator(folder, unreadable)) {
      const std::string name = file.path().filename();
      if (starts_with(name, "clang++-"))
        newest = std::max(newest, leading_number(after(name, "-")));
    }
  }
  if (newest == 0) throw no_clang("clang++ was not found");
  return "clang++-" + std::to_string(newest);
}

}  // namespace

Clang::Clang(const Options& options, Workshop& workshop)
    : options_(options), program_(find_clang()) {
  const std::string answer = Process({program_, "-print-resource-dir"}, workshop).wait().messages;
  resources_ = before(answer, "\n");
  version_ = leading_number(resources_.filename().string());
  if (version_ < oldest_clang) throw no_clang(program_ + " is too old, or not clang");
}

// Left alone, clang takes the C++ library of the newest GCC, whose headers may not be installed.
Arguments Clang::cpp_flags() const {
  Arguments flags = leniency + Arguments{"-std=" + options_.standard, "-fno-crash-diagnostics"};
  std::istringstream folders(installation::standard_library);
  for (std::string folder; std::getline(folders, folder, ':');) {
    flags.insert(flags.end(), {"-stdlib++-isystem", folder});
  }
  return flags;
}

Arguments Clang::cuda_flags() const {
  Arguments flags = {"-x",
                     "cuda",
                     "-nocudainc",
                     "-nocudalib",
                     "-fuse-cuid=none",
                     "--cuda-path=/nonexistent",
                     "--cuda-gpu-arch=" + target_gpu,
                     "-D__CUDACC__",
                     "-U__CUDA_ARCH_LIST__",
                     "-D__CUDA_ARCH_LIST__=" + std::to_string(options_.arch * 10)};
  if (version_ >= 19) flags.emplace_back("--no-offload-new-driver");
  if (!options_.relaxed_constexpr) {
    flags.insert(flags.end(), {"-Xclang", "-fno-cuda-host-device-constexpr"});
  }
  // This leaves out clang's wrappers of the C++ library, which let kernels call std::min.
  const Arguments own_headers = {"-nobuiltininc", "-stdlib++-isystem", resources_ / "include"};
  return flags + cpp_flags() + own_headers +
         each_after("-Xclang", {"-target-sdk-version=11.5", "-fcuda-allow-variadic-functions"}) +
         Arguments{"-include", "cuda_runtime.h"};
}

// -fsanitize=thread puts a call before each load and store, which the simulator's runtime answers.
// The user's flags come first, so that these win.
Arguments Clang::host_flags() const {
  return same_on_every_host + options_.host_flags +
         Arguments{"-c",
                   "-O1",
                   "-gline-tables-only",
                   "-gdwarf-4",
                   "-D__CUDASIM__",
                   "-U_FORTIFY_SOURCE",  // it would turn memcpy and printf into other functions
                   "-fsanitize=thread",
                   "-fno-sanitize-thread-func-entry-exit",
                   "-fno-strict-aliasing",         // CUDA code reinterprets memory freely
                   "-fno-optimize-sibling-calls",  // return addresses name lines
                   "-fno-builtin-memcpy",
                   "-fno-builtin-memmove",
                   "-fno-builtin-memset",
                   "-ffp-contract=off",  // the same sums on every host
                   isatty(STDERR_FILENO) ? "-fcolor-diagnostics" : "-fno-color-diagnostics",
                   "-include",
                   "cudasim/libc_redirects.h"} +
         each_after("-mllvm", {"-tsan-distinguish-volatile", "-tsan-instrument-read-before-write",
                               "-disable-loop-idiom-all", "-disable-licm-promotion"});
}

std::string Clang::contraction() const {
  return options_.fuses_products ? "-ffp-contract=fast" : "-ffp-contract=off";
}

// Plain C and C++ are instrumented too, since they may touch managed memory.
Arguments Clang::plain_pass(bool is_c) const {
  return Arguments{program_, "-x", is_c ? "c" : "c++"} + (is_c ? Arguments{} : cpp_flags()) +
         host_flags();
}

Arguments Clang::host_pass(const std::string& key_file) const {
  return Arguments{program_, "--cuda-host-only", "-Wno-option-ignored"} + cuda_flags() +
         host_flags() + each_after("-Xclang", {"-fcuda-include-gpubinary", key_file});
}

// No optimiser runs, since it would move, merge and drop the very accesses that are wrong.
Arguments Clang::device_pass(const std::string& ignore_list) const {
  Arguments flags = {
      "-S",
      "-emit-llvm",
      "-O0",
      "-gline-tables-only",
      "-Xclang",
      "-fdebug-info-for-profiling",  // keeps the symbols of inlined functions
      "-fdebug-compilation-dir=/",   // keeps paths as the user wrote them
      "-D__CUDASIM__",
      "-U__CUDA_ARCH__",
      "-D__CUDA_ARCH__=" + std::to_string(options_.arch * 10),
      "-ftrivial-auto-var-init=pattern",  // an unset local spoils the result alike on every run
      "-fno-finite-loops",
      contraction(),
      "-Wno-everything",  // the host pass gives the warnings
      "-Wunused-result",
      "-fno-color-diagnostics",
  };
  if (options_.arch == 90) flags.emplace_back("-D__CUDA_ARCH_FEAT_SM90_ALL");
  for (const std::string& flag : options_.host_flags) {
    if (matches_any(flag, "-[DUI]?* -f*signed-char")) flags.push_back(flag);
  }
  return Arguments{program_, "--cuda-device-only"} + cuda_flags() + same_on_every_host + flags +
         each_after("-Xclang", {"-disable-O0-optnone", "-target-feature", target_ptx,
                                "-fsanitize=array-bounds", "-fsanitize-recover=array-bounds",
                                "-fsanitize-ignorelist=" + ignore_list});
}

// At -O1 the back end puts variables in registers. It must leave each access and each barrier
// where the source has it, and the blocks in the source's order.
Arguments Clang::back_end() const {
  return Arguments{program_,
                   "-cc1",
                   "-triple",
                   "nvptx64-nvidia-cuda",
                   "-target-cpu",
                   target_gpu,
                   "-target-feature",
                   target_ptx,
                   "-S",
                   "-O1",
                   "-disable-llvm-passes",
                   "-w",
                   "-fno-verbose-asm",
                   contraction(),
                   "-x",
                   "ir"} +
         each_after("-mllvm",
                    {"-disable-nvptx-load-store-vectorizer", "-disable-machine-sink",
                     "-disable-machine-licm", "-disable-branch-fold", "-disable-tail-duplicate",
                     "-disable-early-taildup", "-disable-block-placement"});
}

Arguments Clang::openmp_library() const {
  const std::filesystem::path folder = resources_.parent_path().parent_path();
  if (!std::filesystem::exists(folder / "libomp.so")) {
    throw Error(Status::unsupported,
                "cudasim: -fopenmp needs clang's own OpenMP library: sudo apt-get install libomp-" +
                    std::to_string(version_) + "-dev");
  }
  return {folder / "libomp.so", "-Wl,-rpath," + folder.string()};
}

}  // namespace cudasim::driver
