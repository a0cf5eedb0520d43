#include "machine/warp.h"

#include <algorithm>

#include "cudasim.h"
#include "machine/machine.h"

namespace cudasim {
namespace {

constexpr int loops_per_turn = 4096;
constexpr std::size_t largest_stack = 512 << 10;  // of a thread, as on a GPU
constexpr std::size_t least_stack_per_call = 64;

std::uint64_t mix(std::uint64_t hash, std::uint64_t value) {
  return (hash ^ value ^ hash >> 29) * 0x9e3779b97f4a7c15;
}

std::uint64_t mix_rows(std::uint64_t hash, const Row* rows, std::size_t count) {
  Row sums{};
  for (std::size_t row = 0; row < count; ++row) {
    for (int lane = 0; lane < warp_size; ++lane)
      sums[lane] = sums[lane] * 0x01000193 + rows[row][lane];
  }
  for (const std::uint32_t sum : sums) hash = mix(hash, sum);
  return hash;
}

}  // namespace

Warp::Warp(Block& owner, int number) : block(owner), index(number) {
  const Launch& launch = block.grid.launch;
  for (int lane = 0; lane < warp_size; ++lane) {
    const uint3 position = position_in(launch.block, thread_number(lane));
    thread_index[0][lane] = position.x;
    thread_index[1][lane] = position.y;
    thread_index[2][lane] = position.z;
  }
}

Machine& Warp::machine() const { return block.grid.machine; }

void Warp::start(Frame& entry) {
  const int threads = block.grid.threads_per_block;
  live = all_lanes >> std::max(thread_number(warp_size) - threads, 0);
  order = {};
  turn = {};
  forget_parts();
  explain_wait = nullptr;
  inspector = nullptr;
  has_polled_ = false;
  long_turns_ = 0;
  recent_polls_ = {};
  path_ = {&entry, entry.routine.code.data() + 1, live};

  // Kernels do not write their parameters, so those of the last block are still there.
  if (registers_.empty()) {
    reserve(entry, live);
    const std::vector<std::uint32_t>& words = block.grid.launch.parameters;
    for (std::size_t word = 0; word < words.size(); ++word) locals_[word].fill(words[word]);
  }
  --path_.next;
}

void Warp::reserve(const Frame& callee, Lanes lanes) {
  if (4 * std::size_t{callee.end_of_locals()} + least_stack_per_call * callee.depth >
      largest_stack) {
    fail(Fault::out_of_bounds, first_lane(lanes),
         "overflows its stack. End the recursion sooner, or move large local arrays to memory from "
         "cudaMalloc.",
         cudaErrorIllegalAddress);
  }
  if (registers_.size() < callee.end_of_registers()) registers_.resize(callee.end_of_registers());
  if (locals_.size() < callee.end_of_locals()) locals_.resize(callee.end_of_locals());
}

// ---- Paths

bool Warp::is_behind(const Path& a, const Path& b) {
  Path x = a, y = b;
  const auto leave_call = [](Path& path) { path = {path.frame->caller, path.frame->call}; };
  while (x.frame != y.frame) leave_call(x.frame->depth >= y.frame->depth ? x : y);
  return x.next != y.next ? x.next < y.next : a.frame->depth < b.frame->depth;
}

void Warp::set_aside(const Path& path) {
  for (Path& other : other_paths_) {
    if (other.frame != path.frame || other.next != path.next) continue;
    // Those that waited here try again, unless the newcomers have just been told to wait too.
    const Lanes paused = waiting_ | yielded_;
    other.lanes |= path.lanes;
    if (other.lanes & ~paused) {
      waiting_ &= ~other.lanes;
      yielded_ &= ~other.lanes;
    }
    return;
  }
  other_paths_.push_back(path);
}

void Warp::divert(Lanes lanes, Frame& frame, const Instruction* next) {
  stop_ = nullptr;
  if (lanes == path_.lanes) {
    path_ = {&frame, next, lanes};
  } else {
    path_.lanes &= ~lanes;
    set_aside({&frame, next, lanes});
  }
}

// The path that is furthest behind goes on, until it reaches or passes another.
bool Warp::choose_path() {
  const bool is_alone = other_paths_.empty() && path_.lanes && !(waiting_ | yielded_);
  if (!is_alone) {
    if (path_.lanes) set_aside(path_);
    path_.lanes = 0;
    Path* chosen = nullptr;
    for (Path& path : other_paths_) {
      if (!(path.lanes & (waiting_ | yielded_)) && (!chosen || is_behind(path, *chosen)))
        chosen = &path;
    }
    if (!chosen) return false;
    path_ = std::exchange(*chosen, other_paths_.back());
    other_paths_.pop_back();
  }

  const Routine& routine = frame().routine;
  stop_ = routine.code.data() + routine.code.size();
  for (const Path& other : other_paths_) {
    if (other.frame == path_.frame && other.next > path_.next) stop_ = std::min(stop_, other.next);
    for (const Frame* inner = other.frame; inner->depth > frame().depth; inner = inner->caller) {
      if (inner->caller == path_.frame && inner->call > path_.next)
        stop_ = std::min(stop_, inner->call);
    }
  }
  banks_[Register::registers] = registers_.data() + frame().first_register;
  banks_[Register::constants] = const_cast<Row*>(routine.constants.data());
  banks_[Register::frame] = locals_.data() + frame().first_local;
  return true;
}

[[gnu::always_inline]] inline void Warp::step(Listener* listener) {
  const Instruction& current = *path_.next++;
  const Lanes lanes = current.is_guarded ? path_.lanes & lanes_with(current.guard) : path_.lanes;
  if (!lanes) return;
  const Site here = listener ? site() : 0;
  current.action->run(*this, lanes);
  if (listener && (lanes & ~waiting_)) listener->on_instruction(*this, here, lanes & ~waiting_);
}

void Warp::run() {
  Listener* const listener = machine().attached_last();
  waiting_ = 0;
  while (choose_path()) {
    if (inspector) {
      ++path_.next;
      inspector(*this, path_.lanes);
      --path_.next;
      step(listener);
    } else if (listener) {
      while (std::less<>()(path_.next, stop_)) step(listener);
    } else {
      while (std::less<>()(path_.next, stop_)) step(nullptr);
    }
  }
}

void Warp::return_from_call(Lanes lanes) {
  frame().caller ? divert(lanes, *frame().caller, frame().call + 1) : exit(lanes);
}

void Warp::exit(Lanes lanes) {
  path_.lanes &= ~lanes;
  live &= ~lanes;
  stop_ = nullptr;
  block.note_exit(*this);
}

void Warp::wait(Lanes lanes) {
  if (!lanes) return;
  waiting_ |= lanes;
  divert(lanes, frame(), instruction());
}

bool Warp::gather(Lanes lanes, const char* name) {
  if (lanes == all_lanes) return true;
  if (live == all_lanes && !block.is_stuck) {
    wait(lanes);
    return false;
  }
  fail(Fault::bad_mask, first_lane(lanes),
       std::string("executes ") + name + " without lane " + std::to_string(first_lane(~lanes)) +
           ". All 32 lanes of a warp must execute it together: keep it out of branches that depend "
           "on the thread, and make the block a multiple of 32 threads.",
       cudaErrorLaunchFailure);
}

// ---- Taking turns

void Warp::begin_turn() {
  turn = {};
  yielded_ = 0;
  loops_left_ = loops_per_turn;
}

void Warp::note_poll(std::uint64_t found, bool is_global) {
  loop_digest_ = mix(loop_digest_, found);
  has_polled_ = true;
  poll_site_ = site();
  turn.polled_global |= is_global;
}

// Watching the clock is waiting too, but a loop that also polls memory is waiting for that.
std::uint64_t Warp::read_clock() {
  if (!has_polled_) note_poll(0, false);
  return machine().read_cycles();
}

void Warp::loop_back(Lanes lanes, std::size_t target) {
  const std::uint64_t digest = std::exchange(loop_digest_, 0) + target;
  turn_digest_ += digest;
  if (std::exchange(has_polled_, false)) {
    if (std::find(recent_polls_.begin(), recent_polls_.end(), digest) != recent_polls_.end()) {
      yield(lanes, true);
      yield_site_ = poll_site_;
    } else {
      std::rotate(recent_polls_.begin(), recent_polls_.begin() + 1, recent_polls_.end());
      recent_polls_.back() = digest;
      if (--loops_left_ <= 0) yield(lanes, false);
    }
  } else if (--loops_left_ <= 0) {
    // Fingerprints are slow, so they are taken of two turns in sixteen unless they are the same.
    const bool looks = long_turns_++ % 16 < 2;
    const std::uint64_t now = looks ? fingerprint() : 0;
    const bool is_frozen = looks && std::exchange(last_fingerprint_, now) == now;
    if (is_frozen) long_turns_ = 0;
    yield(lanes, is_frozen);
    yielded_ = live;  // lanes that have left the loop stay, to go on together with these
  }
  jump(lanes, target);
}

void Warp::yield(Lanes lanes, bool is_waiting) {
  const std::uint64_t digest = std::exchange(turn_digest_, 0);
  turn.is_waiting = is_waiting && (turn.is_waiting || !turn.yielded);
  turn.is_repeat = std::exchange(previous_turn_digest_, digest) == digest;
  turn.yielded = true;
  yielded_ |= lanes;
  yield_lanes_ = lanes;
  yield_site_ = site();
  stop_ = nullptr;
}

std::uint64_t Warp::fingerprint() const {
  std::uint64_t hash = mix(live, address_of(path_.next));
  for (const Path& path : other_paths_) hash += mix(path.lanes, address_of(path.next));
  hash = mix_rows(hash, registers_.data(), registers_.size());
  return mix_rows(hash, locals_.data(), locals_.size());
}

// ---- Faults

std::string Warp::describe(int lane) const {
  const Grid& grid = block.grid;
  return "in kernel `" + grid.launch.kernel.name + "`, " +
         grid.record->describe_thread(block.serial, thread_number(lane));
}

Location Warp::location() const { return block.grid.record->location_of(site()); }

Party Warp::party(int lane, Site at) const {
  return block.grid.record->party(block.serial, thread_number(lane), at);
}

void Warp::report(Fault fault, int lane, const std::function<std::string()>& explain) const {
  const FindingKey key{fault, site()};
  Findings& findings = machine().findings;
  if (!findings.count_repeat(key))
    findings.note({key, location(), describe(lane) + " " + explain(), {party(lane, site())}});
}

void Warp::fail(Fault fault, int lane, const std::string& text, cudaError_t error) const {
  report(fault, lane, [&] { return text; });
  throw LaunchFailure{machine().findings.is_expected(fault) ? cudaSuccess : error};
}

void Warp::unsupported(const std::string& what) const {
  throw Unsupported(what, location().resolve().text());
}

}  // namespace cudasim
