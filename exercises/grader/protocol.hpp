// How a grader talks to the runner that starts it: in records, over a socket of their own.
//
// The answer shares the grader's process, and so the socket. But the runner first sends a random
// key, which the grader takes before any code of the answer's runs, and every record opens with it.
#pragma once

#include <cstdint>
#include <cstring>
#include <optional>
#include <string>
#include <string_view>

namespace grader::protocol {

// The grader's end of a socketpair(AF_UNIX, SOCK_SEQPACKET). A packet is one request or one record.
constexpr int channel = 3;
constexpr size_t longest_packet = 8192;

// The runner sends these bytes before it starts the grader.
struct Request {
  std::uint64_t key = 0;
  bool goes_on = false;          // after a case that fails, for partial credit
  std::uint32_t first_case = 0;  // to go on in a new process, after a case that ended the last one
  bool is_for_trace = false;     // runs `first_case` once, and nothing else
};

enum class Kind : std::uint32_t {
  plan,  // `value` cases will be run. It is the first record.

  case_started,   // number `value`, from 0, by the name `text`
  check_started,  // a further run that counts as no case; `text` names it, or is empty

  // These belong to the latest case or check. `text` is for the learner, unless it is empty.
  problem,       // the results are wrong; in a check, those of no case count
  finding,       // a fault, however right the results: a race, a leak, ...
  limit,         // the cost `name` came to `value` (infinite if wrong), and `bound` is allowed
  likely_cause,  // of the failure so far
  time,          // `value` milliseconds
  case_right,    // its results, whatever its findings and costs
  case_wrong,

  cannot_run,  // `text` says why. It is the last record.
  end,         // the last record; `value` is 1 if all that ran in this process passed, or else 0
};

// After these the grader waits for a packet. So the runner can first read all that has been
// printed, and knows which case printed what.
constexpr bool is_answered(Kind kind) {
  return kind == Kind::case_started || kind == Kind::check_started || kind == Kind::end;
}

struct Record {
  Kind kind;
  std::string text = {};
  double value = 0, bound = 0;
  std::string name = {};
};

struct Head {
  std::uint64_t key;
  Kind kind;
  std::uint32_t name_size;
  double value, bound;
};

// A head, the name, and as much of the text as fits.
inline std::string encode(const Record& record, std::uint64_t key) {
  const Head head{key, record.kind, static_cast<std::uint32_t>(record.name.size()), record.value,
                  record.bound};
  const std::string packet(reinterpret_cast<const char*>(&head), sizeof head);
  return (packet + record.name + record.text).substr(0, longest_packet);
}

// Nothing, if the packet is not the grader's.
inline std::optional<Record> decode(std::string_view packet, std::uint64_t key) {
  Head head{};
  if (packet.size() < sizeof head) return std::nullopt;
  std::memcpy(&head, packet.data(), sizeof head);
  packet.remove_prefix(sizeof head);
  if (head.key != key || head.name_size > packet.size()) return std::nullopt;
  return Record{head.kind, std::string(packet.substr(head.name_size)), head.value, head.bound,
                std::string(packet.substr(0, head.name_size))};
}

}  // namespace grader::protocol
