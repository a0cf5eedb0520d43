#include "isa/mbarrier.h"

#include "isa/memory.h"
#include "machine/machine.h"

namespace cudasim {
namespace {

struct Mbarriers : std::map<std::uint32_t, Mbarrier> {};

// So that the checkers know of it, as of any other shared variable.
Request mbarrier_request(AccessKind kind) {
  Request request{Space::shared, 8, kind};
  request.is_counted = false;
  request.may_read_unwritten = true;
  return request;
}

Addresses only_address(int lane, std::uint32_t address) {
  Addresses addresses{};
  addresses[lane] = address;
  return addresses;
}

// Takes the lanes that name each different mbarrier in turn.
template <class Visit>
void for_each_mbarrier(Warp& warp, Lanes lanes, const AddressOperand& operand, AccessKind kind,
                       Visit visit) {
  const Addresses addresses = operand.in(warp, Space::shared);
  while (lanes) {
    const int lane = first_lane(lanes);
    const Lanes alike =
        lanes & lanes_where([&](int other) { return addresses[other] == addresses[lane]; });
    lanes &= ~alike;
    Row unused[2];
    if (kind == AccessKind::atomic) {
      update(warp, only_lane(lane), mbarrier_request(kind), addresses, [](int, char*) {});
    } else {
      load(warp, only_lane(lane), mbarrier_request(kind), addresses, unused);
    }
    if (Mbarrier* barrier = mbarrier_at(warp, lane, std::uint32_t(addresses[lane])))
      visit(*barrier, alike);
  }
}

Action decode_initialisation(Decoder& decoder, bool initialises) {
  const AddressOperand operand = decoder.address(0);
  const Register count = initialises ? decoder.source(1, types::b32) : decoder.constant(0);
  return action([=](Warp& warp, Lanes lanes) {
    warp.block.order.uses_mbarriers = true;
    for (const int lane : each(lanes)) {
      const auto address = std::uint32_t(operand.in(warp, Space::shared, lane));
      const Row zeros[2] = {};
      store(warp, only_lane(lane), mbarrier_request(AccessKind::write), only_address(lane, address),
            zeros);
      Mbarrier& barrier = warp.block.part<Mbarriers>()
                              .try_emplace(address, Mbarrier{warp.block, address})
                              .first->second;
      // Phases go on counting, so that nothing known of the old barrier says anything of the new.
      barrier.phase += barrier.phase % 2;
      barrier.expected = barrier.pending = warp.get<int>(count, lane);
      barrier.bytes_announced = barrier.bytes_landed = 0;
      barrier.arriving = barrier.completed = {};
    }
  });
}

Action decode_arrival(Decoder& decoder, bool drops) {
  const bool announces = decoder.take("expect_tx");
  decoder.take("noComplete");
  const Register state = decoder.target(0, types::b64);
  const AddressOperand operand = decoder.address(1);
  const bool has_number = decoder.operand_count() > 2;
  const Register number = has_number ? decoder.source(2, types::b32) : decoder.constant(1);
  if (announces) decoder.require_architecture(90);
  return action([=](Warp& warp, Lanes lanes) {
    for_each_mbarrier(
        warp, lanes, operand, AccessKind::atomic, [&](Mbarrier& barrier, Lanes alike) {
          const View history = history_of(warp, alike);
          for (const int lane : each(alike)) {
            const int given = warp.get<int>(number, lane), count = announces ? 1 : given;
            if (count > barrier.pending) {
              warp.report(Fault::race, lane, [&] {
                return "arrives at an mbarrier that already has all " +
                       std::to_string(barrier.expected) +
                       " arrivals of its phase. Its count must be the number of arrivals in each "
                       "phase, and no "
                       "thread may arrive again before that phase has ended.";
              });
              continue;
            }
            warp.set(state, lane,
                     std::uint64_t{barrier.phase} << 32 | std::uint32_t(barrier.pending));
            if (announces) barrier.bytes_announced += given;
            if (drops) barrier.expected -= count;
            barrier.arrive(count, history);
          }
        });
  });
}

Action decode_byte_count(Decoder& decoder, bool announces) {
  decoder.require_architecture(90);
  const AddressOperand operand = decoder.address(0);
  const Register bytes = decoder.source(1, types::b32);
  return action([=](Warp& warp, Lanes lanes) {
    for_each_mbarrier(warp, lanes, operand, AccessKind::atomic,
                      [&](Mbarrier& barrier, Lanes alike) {
                        for (const int lane : each(alike)) {
                          if (announces) barrier.bytes_announced += warp.get<int>(bytes, lane);
                          barrier.land(announces ? 0 : warp.get<int>(bytes, lane));
                        }
                      });
  });
}

std::string explain_stalled_phase(const Mbarrier& barrier) {
  const std::string start = "waits here for a phase of an mbarrier that never ends: it ";
  if (barrier.pending == 0) {
    return start + "expects " + std::to_string(barrier.bytes_announced) +
           " bytes, and its copies bring " + std::to_string(barrier.bytes_landed) +
           ". The bytes given to expect_tx must be those of all the copies that complete on it, "
           "whole "
           "boxes even at a matrix's edge.";
  }
  return start + "has " + std::to_string(barrier.expected - barrier.pending) + " of its " +
         std::to_string(barrier.expected) + " arrivals, after " + std::to_string(barrier.phase) +
         " finished phases. Check the count that it was initialised with, that every thread which "
         "should "
         "arrive does, and the parity: it is 0 for the first phase, and flips each time round.";
}

Action decode_test(Decoder& decoder) {
  const bool by_parity = decoder.take("parity");
  const Register result = decoder.target(0, types::pred);
  const AddressOperand operand = decoder.address(1);
  const Register which = decoder.source(2, by_parity ? types::b32 : types::b64);
  return action([=](Warp& warp, Lanes lanes) {
    Lanes ended = lanes;
    warp.explain_wait = nullptr;
    for_each_mbarrier(warp, lanes, operand, AccessKind::atomic_read,
                      [&](const Mbarrier& barrier, Lanes alike) {
                        // The hardware knows a phase only by its parity, also from the state that
                        // an arrival returned.
                        const Row& phases = warp.rows(which)[!by_parity];
                        const Lanes waiting = alike & lanes_where([&](int lane) {
                                                return (phases[lane] ^ barrier.phase) % 2 == 0;
                                              });
                        if (alike & ~waiting) learn(warp, alike & ~waiting, barrier.completed);
                        if (waiting)
                          warp.explain_wait = [&barrier] { return explain_stalled_phase(barrier); };
                        warp.note_poll(barrier.phase, false);
                        ended &= ~waiting;
                      });
    warp.write<std::uint32_t>(result, lanes,
                              [=](int lane) { return (ended & lane_bits[lane]) != 0; });
  });
}

}  // namespace

void Mbarrier::cover(Request& request) const {
  request.agent = agent();
  request.barrier_block = block.serial;
  request.phase = phase;
}

void Mbarrier::land(std::int64_t bytes) {
  bytes_landed += bytes;
  end_phase_if_complete();
}

void Mbarrier::arrive(int count, const View& view) {
  arriving.join(view);
  pending -= count;
  end_phase_if_complete();
}

void Mbarrier::end_phase_if_complete() {
  block.grid.round.flag_changed = true;
  if (pending > 0 || bytes_landed != bytes_announced) return;
  block.grid.machine.tell(&Listener::on_phase_end, block, address, phase);
  completed.join(std::exchange(arriving, {}));
  completed.seen.advance(block_actor(block.serial, agent()), ++phase);
  pending = expected;
  bytes_landed = bytes_announced = 0;
}

Mbarrier* mbarrier_at(Warp& warp, int lane, std::uint32_t address) {
  if (Block* owner = owner_of_shared(warp.block, address)) {
    Mbarriers& barriers = owner->part<Mbarriers>();
    const auto found = barriers.find(address % (1u << rank_shift));
    if (found != barriers.end() && found->second.expected > 0) return &found->second;
  }
  warp.report(Fault::uninitialized, lane, [] {
    return "uses an mbarrier that has not been initialised. Have one thread run mbarrier.init, and "
           "then "
           "sync the block, or the cluster if other blocks use it.";
  });
  return nullptr;
}

void arrive_after_copies(Warp& warp, Lanes lanes, const AddressOperand& operand, bool is_counted) {
  for_each_mbarrier(warp, lanes, operand, AccessKind::atomic, [&](Mbarrier& barrier, Lanes alike) {
    const Time now = tick(warp);
    for (const int lane : each(alike)) {
      // The arrival follows the copies, and so also all that the thread did before it started them.
      View copies = history_of(warp, only_lane(lane));
      copies.seen.advance(thread_actor(warp.block.serial, warp.thread_number(lane), agents::copy),
                          now);
      barrier.arrive(is_counted, copies);
    }
  });
}

Action decode_mbarrier(Decoder& decoder) {
  if (decoder.name() != "mbarrier") return nullptr;
  decoder.require_architecture(80);
  take_semantics(decoder);
  decoder.take_scope();
  decoder.take_space();
  decoder.take_type();
  if (decoder.take("init")) return decode_initialisation(decoder, true);
  if (decoder.take("inval")) return decode_initialisation(decoder, false);
  if (decoder.take("arrive")) return decode_arrival(decoder, false);
  if (decoder.take("arrive_drop")) return decode_arrival(decoder, true);
  if (decoder.take("expect_tx")) return decode_byte_count(decoder, true);
  if (decoder.take("complete_tx")) return decode_byte_count(decoder, false);
  if (decoder.take("test_wait")) return decode_test(decoder);
  if (decoder.take("try_wait")) {
    decoder.require_architecture(90);
    return decode_test(decoder);
  }
  Decoder::require(decoder.take("pending_count"));
  const Register count = decoder.target(0, types::b32), state = decoder.source(1, types::b64);
  return action(
      [=](Warp& warp, Lanes lanes) { copy_lanes(*warp.rows(count), *warp.rows(state), lanes); });
}

}  // namespace cudasim
