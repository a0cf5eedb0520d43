#include "isa/sums_in_flight.h"

#include <algorithm>

#include "machine/machine.h"

namespace cudasim {
namespace {

// A token's payload is the number of its wgmma and then of its row. It differs from lane to lane,
// so that no row of a program's own integers looks like one.
constexpr std::uint32_t token_mark = 0x7fa00000, token_payload = (1 << 21) - 1, token_rows = 128;
constexpr std::uint32_t token_lane_step = 0x9e377;

// Older results are put in place unasked, to bound the memory that they take.
constexpr std::size_t most_wgmmas_in_flight = 512;

std::uint32_t token_word(std::uint32_t number, int lane) {
  return token_mark | ((number + lane * token_lane_step) & token_payload);
}

std::uint16_t digest_of_row(const Row& row) {
  std::uint32_t sum = 0;
  for (std::uint32_t lane = 0; lane < warp_size; ++lane) {
    sum += (row[lane] ^ row[lane] >> 15) * (0x9e3779b1 + lane * 0x632be5aa);
  }
  return sum >> 16;
}

template <class Visit>
void for_each_live_row(Warp& warp, Visit visit) {
  std::for_each_n(warp.register_rows(), warp.frame().end_of_registers(), visit);
  std::for_each_n(warp.local_rows(), warp.frame().end_of_locals(), visit);
}

// The one or two rows of a register, by its number in the function.
const Row* rows_of_register(const Warp& warp, std::uint32_t number) {
  return warp.rows({warp.frame().routine.body.registers[number].word});
}

// Null if the store is not to local memory.
const Row* local_row_stored_to(Warp& warp, int lane, const ptx::Statement& store) {
  const ptx::Operand& base = store.operands.front().items.front();
  const bool is_register = base.kind == ptx::Operand::reg;
  Address address = warp.local_size();
  if (base.kind == ptx::Operand::in_frame) {
    address = 4 * Address{warp.frame().first_local} + base.index + base.offset;
  } else if (is_register && store.has("local")) {
    address = (*rows_of_register(warp, base.index))[lane] + std::uint32_t(base.offset);
  } else if (is_register && warp.frame().routine.body.registers[base.index].bits == 64) {
    address =
        value_in<Address>(rows_of_register(warp, base.index), lane) + base.offset - local_window;
  }
  return address < warp.local_size() ? warp.local_rows() + address / 4 : nullptr;
}

}  // namespace

std::optional<SumsInFlight::Token> SumsInFlight::token_in(const Row& row, Lanes lanes) const {
  const int first = first_lane(lanes);
  if ((row[first] & ~token_payload) != token_mark) return std::nullopt;
  const std::uint32_t number = row[first] - first * token_lane_step;
  const Token token{((number - finished_ * token_rows) & token_payload) / token_rows,
                    number % token_rows};
  const bool is_pending =
      token.position < issued_.size() && token.row < issued_[token.position].results.size();
  if (!is_pending ||
      lanes & lanes_where([&](int lane) { return row[lane] != token_word(number, lane); })) {
    return std::nullopt;
  }
  return token;
}

// ---- wgmma.fence

void SumsInFlight::fence(Warp& warp) {
  has_fenced_ = true;
  fenced_values_.reset();
  for_each_live_row(warp, [&](const Row& row) { fenced_values_[digest_of_row(row)] = true; });
}

void SumsInFlight::check_fence(const Warp& warp, const std::vector<Register>& inputs) const {
  const auto is_new = [&](Register input) {
    const Row& row = *warp.rows(input);
    // A compiler may load a constant wherever it likes.
    const bool may_be_constant = !lanes_where([&](int lane) { return row[lane] != row[0]; });
    return !token_in(row) && !may_be_constant && !fenced_values_[digest_of_row(row)];
  };
  if (has_fenced_ && std::none_of(inputs.begin(), inputs.end(), is_new)) return;
  warp.report(Fault::race, 0, [&] {
    return std::string(
               has_fenced_
                   ? "starts a wgmma on registers that have changed since the last wgmma.fence"
                   : "starts its first wgmma with no wgmma.fence before it") +
           ". The Tensor Cores may see old values: put wgmma.fence.sync.aligned between the last "
           "change to the sums, or to A, and the wgmma.";
  });
}

// ---- Issuing and finishing

std::vector<Row> SumsInFlight::take_over(const Warp& warp, const std::vector<Register>& sums) {
  std::vector<Row> values;
  values.reserve(sums.size());
  for (const Register sum : sums) {
    const std::optional<Token> token = token_in(*warp.rows(sum));
    if (token) issued_[token->position].taken_over[token->row] = true;
    values.push_back(token ? issued_[token->position].results[token->row] : *warp.rows(sum));
  }
  return values;
}

void SumsInFlight::issue(Warp& warp, const std::vector<Register>& sums, std::vector<Row> results) {
  std::uint32_t number = (finished_ + std::uint32_t(issued_.size())) * token_rows;
  for (const Register sum : sums) {
    warp.write<std::uint32_t>(sum, all_lanes, [&](int lane) { return token_word(number, lane); });
    ++number;
  }
  issued_.push_back(
      {std::move(results), committed_groups_, warp.site(), warp.frame().end_of_locals()});
  if (issued_.size() > most_wgmmas_in_flight) finish_oldest(warp, most_wgmmas_in_flight / 2);
  warp.inspect_with(inspect);
}

void SumsInFlight::finish_groups(Warp& warp, Time count) {
  const auto is_finished = [&](const Issued& wgmma) { return wgmma.group < count; };
  finish_oldest(warp, std::count_if(issued_.begin(), issued_.end(), is_finished));
  if (issued_.empty()) warp.inspect_with(nullptr);
}

void SumsInFlight::finish_oldest(Warp& warp, std::size_t count) {
  if (count == 0) return;
  for_each_live_row(warp, [&](Row& row) {
    const std::optional<Token> token = token_in(row);
    if (!token || token->position >= count) return;
    row = issued_[token->position].results[token->row];
    fenced_values_[digest_of_row(row)] = true;
  });
  issued_.erase(issued_.begin(), issued_.begin() + std::ptrdiff_t(count));
  finished_ += count;
}

// ---- Watching every instruction meanwhile

void SumsInFlight::inspect(Warp& warp, Lanes lanes) {
  const Instruction& instruction = *warp.instruction();
  if (instruction.is_guarded) lanes &= warp.lanes_with(instruction.guard);
  if (!lanes) return;
  SumsInFlight& sums = warp.part<SumsInFlight>();
  const ptx::Body& body = warp.frame().routine.body;
  const ptx::Statement& statement = body.statements[warp.frame().index_of(&instruction)];

  std::optional<Token> read;
  statement.for_each_read([&](std::uint32_t number) {
    if (!read) read = sums.token_in(*rows_of_register(warp, number), lanes);
  });
  const Row* variable =
      statement.name() == "st" ? local_row_stored_to(warp, first_lane(lanes), statement) : nullptr;
  if (variable) {
    if (!read && !statement.has("param")) sums.inspect_overwrite(warp, lanes, *variable);
  } else if (read && statement.name() != "mov") {
    sums.report_touch(warp, lanes, *read, "uses");
  } else if (statement.name() == "call") {
    sums.inspect_call(warp, lanes, statement);
  } else if (statement.name() == "ret") {
    for (Issued& wgmma : sums.issued_) {
      wgmma.lasting_locals = std::min(wgmma.lasting_locals, warp.frame().first_local);
    }
  }
}

// A function that the machine serves, such as fmaxf, has no instructions to be watched.
void SumsInFlight::inspect_call(Warp& warp, Lanes lanes, const ptx::Statement& call) const {
  const auto is_name = [](const ptx::Operand& operand) {
    return operand.kind == ptx::Operand::symbol;
  };
  const auto callee = std::find_if(call.operands.begin(), call.operands.end(), is_name);
  if (callee == call.operands.end()) return;
  for (const ptx::Operand& argument : call.operands.back().items) {
    if (argument.kind != ptx::Operand::in_frame) continue;
    const std::optional<Token> token =
        token_in(*warp.rows({argument.index / 4, Register::frame}), lanes);
    if (token &&
        !warp.machine().program.find_function(warp.frame().routine.function.image, callee->name)) {
      report_touch(warp, lanes, *token, "uses");
    }
  }
}

// Spare copies of a token are overwritten all the time. Only the last one is the program's sum.
void SumsInFlight::inspect_overwrite(Warp& warp, Lanes lanes, const Row& variable) const {
  const std::optional<Token> token = token_in(variable);
  if (!token || issued_[token->position].taken_over[token->row]) return;
  const Row *locals = warp.local_rows(), *end = locals + issued_[token->position].lasting_locals;
  if (&variable < end && std::count(locals, end, variable) == 1) {
    report_touch(warp, lanes, *token, "overwrites");
  }
}

void SumsInFlight::report_touch(const Warp& warp, Lanes lanes, Token token,
                                const char* verb) const {
  warp.report(Fault::race, first_lane(lanes), [&] {
    const Issued& wgmma = issued_[token.position];
    const std::string advice = wgmma.group == committed_groups_
                                   ? "No wait covers that wgmma until it is in a group: add "
                                     "wgmma.commit_group after it, and "
                                     "then wgmma.wait_group."
                                   : "Put wgmma.wait_group " +
                                         std::to_string(committed_groups_ - wgmma.group - 1) +
                                         " before this line.";
    return std::string(verb) + " a sum that the wgmma at " +
           warp.block.grid.record->location_of(wgmma.site).resolve().text() +
           " may still be computing. " + advice;
  });
}

}  // namespace cudasim
