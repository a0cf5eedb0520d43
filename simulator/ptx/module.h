// An image as the driver writes it: PTX, and a table of the places in the source that it came from.
// Names are views of the image's text, which must outlive the module.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace cudasim::ptx {

// Text that is not PTX, or not the part of it that we read.
struct SyntaxError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

enum class Space : std::uint8_t { generic, global, constant, shared, local, parameter };

struct Variable {
  // Some bytes of the address of another variable, or of a function.
  struct Pointer {
    std::size_t at, first_byte, bytes;
    std::string_view symbol;
    std::int64_t offset;
  };

  std::string_view name;
  Space space = Space::global;
  std::size_t size = 0, alignment = 1;
  bool is_array = false;  // as a struct is
  bool is_extern = false, is_visible = false;
  std::vector<char> initial_bytes;  // the rest are zero
  std::vector<Pointer> initial_pointers;
};

struct Function {
  std::string_view name;
  bool is_kernel = false, is_visible = false;
  std::vector<Variable> parameters, results;
  unsigned max_threads = 0;  // from __launch_bounds__
  std::string_view body;     // parsed only if the function is used
};

struct SourceFile {
  std::string path;
  bool is_library = false;
};

struct Place {
  unsigned file = 0, line = 0, column = 0;
  unsigned inlined_into = 0;
  bool may_read_unwritten = false;  // the padding or the spare fields of a struct being copied
};

struct Module {
  int architecture = 0;
  std::map<std::string_view, Function> functions;
  std::map<std::string_view, Variable> variables;

  std::map<unsigned, SourceFile> files;
  std::vector<Place> places;                                   // number 0 is nowhere
  std::vector<std::pair<unsigned, unsigned>> unchecked_calls;  // file and line
  std::map<std::string_view, std::array<unsigned, 3>> cluster_dimensions;
  std::map<std::string_view, std::string> display_names;
  std::map<std::string_view, std::string> shared_types;  // "[32 x [33 x float]]"
};

Module parse_module(std::string_view image);

}  // namespace cudasim::ptx
