// Calls that fail because of a bad pointer or size. A GPU only returns an error code, so they are
// findings only if the program drops that code and never calls cudaGetLastError either.
#pragma once

#include <string>

#include "cudasim/error_codes.h"
#include "machine/findings.h"

namespace cudasim {

// Remembers why the current call fails. Returns cudaErrorInvalidValue.
cudaError_t misuse(Fault fault, std::string reason);

// For a pointer that is not the start of a live allocation of the kind that the call frees.
cudaError_t misused_free(const void* pointer);

// Freeing after cudaDeviceReset fails harmlessly, and destructors often do it.
void excuse_later_frees();

void note_failed_call(cudaError_t error);
void forget_unchecked_failures();
void report_unchecked_failures();

}  // namespace cudasim
