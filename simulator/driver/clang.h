// Finds clang, and knows the command for each of its passes.
#pragma once

#include <string>

#include "driver/options.h"
#include "driver/system.h"

namespace cudasim::driver {

// Each command lacks only its headers' folders, its input and its output.
class Clang {
 public:
  // Throws Error, naming the package, if there is no clang or it is too old.
  Clang(const Options& options, Workshop& workshop);

  // C or C++ to an object.
  Arguments plain_pass(bool is_c) const;

  // CUDA to an object, which embeds the contents of `key_file` where a GPU's binary would go.
  Arguments host_pass(const std::string& key_file) const;

  // CUDA to LLVM's IR. The files that `ignore_list` names get no checks of their indices.
  Arguments device_pass(const std::string& ignore_list) const;

  // That IR to PTX.
  Arguments back_end() const;

  // What to link for -fopenmp. Throws Error, naming the package, if it is not installed.
  Arguments openmp_library() const;

 private:
  Arguments cpp_flags() const;
  Arguments cuda_flags() const;
  Arguments host_flags() const;
  std::string contraction() const;

  const Options& options_;
  std::string program_;
  std::filesystem::path resources_;  // such as /usr/lib/llvm-14/lib/clang/14.0.6
  long version_;
};

}  // namespace cudasim::driver
