// cudasim: builds CUDA programs for the CPU simulator, with nvcc's command line.

#include <iostream>

#include "driver/build.h"
#include "driver/error.h"
#include "driver/options.h"

int main(int argc, char** argv) {
  using namespace cudasim::driver;
  try {
    const Options options = parse_options({argv + 1, argv + argc});
    if (options.goal == Options::Goal::help) {
      std::cout << usage;
    } else {
      build(options);
    }
    return 0;
  } catch (const Error& error) {
    // There is no message if clang or the linker has already printed its own.
    if (*error.what() != '\0') std::cerr << error.what() << '\n';
    return static_cast<int>(error.status());
  } catch (const std::exception& error) {
    std::cerr << "cudasim: " << error.what() << '\n';
    return static_cast<int>(Status::bad_input);
  }
}
