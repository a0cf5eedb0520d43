#include "channel.hpp"

#include <sys/socket.h>

#include <cerrno>
#include <cstdio>

namespace grader {
namespace {

protocol::Request request_taken;
bool has_request = false;

void take_request(int /*argc*/, char** /*argv*/, char** /*environment*/) {
  has_request = recv(protocol::channel, &request_taken, sizeof request_taken, MSG_DONTWAIT) ==
                sizeof request_taken;
}

// The loader calls this before any constructor, so the answer finds the key gone.
[[gnu::used, gnu::section(".preinit_array")]] auto* const take_request_first = take_request;

template <class Call>
void despite_signals(Call call) {
  while (call() < 0 && errno == EINTR) continue;
}

}  // namespace

std::optional<protocol::Request> runners_request() {
  return has_request ? std::optional(request_taken) : std::nullopt;
}

void tell(const protocol::Record& record) {
  using protocol::channel;
  std::fflush(nullptr);
  const std::string packet = protocol::encode(record, request_taken.key);
  despite_signals([&] { return send(channel, packet.data(), packet.size(), MSG_NOSIGNAL); });
  if (!protocol::is_answered(record.kind)) return;
  char go_on = 0;
  despite_signals([&] { return recv(channel, &go_on, 1, 0); });
}

}  // namespace grader
