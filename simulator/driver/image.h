// A .cu file's device code as the machine reads it: a few `.cudasim` lines, and then PTX.
#pragma once

#include <map>
#include <set>
#include <string>

#include "driver/clang.h"
#include "driver/diagnostics.h"

namespace cudasim::driver {

struct Image {
  std::string text;
  std::set<std::string> exported;            // functions that other files may call
  std::map<std::string, Position> imported;  // those that another file must define, and a call
};

// `ir_text` and `warnings` come from the device pass. Throws Error for what nvcc would refuse.
Image make_image(const std::string& ir_text, const Diagnostics& warnings, const Options& options,
                 const Clang& clang, Workshop& workshop);

// Writes an object that holds the image under its key, for the runtime to find.
void assemble(const Image& image, const std::string& key, const std::string& object,
              Workshop& workshop);

}  // namespace cudasim::driver
