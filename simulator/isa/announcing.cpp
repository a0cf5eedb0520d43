#include "isa/announcing.h"

#include <algorithm>

#include "isa/decoder.h"
#include "machine/machine.h"

namespace cudasim {
namespace {

bool is_control(const ptx::Statement& statement) {
  for (const char* name : {"bra", "bar", "barrier", "mbarrier", "cp", "wgmma", "mma", "fence",
                           "membar", "shfl", "vote", "match", "redux", "griddepcontrol"}) {
    if (statement.name() == name) return true;
  }
  const auto is_grid_sync = [](const ptx::Operand& operand) {
    return operand.name == "__cudasim_grid_sync";
  };
  return statement.has("async") || statement.has("mma") ||
         std::any_of(statement.operands.begin(), statement.operands.end(), is_grid_sync);
}

Action announced(const ptx::Statement& statement, Action plain) {
  const bool is_branch = statement.name() == "bra";
  const bool polls = statement.has("try_wait") || statement.has("test_wait");
  return action([=, &statement, plain = std::move(plain)](Warp& warp, Lanes lanes) {
    Control control{warp, statement, warp.site(), warp.converged(), lanes, 0};
    plain->run(warp, lanes);
    if (is_branch && lanes == control.together) return;
    control.held = polls && warp.explain_wait ? lanes : lanes & warp.waiting();
    warp.machine().tell(&Listener::on_control, control);
  });
}

}  // namespace

void decode_announcing(Program& program, Kernel& kernel, Routine& routine) {
  decode_routine(program, kernel, routine);
  for (std::size_t index = 0; index < routine.code.size(); ++index) {
    const ptx::Statement& statement = routine.body.statements[index];
    Action& plain = routine.code[index].action;
    if (is_control(statement)) plain = announced(statement, std::move(plain));
  }
}

}  // namespace cudasim
