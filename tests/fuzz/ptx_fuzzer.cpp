// Any text gives SyntaxError, or a module whose bodies keep the promises of ptx/body.h.
// tests/simulator/ptx/samples is a corpus to start from.
//
// clang++ -std=c++17 -O1 -fsanitize=fuzzer,address,undefined -Isimulator THIS_FILE
// simulator/ptx/*.cpp

#include "../simulator/ptx/promises.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  cudasim::ptx::parse_and_check({reinterpret_cast<const char*>(data), size});
  return 0;
}
