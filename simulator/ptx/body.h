// A function's instructions, with every name of a register, a local variable or a label resolved.
#pragma once

#include <optional>

#include "ptx/module.h"
#include "ptx/scanner.h"

namespace cudasim::ptx {

struct Operand {
  enum Kind : std::uint8_t {
    reg,       // `index` in Body::registers
    number,    // `value`
    in_frame,  // a parameter or a local variable of `size` bytes, at byte `index` of the frame
    label,     // `index` in Body::statements
    symbol,    // `name`: a variable, a function, or a special register such as %tid.x
    sink,      // _
    list,      // {a, b}, (a, b) or a|b, in `items`
    address,   // [a + offset], or [a, b, ...], in `items`
  };

  Kind kind = sink;
  bool negated = false;  // a predicate's !
  std::uint32_t index = 0, size = 0;
  Number value;
  std::int64_t offset = 0;  // added to a register or a variable
  std::string_view name;
  std::vector<Operand> items;
};

struct Statement {
  std::string_view opcode;  // with its modifiers: "ld.global.f32"
  std::optional<Operand> guard;
  std::vector<Operand> operands;
  unsigned place = 0;

  std::string_view name() const { return opcode.substr(0, opcode.find('.')); }
  bool has(std::string_view modifier) const;
  bool writes_first_operand() const;

  template <class Visit>
  void for_each_written(Visit visit) const {
    if (writes_first_operand()) for_each_register(operands.front(), visit);
  }
  template <class Visit>
  void for_each_read(Visit visit) const {
    if (guard) for_each_register(*guard, visit);
    for (std::size_t i = writes_first_operand(); i < operands.size(); ++i) {
      for_each_register(operands[i], visit);
    }
  }
  template <class Visit>
  static void for_each_register(const Operand& operand, Visit visit) {
    if (operand.kind == Operand::reg) visit(operand.index);
    for (const Operand& item : operand.items) for_each_register(item, visit);
  }
};

struct Body {
  struct Register {
    int bits;
    std::uint32_t word = 0;  // the first of the 32-bit words that hold it
  };
  struct Span {
    std::uint32_t begin, size;
  };

  // In an order in which lanes that part meet again soonest if the one that is furthest behind
  // always goes first: each loop in one piece, and only its last statement jumping backwards.
  std::vector<Statement> statements;
  std::vector<Span> loops;  // of statements

  std::vector<Register> registers;
  std::uint32_t register_words = 0;

  // The frame holds parameters, results, local variables, and the arguments of calls.
  std::vector<Span> parameters, results;
  std::uint32_t frame_size = 0, frame_alignment = 16;

  std::vector<Variable> variables;  // that it declares outside its frame
};

Body parse_body(const Function& function);

}  // namespace cudasim::ptx
