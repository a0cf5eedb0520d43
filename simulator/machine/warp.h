// 32 threads that execute an instruction together wherever they are at the same place.
#pragma once

#include <cstring>
#include <functional>
#include <type_traits>

#include "cudasim/error_codes.h"
#include "machine/code.h"
#include "machine/findings.h"
#include "machine/ordering.h"
#include "machine/parts.h"

namespace cudasim {

class Machine;
struct Listener;

// Thrown to end a launch, as a fault does on a GPU.
struct LaunchFailure {
  cudaError_t error;
};

// One lane's value, from the one or two rows that hold it.
template <class T>
T value_in(const Row* rows, int lane) {
  using Bits = std::conditional_t<sizeof(T) == 8, std::uint64_t, std::uint32_t>;
  Bits bits = rows[0][lane];
  if constexpr (sizeof(T) == 8) bits |= Bits{rows[1][lane]} << 32;
  if constexpr (std::is_floating_point_v<T>) {
    T value;
    std::memcpy(&value, &bits, sizeof value);
    return value;
  } else {
    return static_cast<T>(bits);
  }
}

// A narrow integer fills its row, by its sign if it has one.
template <class T>
void set_value_in(Row* rows, int lane, T value) {
  std::conditional_t<sizeof(T) == 8, std::uint64_t, std::uint32_t> bits;
  if constexpr (std::is_floating_point_v<T>) {
    std::memcpy(&bits, &value, sizeof bits);
  } else {
    bits = value;  // NOLINT(bugprone-signed-char-misuse)
  }
  rows[0][lane] = std::uint32_t(bits);
  if constexpr (sizeof(T) == 8) rows[1][lane] = std::uint32_t(bits >> 32);
}

class Warp : public Parts {
 public:
  // What it did in its last turn, from which its grid tells waiting from working.
  struct Turn {
    bool yielded = false;
    bool is_waiting = false;     // in a loop that reads the same values again, or changes nothing
    bool is_repeat = false;      // it touched the same memory as in the turn before
    bool polled_global = false;  // so it may be waiting for the host, or for another kernel
  };

  Warp(Block& block, int index);

  Block& block;
  const int index;
  Lanes live = 0;  // those that exist and have not exited
  std::array<Row, 3> thread_index;
  WarpOrder order;
  Turn turn;

  Machine& machine() const;
  int thread_number(int lane) const { return index * warp_size + lane; }

  // ---- Registers and local memory

  Row* rows(Register operand) const { return banks_[operand.bank] + operand.row; }

  template <class T>
  T get(Register operand, int lane) const {
    return value_in<T>(rows(operand), lane);
  }
  template <class T>
  void set(Register target, int lane, T value) {
    set_value_in(rows(target), lane, value);
  }

  // Sets `value_of(lane)` in these lanes. It is asked about all 32, so that it can be vectorised.
  template <class T, class ValueOf>
  void write(Register target, Lanes lanes, ValueOf value_of) {
    Row result[sizeof(T) == 8 ? 2 : 1];
    for (int lane = 0; lane < warp_size; ++lane) set_value_in<T>(result, lane, value_of(lane));
    write_rows(target, lanes, result, sizeof(T) == 8, std::is_signed_v<T>);
  }
  void write_rows(Register target, Lanes lanes, const Row* from, bool is_wide, bool is_signed);

  Lanes lanes_with(Register predicate) const {
    const Row& values = *rows(predicate);
    return lanes_where([&](int lane) { return values[lane] & 1; }) ^ -Lanes(predicate.negated);
  }

  // As on a GPU, word w of every lane's local memory is in row w.
  Row* local_rows() { return locals_.data(); }
  std::size_t local_size() const { return 4 * std::size_t{path_.frame->end_of_locals()}; }
  Row* register_rows() { return registers_.data(); }

  // ---- The instruction being executed

  Frame& frame() const { return *path_.frame; }
  const Instruction* instruction() const { return path_.next - 1; }
  Site site() const { return frame().first_site + Site(frame().index_of(instruction())); }
  Lanes converged() const { return path_.lanes; }

  void jump(Lanes lanes, std::size_t target) {
    if (lanes == path_.lanes) {
      path_.next = &frame().routine.code[target];
    } else {
      divert(lanes, frame(), &frame().routine.code[target]);
    }
  }
  void loop_back(Lanes lanes, std::size_t target);

  // Makes room for the callee's frame, and then enters it.
  void reserve(const Frame& callee, Lanes lanes);
  void call(Lanes lanes, Frame& callee) { divert(lanes, callee, callee.routine.code.data()); }
  void return_from_call(Lanes lanes);
  void exit(Lanes lanes);

  // These lanes will execute this instruction again, once others have had their turn or have joined
  // them. An instruction that changes what others wait for must call Block::note_progress.
  void wait(Lanes lanes);
  Lanes waiting() const { return waiting_; }

  // For an instruction that needs all 32 lanes at once. False means that it has to wait for them.
  bool gather(Lanes lanes, const char* instruction);

  // A loop that polls, and finds what it found before, gives up its turn.
  void note_access(Address address) { loop_digest_ = loop_digest_ * 31 + address; }
  void note_poll(std::uint64_t found, bool is_global);
  std::uint64_t read_clock();

  // Ends its turn after this instruction, though it waits for nothing.
  void give_way() { yield(live, false); }

  // Says what an mbarrier that it polls still lacks. Empty when it is not waiting for one.
  std::function<std::string()> explain_wait;

  // If set, is called before each instruction.
  void (*inspector)(Warp& warp, Lanes lanes) = nullptr;
  void inspect_with(decltype(inspector) function) {
    inspector = function;
    stop_ = nullptr;
  }

  // ---- Faults

  // "in kernel `add`, thread (1,0,0) of block (0,0,0)"
  std::string describe(int lane) const;
  Location location() const;
  Party party(int lane, Site at) const;

  // `explain` goes on from the description of the thread. It is called once for each site.
  void report(Fault fault, int lane, const std::function<std::string()>& explain) const;
  [[noreturn]] void fail(Fault fault, int lane, const std::string& text, cudaError_t error) const;
  [[noreturn]] void unsupported(const std::string& what) const;

  // ---- For the scheduler

  void start(Frame& entry);
  void begin_turn();
  void run();
  Site waiting_site() const { return yield_site_; }
  Lanes yielded_lanes() const { return yield_lanes_; }
  std::uint64_t fingerprint() const;

 private:
  struct Path {
    Frame* frame = nullptr;
    const Instruction* next = nullptr;
    Lanes lanes = 0;
  };

  static bool is_behind(const Path& a, const Path& b);
  void divert(Lanes lanes, Frame& frame, const Instruction* next);
  void set_aside(const Path& path);
  bool choose_path();
  void step(Listener* listener);
  void yield(Lanes lanes, bool is_waiting);

  Path path_;
  std::vector<Path> other_paths_;
  const Instruction* stop_ = nullptr;  // where the path must be chosen again; null for at once
  Lanes waiting_ = 0, yielded_ = 0;

  Row* banks_[3] = {};
  std::vector<Row> registers_, locals_;

  int loops_left_ = 0;
  unsigned long_turns_ = 0;
  bool has_polled_ = false;
  std::uint64_t loop_digest_ = 0, turn_digest_ = 0, previous_turn_digest_ = 0,
                last_fingerprint_ = 0;
  std::array<std::uint64_t, 4> recent_polls_{};
  Site yield_site_ = 0, poll_site_ = 0;
  Lanes yield_lanes_ = 0;
};

[[gnu::always_inline]] inline void Warp::write_rows(Register target, Lanes lanes, const Row* from,
                                                    bool is_wide, bool is_signed) {
  Row* to = rows(target);
  copy_lanes(to[0], from[0], lanes);
  if (target.bits <= 32) return;
  if (is_wide) return copy_lanes(to[1], from[1], lanes);
  Row high;
  for (int lane = 0; lane < warp_size; ++lane) high[lane] = -(from[0][lane] >> 31 & is_signed);
  copy_lanes(to[1], high, lanes);
}

}  // namespace cudasim
