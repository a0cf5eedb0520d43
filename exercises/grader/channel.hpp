// The grader's end of protocol.hpp.
#pragma once

#include <optional>

#include "protocol.hpp"

namespace grader {

// Nothing, if no runner has started this program.
std::optional<protocol::Request> runners_request();

void tell(const protocol::Record& record);

}  // namespace grader
