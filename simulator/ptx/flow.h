// What follows from the jumps of a function.
#pragma once

#include "ptx/body.h"

namespace cudasim::ptx {

inline bool is_jump(const Statement& statement) {
  return statement.name() == "bra" || statement.name() == "brx";
}

// Calls `visit` with each label operand of a jump.
template <class MaybeConstStatement, class Visit>
void for_each_target(MaybeConstStatement& statement, Visit visit) {
  if (!is_jump(statement) || statement.operands.empty()) return;
  auto& last = statement.operands.back();
  if (last.kind == Operand::label) visit(last);
  for (auto& item : last.items) {
    if (item.kind == Operand::label) visit(item);
  }
}

// Puts the statements in the order that Body promises, and finds the loops.
void order_for_reconvergence(Body& body);

// Registers that live within one stretch without jumps share their words, to spare the CPU's cache.
void assign_register_words(Body& body);

}  // namespace cudasim::ptx
