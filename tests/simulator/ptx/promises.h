// What the rest of the simulator relies on in parsed PTX.
#pragma once

#include "ptx/flow.h"

namespace cudasim::ptx {

struct BrokenPromise : std::logic_error {
  using std::logic_error::logic_error;
};

inline void promise(bool is_kept, const char* what) {
  if (!is_kept) throw BrokenPromise(what);
}

inline void check(const Variable& variable) {
  promise(__builtin_popcountll(variable.alignment) == 1, "an alignment is a power of two");
  promise(variable.initial_bytes.size() <= variable.size, "an initial value fits its variable");
  for (const Variable::Pointer& pointer : variable.initial_pointers) {
    promise(pointer.at + pointer.bytes <= variable.size, "a pointer is inside its variable");
    promise(pointer.first_byte + pointer.bytes <= 8, "a pointer has 8 bytes");
  }
}

inline bool is_in_frame(const Body& body, Body::Span span) {
  return span.begin % 4 == 0 && std::uint64_t{span.begin} + span.size <= body.frame_size;
}

inline void check(const Body& body, const Operand& operand) {
  if (operand.kind == Operand::reg) {
    promise(operand.index < body.registers.size(), "a register is declared");
    const Body::Register& declared = body.registers[operand.index];
    promise(declared.word + (declared.bits + 31) / 32 <= body.register_words,
            "a register has its words");
  }
  if (operand.kind == Operand::in_frame) {
    promise(is_in_frame(body, {operand.index, operand.size}), "a local variable is in the frame");
  }
  if (operand.kind == Operand::label)
    promise(operand.index < body.statements.size(), "a label is at a statement");
  for (const Operand& item : operand.items) check(body, item);
}

inline void check_flow(const Body& body) {
  promise(!body.statements.empty(), "there is a statement");
  const Statement& last = body.statements.back();
  const bool leaves =
      is_jump(last) || last.name() == "ret" || last.name() == "exit" || last.name() == "trap";
  promise(leaves && !last.guard, "nothing runs off the end");

  std::map<std::uint32_t, std::uint32_t> head_of_last;
  for (const Body::Span loop : body.loops) {
    const std::uint32_t end = loop.begin + loop.size;
    promise(loop.size > 0 && end <= body.statements.size(), "a loop is inside the body");
    head_of_last[end - 1] = loop.begin;
    for (const Body::Span other : body.loops) {
      promise(other.begin <= loop.begin || other.begin >= end || other.begin + other.size <= end,
              "loops nest");
    }
  }
  for (std::uint32_t i = 0; i < body.statements.size(); ++i) {
    bool closes_loop = false;
    for_each_target(body.statements[i], [&](const Operand& label) {
      closes_loop = head_of_last.count(i) && head_of_last[i] == label.index;
      promise(label.index > i || closes_loop, "only a loop's last statement jumps backwards");
    });
    promise(closes_loop || !head_of_last.count(i), "a loop ends with a jump to its head");
  }
}

inline void check(const Function& function, const Body& body) {
  promise(body.frame_size % 4 == 0 && __builtin_popcount(body.frame_alignment) == 1,
          "a frame is made of words");
  promise(body.parameters.size() == function.parameters.size() &&
              body.results.size() == function.results.size(),
          "each parameter and result has a place");
  for (const Body::Span span : body.parameters)
    promise(is_in_frame(body, span), "a parameter is in the frame");
  for (const Body::Span span : body.results)
    promise(is_in_frame(body, span), "a result is in the frame");
  for (const Variable& variable : body.variables) check(variable);
  for (const Statement& statement : body.statements) {
    if (statement.guard) check(body, *statement.guard);
    for (const Operand& operand : statement.operands) check(body, operand);
  }
  check_flow(body);
}

// Returns how many functions it could read. Any exception that it lets out is a fault of the
// parser.
inline int parse_and_check(std::string_view text) {
  int functions = 0;
  try {
    const Module module = parse_module(text);
    promise(!module.places.empty(), "there is a place for nowhere");
    for (const auto& [name, variable] : module.variables) check(variable);
    for (const auto& [name, function] : module.functions) {
      check(function, parse_body(function));
      ++functions;
    }
  } catch (const SyntaxError& error) {
    promise(*error.what() != '\0', "a refusal says why");
  }
  return functions;
}

}  // namespace cudasim::ptx
