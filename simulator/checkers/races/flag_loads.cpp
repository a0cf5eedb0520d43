#include "checkers/races/flag_loads.h"

#include "ptx/flow.h"

namespace cudasim {
namespace {

// Follows a value through one function, whatever the order of its statements. All of memory that is
// not volatile counts as one variable, and so do the arguments and results of all calls.
class Dependence {
 public:
  Dependence(const ptx::Body& body, std::size_t source)
      : body_(body), source_(source), registers_(body.registers.size()) {
    const ptx::Statement& statement = body.statements[source];
    statement.for_each_written([&](std::uint32_t number) { registers_[number] = true; });
    in_parameters_ = in_memory_ = statement.name() == "call";
    while (spread()) continue;
  }

  bool ends_a_loop() const {
    for (const auto& [begin, size] : body_.loops) {
      const auto is_inside = [begin = begin, size = size](std::size_t index) {
        return index - begin < size;
      };
      for (std::size_t index = begin; is_inside(source_) && is_inside(index); ++index) {
        // A loop is left by a jump, or by falling through to one.
        bool may_leave = false;
        for (const std::size_t next : {index, index + 1}) {
          if (next >= body_.statements.size()) break;
          ptx::for_each_target(body_.statements[next], [&](const ptx::Operand& label) {
            may_leave |= !is_inside(label.index);
          });
        }
        if (may_leave && ptx::is_jump(body_.statements[index]) &&
            is_affected(body_.statements[index]))
          return true;
      }
    }
    return false;
  }

  bool may_reach_caller() const { return in_parameters_ || in_memory_; }

 private:
  bool is_affected(const ptx::Statement& statement) const {
    bool affected = statement.name() == "ld" &&
                    (statement.has("param") ? in_parameters_ : in_memory_ && is_private(statement));
    statement.for_each_read([&](std::uint32_t number) { affected |= registers_[number]; });
    return affected;
  }

  static bool is_private(const ptx::Statement& statement) {
    return !statement.has("volatile") && !statement.has("global") && !statement.has("shared");
  }

  bool spread() {
    bool changed = false;
    const auto affect = [&](auto&& flag) {
      changed |= !flag;
      flag = true;
    };
    for (const ptx::Statement& statement : body_.statements) {
      const bool is_own_parameter =
          statement.name() == "ld" && statement.operands.size() > 1 &&
          !statement.operands[1].items.empty() && !body_.parameters.empty() &&
          statement.operands[1].items[0].kind == ptx::Operand::in_frame &&
          statement.operands[1].items[0].index <= body_.parameters.back().begin;
      if (is_own_parameter || !is_affected(statement)) continue;
      statement.for_each_written([&](std::uint32_t number) { affect(registers_[number]); });
      if (statement.name() == "st" && is_private(statement))
        affect(statement.has("param") ? in_parameters_ : in_memory_);
    }
    return changed;
  }

  const ptx::Body& body_;
  std::size_t source_;
  std::vector<bool> registers_;
  bool in_parameters_, in_memory_;
};

}  // namespace

bool is_waited_for(const Program& program, Site site) {
  for (auto [frame, index] = program.statement_at(site);; frame = frame->caller) {
    const Dependence dependence(frame->routine.body, index);
    if (dependence.ends_a_loop()) return true;
    if (!frame->caller || !dependence.may_reach_caller()) return false;
    index = frame->caller->index_of(frame->call);
  }
}

}  // namespace cudasim
