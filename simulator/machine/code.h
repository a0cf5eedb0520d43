// Functions in the form in which warps run them.
#pragma once

#include <deque>
#include <map>
#include <memory>

#include "machine/lanes.h"
#include "machine/location.h"
#include "ptx/body.h"

namespace cudasim {

class Warp;
struct Image;

// Where an operand's rows are. A predicate is a row of 0s and 1s.
struct Register {
  enum Bank : std::uint8_t { registers, constants, frame };

  std::uint32_t row = 0;
  Bank bank = registers;
  std::uint8_t bits = 32;
  bool negated = false;
};

// What an instruction does to those lanes of a warp that execute it, of which there is at least
// one.
struct Behaviour {
  virtual ~Behaviour() = default;
  virtual void run(Warp& warp, Lanes lanes) const = 0;
};
using Action = std::unique_ptr<const Behaviour>;

template <class Run>
Action action(Run run) {
  struct Running final : Behaviour {
    explicit Running(Run&& given) : function(std::move(given)) {}
    void run(Warp& warp, Lanes lanes) const override { function(warp, lanes); }
    Run function;
  };
  return Action(new Running(std::move(run)));
}

// A call of a function that no image defines. A service returns null for one that is not its own.
struct Call {
  std::vector<Register> arguments;
  std::vector<std::uint32_t> sizes;  // of the arguments, in bytes
  Register result;
};
using Service = Action (*)(std::string_view name, const Call& call);

struct Instruction {
  Action action;
  Register guard;
  bool is_guarded = false;
};

// A function of an image. Its body is parsed on first use.
struct Function {
  Image& image;
  const ptx::Function& source;
  std::unique_ptr<ptx::Body> parsed = nullptr;

  const ptx::Body& body();
};

// A function as decoded for one kernel on one device, where every variable has its address.
struct Routine {
  static constexpr std::uint32_t spare_rows = 4;  // after its registers, for results that it drops

  Function& function;
  const ptx::Body& body;
  std::vector<Instruction> code{};  // one for each statement
  std::vector<Row> constants{};
};

// An instruction, together with the chain of calls that led to it.
using Site = std::uint32_t;

// A chain of calls. There is one for each chain, so lanes are at the same place in the program if
// their frames and instructions are the same.
struct Frame {
  const Routine& routine;
  Frame* caller;
  const Instruction* call;  // in the caller
  int depth;
  std::uint32_t first_register, first_local;  // rows of the warp's two stacks
  Site first_site;
  std::map<std::pair<const Instruction*, const Function*>, Frame*> callees{};

  std::uint32_t end_of_registers() const {
    return first_register + routine.body.register_words + Routine::spare_rows;
  }
  std::uint32_t end_of_locals() const { return first_local + routine.body.frame_size / 4; }
  std::size_t index_of(const Instruction* instruction) const {
    return instruction - routine.code.data();
  }
};

}  // namespace cudasim
