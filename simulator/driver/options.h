// The driver's command line, which accepts nvcc's.
#pragma once

#include <string>

#include "driver/system.h"

namespace cudasim::driver {

struct Options {
  enum class Goal { program, object, image, help };

  Goal goal = Goal::program;
  Arguments inputs;
  std::string output;
  std::string depfile;
  std::string depfile_target;
  std::string stubs;
  int arch = 0;  // 90 for sm_90
  std::string standard = "c++17";
  bool all_sources_are_cuda = false;
  bool fuses_products = true;
  bool relaxed_constexpr = false;
  bool verbose = false;
  Arguments preprocessor_flags;
  Arguments host_flags;
  Arguments linker_flags;
};

extern const char* const usage;

// Throws Error for an unknown option or a missing value.
Options parse_options(const Arguments& arguments);

}  // namespace cudasim::driver
