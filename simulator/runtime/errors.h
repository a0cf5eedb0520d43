// Errors that a program may never ask about.
#pragma once

#include <string>

#include "cudasim/error_codes.h"
#include "machine/location.h"

namespace cudasim {

// For cudaGetLastError. Returns its argument.
cudaError_t record_error(cudaError_t error);

// Throws Unsupported, for the host's call that is being served.
[[noreturn]] void unsupported(const std::string& feature);

struct RefusedLaunch {
  Location where;
  std::string reason;
};

void print_unnoticed_refusal(const RefusedLaunch& refusal);

// Remembers why a launch was refused, until the program calls cudaGetLastError.
void remember_refused_launch(const Location& where, const std::string& reason);

// Tells of a refused launch or a failed kernel that went unnoticed. Returns true for the latter.
bool print_unnoticed_errors();

void forget_last_error();

}  // namespace cudasim
