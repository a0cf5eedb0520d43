// The program's device code: its images, linked by name, and their kernels and variables.
#pragma once

#include <functional>
#include <optional>

#include "machine/code.h"
#include "machine/memory_map.h"

namespace cudasim {

struct Image;

// A __device__, __constant__ or __managed__ variable.
struct Variable {
  Image& image;
  const ptx::Variable& source;
  std::map<int, Region*> copies{};  // by device, made on first use
  Region* managed = nullptr;
};

struct Image {
  ptx::Module module;
  std::map<std::string_view, Function> functions{};
  std::map<std::string_view, Variable> variables{};
};

// A kernel, loaded on one device.
struct Kernel {
  struct SharedVariable {
    std::string name;
    std::uint32_t address, size;
  };

  Function& function;
  int device;
  std::string name{};

  // In the order of their addresses, which leave gaps so that an overrun lands in none of them.
  std::vector<SharedVariable> shared_variables{};
  std::map<const ptx::Variable*, std::uint32_t> shared_addresses{};
  std::size_t static_shared = 0;
  std::uint32_t dynamic_shared_address = 0;

  std::map<const Function*, Routine> routines{};
  Frame* entry = nullptr;

  // Set by cudaFuncSetAttribute.
  std::optional<std::size_t> dynamic_shared_opt_in{};
  int carveout = -1;
  bool allows_large_clusters = false;
};

class Program {
 public:
  // Fills in a routine's code. This is how the instruction set is plugged into the machine.
  using Decode = void (*)(Program& program, Kernel& kernel, Routine& routine);

  Program(MemoryMap& memory, Decode decode) : memory_(memory), decode_(decode) {}

  // What device code asks of the runtime: launches from kernels, and the calls that go with them.
  Service device_runtime = nullptr;

  // The text must last. It is parsed when it is first needed.
  void add_image(std::string_view key, std::string_view text) { unparsed_[key] = text; }
  std::map<std::string_view, Image>& images();

  // A name as it is seen from an image: its own, or one that another image makes visible.
  Function* find_function(Image& from, std::string_view name);
  Variable* find_variable(Image& from, std::string_view name);

  // Throws ptx::SyntaxError if the kernel or a function that it names cannot be read.
  Kernel& kernel(Function& function, int device);

  Region& region_of(Variable& variable, int device);
  void reset_variables(int device);
  void initialise(Variable& variable, Region& region);

  // What a pointer to a function holds.
  Address address_of(Function& function);
  Function* function_at(Address address) const;

  // What the name of a variable or a function stands for in an instruction.
  std::optional<Address> address_of(Kernel& kernel, Function& user, std::string_view name);

  Frame& entry_of(Kernel& kernel);
  Frame& frame_for_call(Kernel& kernel, Frame& caller, const Instruction* call, Function& callee);

  // The frame and the index of the statement.
  std::pair<const Frame*, std::size_t> statement_at(Site site) const;

  // Innermost first, through inlined calls and real ones.
  std::vector<std::pair<const Image*, unsigned>> places_at(Site site) const;
  std::vector<SourceLine> lines_at(Site site) const;

 private:
  void lay_out_shared_memory(Kernel& kernel);
  std::optional<Address> global_address(Image& from, std::string_view name, int device);
  Frame& new_frame(Kernel& kernel, Frame* caller, const Instruction* call, Function& function);

  MemoryMap& memory_;
  Decode decode_;
  std::map<std::string_view, std::string_view> unparsed_;
  std::map<std::string_view, Image> images_;
  std::map<std::pair<const Function*, int>, Kernel> kernels_;
  std::map<Address, Function*> functions_by_address_;
  std::deque<Frame> frames_;
  std::map<Site, const Frame*> frames_by_site_;
  Site next_site_ = 1;
};

// "tile" for _ZZ9transposePfE4tile; "reduce" for a kernel void ns::reduce<int>(int*).
std::string plain_name(std::string_view symbol);
std::string demangled(std::string_view symbol);

}  // namespace cudasim
