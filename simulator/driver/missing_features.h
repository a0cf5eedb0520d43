// Tells a program that needs more of CUDA than the simulator has from a program that is wrong.
// Each function throws Error with Status::unsupported, naming the feature, or else returns.
#pragma once

#include <string>

#include "code.h"

namespace cudasim::compiler {

// `messages` is what a failed preprocessor printed.
void refuse_missing_toolkit_header(const std::string& messages);

// Some systems keep the toolkit in /usr/include, where no flag can hide it.
void refuse_installed_toolkit_header(const Code& code);

// `messages` is what a failed compiler printed.
void refuse_missing_api(const Code& code, const std::string& messages);

}  // namespace cudasim::compiler
