// Jumps, calls, and the instructions that end or pace a thread.
#include <algorithm>

#include "isa/decoder.h"

namespace cudasim {
namespace {

using Span = ptx::Body::Span;

Action decode_branch(Decoder& decoder) {
  decoder.take("uni");
  Decoder::require(decoder.operand(0).kind == ptx::Operand::label);
  const std::size_t target = decoder.operand(0).index;
  if (target > decoder.index())
    return action([=](Warp& warp, Lanes lanes) { warp.jump(lanes, target); });
  return action([=](Warp& warp, Lanes lanes) { warp.loop_back(lanes, target); });
}

// Takes the lanes with each different value in turn.
template <class T, class Visit>
void for_each_value(const Warp& warp, Register operand, Lanes lanes, Visit visit) {
  PerLane<T> values;
  for (int lane = 0; lane < warp_size; ++lane) values[lane] = warp.get<T>(operand, lane);
  while (lanes) {
    const T value = values[first_lane(lanes)];
    const Lanes alike = lanes & lanes_where([&](int lane) { return values[lane] == value; });
    visit(alike, value);
    lanes &= ~alike;
  }
}

Action decode_switch(Decoder& decoder) {
  Decoder::require(decoder.take("idx"));
  decoder.take("uni");
  const Register index = decoder.source(0, types::b32);
  std::vector<std::size_t> targets;
  for (const ptx::Operand& label : decoder.operand(1).items) {
    Decoder::require(label.kind == ptx::Operand::label);
    targets.push_back(label.index);
  }
  return action([=](Warp& warp, Lanes lanes) {
    for_each_value<std::uint32_t>(warp, index, lanes, [&](Lanes alike, std::uint32_t value) {
      if (value >= targets.size()) throw LaunchFailure{cudaErrorIllegalInstruction};
      warp.jump(alike, targets[value]);
    });
  });
}

void copy_between_frames(Warp& warp, Lanes lanes, const Frame& to, Span target, const Frame& from,
                         Span source) {
  Row* rows = warp.local_rows();
  for (std::uint32_t byte = 0; byte < std::min(target.size, source.size); byte += 4) {
    copy_lanes(rows[to.first_local + (target.begin + byte) / 4],
               rows[from.first_local + (source.begin + byte) / 4], lanes);
  }
}

void enter(Warp& warp, Lanes lanes, Function& function, const std::vector<Span>& arguments) {
  Frame& callee = warp.machine().program.frame_for_call(warp.block.grid.launch.kernel, warp.frame(),
                                                        warp.instruction(), function);
  warp.reserve(callee, lanes);
  const std::vector<Span>& parameters = callee.routine.body.parameters;
  for (std::size_t i = 0; i < std::min(parameters.size(), arguments.size()); ++i) {
    copy_between_frames(warp, lanes, callee, parameters[i], warp.frame(), arguments[i]);
  }
  warp.call(lanes, callee);
}

void leave(Warp& warp, Lanes lanes) {
  const Frame& frame = warp.frame();
  if (frame.caller && !frame.routine.body.results.empty()) {
    const ptx::Statement& call =
        frame.caller->routine.body.statements[frame.caller->index_of(frame.call)];
    for (const ptx::Operand& result : call.operands.front().items) {
      copy_between_frames(warp, lanes, *frame.caller, {result.index, result.size}, frame,
                          frame.routine.body.results.front());
    }
  }
  warp.return_from_call(lanes);
}

std::vector<Span> spans_of(const ptx::Operand& list) {
  std::vector<Span> spans;
  for (const ptx::Operand& item : list.items) {
    Decoder::require(item.kind == ptx::Operand::in_frame);
    spans.push_back({item.index, item.size});
  }
  return spans;
}

Action serve(std::string_view name, const std::vector<Span>& results,
             const std::vector<Span>& arguments, Service device_runtime, Register nowhere) {
  const auto in_frame = [](Span span) {
    return Register{span.begin / 4, Register::frame, std::uint8_t(span.size > 4 ? 64 : 32)};
  };
  Call call{{}, {}, results.empty() ? nowhere : in_frame(results.front())};
  for (const Span argument : arguments) {
    call.arguments.push_back(in_frame(argument));
    call.sizes.push_back(argument.size);
  }
  for (const Service service :
       {serve_c_library, serve_maths, serve_random, serve_grid_barrier, device_runtime}) {
    if (Action served = service(name, call)) return served;
  }
  return action([=](Warp& warp, Lanes) {
    warp.unsupported("calling `" + plain_name(name) + "` from a kernel");
  });
}

// call (result), function, (arguments), prototype: only the function must be there.
Action decode_call(Decoder& decoder) {
  decoder.take("uni");
  const std::size_t position = decoder.operand(0).kind == ptx::Operand::list;
  const std::vector<Span> results = position ? spans_of(decoder.operand(0)) : std::vector<Span>();
  const std::vector<Span> arguments = position + 1 < decoder.operand_count()
                                          ? spans_of(decoder.operand(position + 1))
                                          : std::vector<Span>();

  const ptx::Operand& callee = decoder.operand(position);
  if (callee.kind == ptx::Operand::symbol) {
    Function* function = decoder.program.find_function(decoder.routine.function.image, callee.name);
    if (function)
      return action([=](Warp& warp, Lanes lanes) { enter(warp, lanes, *function, arguments); });
    return serve(callee.name, results, arguments, decoder.program.device_runtime,
                 decoder.target(ptx::Operand(), types::b64));
  }

  const Register pointer = decoder.source(callee, types::b64);
  return action([=](Warp& warp, Lanes lanes) {
    for_each_value<Address>(warp, pointer, lanes, [&](Lanes alike, Address address) {
      Function* function = warp.machine().program.function_at(address);
      if (function && !function->source.is_kernel) return enter(warp, alike, *function, arguments);
      warp.fail(
          Fault::host_pointer, first_lane(alike),
          "calls through a pointer that is not a device function's. Take the function's address, "
          "or make an object with virtual functions, in device code.",
          cudaErrorIllegalAddress);
    });
  });
}

struct HasTriggered {};

// A programmatic dependent launch: the next kernel may start once every block has said so or ended.
Action decode_dependency_control(Decoder& decoder) {
  decoder.require_architecture(90);
  if (decoder.take("launch_dependents"))
    return action([](Warp& warp, Lanes) { warp.block.part<HasTriggered>(); });
  Decoder::require(decoder.take("wait"));
  return action([](Warp& warp, Lanes lanes) {
    Task& task = warp.block.grid.task;
    if (task.may_start_early) learn(warp, lanes, {task.awaited, task.awaited});
    if (!warp.block.part_if_made<HasTriggered>()) task.when_triggered = task.awaited;
  });
}

// Registers are not modelled, so only its rules are checked.
Action decode_register_limit(Decoder& decoder) {
  decoder.require_architecture(90);
  Decoder::require(decoder.take_one_of({"inc", "dec"}) >= 0 && decoder.take("sync") &&
                   decoder.take("aligned"));
  decoder.take_type();
  const std::int64_t count = decoder.integer(0);
  Decoder::require(count >= 24 && count <= 256 && count % 8 == 0);
  return action([](Warp& warp, Lanes lanes) { warp.gather(lanes, "setmaxnreg"); });
}

}  // namespace

Action decode_control(Decoder& decoder) {
  const std::string_view name = decoder.name();
  if (name == "bra") return decode_branch(decoder);
  if (name == "brx") return decode_switch(decoder);
  if (name == "call") return decode_call(decoder);
  if (name == "griddepcontrol") return decode_dependency_control(decoder);
  if (name == "setmaxnreg") return decode_register_limit(decoder);
  if (name == "ret") {
    decoder.take("uni");
    return action([](Warp& warp, Lanes lanes) { leave(warp, lanes); });
  }
  if (name == "exit") return action([](Warp& warp, Lanes lanes) { warp.exit(lanes); });
  if (name == "trap" || name == "brkpt") {
    return action([](Warp& warp, Lanes lanes) {
      warp.machine().findings.remark(warp.location(), warp.describe(first_lane(lanes)) + " traps.");
      throw LaunchFailure{cudaErrorLaunchFailure};
    });
  }
  if (name == "nanosleep") {
    decoder.take_type();
    return action([](Warp&, Lanes) {});
  }
  return nullptr;
}

}  // namespace cudasim
