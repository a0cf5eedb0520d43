// What a family of instructions uses to turn a statement of PTX into an Action.
#pragma once

#include <initializer_list>
#include <string_view>

#include "machine/machine.h"

namespace cudasim {

// A type modifier: .u32 is {'u', 32}.
struct Type {
  std::string_view name;  // "u32", "f16x2", "e4m3", "pred"
  char family;            // 'b', 'u', 's', 'f' for every sort of float, or 'p'
  int bits;               // of the whole operand: 32 for f16x2

  bool is_signed() const { return family == 's'; }
  bool operator==(std::string_view other) const { return name == other; }
  bool operator!=(std::string_view other) const { return name != other; }
};

namespace types {
inline constexpr Type pred{"pred", 'p', 1}, b16{"b16", 'b', 16}, b32{"b32", 'b', 32},
    b64{"b64", 'b', 64}, f32{"f32", 'f', 32}, f64{"f64", 'f', 64};
}

// [base + offset]
struct AddressOperand {
  Register base;
  std::int64_t offset = 0;
  bool is_in_frame = false;  // then it has no base, and is a local address

  // Shared and local addresses have 32 bits.
  Addresses in(const Warp& warp, Space space) const;
  Address in(const Warp& warp, Space space, int lane) const;
};

// A statement whose decoding throws this, or leaves a modifier untaken, is refused by name when a
// warp comes to it.
struct Refusal {};

class Decoder {
 public:
  Decoder(Program& its_program, Kernel& its_kernel, Routine& its_routine)
      : program(its_program), kernel(its_kernel), routine(its_routine) {}

  Program& program;
  Kernel& kernel;
  Routine& routine;

  void begin(std::size_t index);
  std::size_t index() const { return index_; }
  const ptx::Statement& statement() const { return routine.body.statements[index_]; }
  std::string_view name() const { return statement().name(); }
  const ptx::Place& place() const;

  static void require(bool condition) {
    if (!condition) throw Refusal{};
  }

  // Without it, the launch fails as it would on the older GPU that is being simulated.
  void require_architecture(int least) { least_architecture_ = least; }
  int least_architecture() const { return least_architecture_; }

  // ---- Modifiers, which are named without their dots. Each can be taken once.

  bool take(std::string_view modifier);
  int take_one_of(std::initializer_list<std::string_view> modifiers);  // its position, or -1
  std::optional<std::string_view> take_starting_with(std::string_view prefix);
  Type take_type();    // the first that is left
  Space take_space();  // generic if there is none
  std::optional<Scope> take_scope();
  void take_cache_hints();
  bool has_modifiers_left() const { return !modifiers_.empty(); }

  // ---- Operands, by their position or as items of another

  std::size_t operand_count() const { return statement().operands.size(); }
  const ptx::Operand& operand(std::size_t position) const;

  // A register, a number or the address of a variable. The type says what a number means.
  Register source(const ptx::Operand& operand, Type type);
  Register target(const ptx::Operand& operand, Type type);
  Register source(std::size_t position, Type type) { return source(operand(position), type); }
  Register target(std::size_t position, Type type) { return target(operand(position), type); }

  // The items of {a, b} or a|b. Any other operand counts as a list of one.
  std::vector<Register> sources(std::size_t position, Type type);
  std::vector<Register> targets(std::size_t position, Type type);

  // Of [a + 4], or of the first item of [a, {x, y}].
  AddressOperand address(std::size_t position);

  std::int64_t integer(std::size_t position) const;  // that must be known now
  Register constant(std::uint64_t bits);

 private:
  std::vector<const ptx::Operand*> items(std::size_t position) const;

  std::size_t index_ = 0;
  std::vector<std::string_view> modifiers_;
  int least_architecture_ = 0;
  std::map<std::uint64_t, std::uint32_t> row_of_constant_;
};

// A family returns null for an instruction that is not its own, before it takes any modifier.
Action decode_control(Decoder& decoder);
Action decode_move(Decoder& decoder);
Action decode_memory(Decoder& decoder);
Action decode_atomic(Decoder& decoder);
Action decode_warp_primitive(Decoder& decoder);
Action decode_barrier(Decoder& decoder);
Action decode_mbarrier(Decoder& decoder);
Action decode_async_copy(Decoder& decoder);
Action decode_bulk_copy(Decoder& decoder);
Action decode_arithmetic(Decoder& decoder);
Action decode_matrix(Decoder& decoder);
Action decode_wgmma(Decoder& decoder);
Action decode_texture(Decoder& decoder);

// The same for calls of functions that no image defines.
Action serve_maths(std::string_view name, const Call& call);
Action serve_random(std::string_view name, const Call& call);
Action serve_c_library(std::string_view name, const Call& call);
Action serve_grid_barrier(std::string_view name, const Call& call);

void decode_routine(Program& program, Kernel& kernel, Routine& routine);

}  // namespace cudasim
