// Why a build stops, and the exit status that says so.
#pragma once

#include <stdexcept>
#include <string>

namespace cudasim::driver {

enum class Status { compile_error = 1, bad_input = 2, unsupported = 77 };

class Error : public std::runtime_error {
 public:
  Error(Status status, const std::string& message) : std::runtime_error(message), status_(status) {}
  Status status() const { return status_; }

 private:
  Status status_;
};

// `place` is "FILE:LINE".
inline Error needs_gpu(const std::string& place, const std::string& feature) {
  return Error(Status::unsupported, place + ": the simulator does not support " + feature +
                                        "; build this file with nvcc and run it on a GPU");
}

}  // namespace cudasim::driver
