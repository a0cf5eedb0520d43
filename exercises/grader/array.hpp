// An array that solve() is given, between guard zones that show a write outside it.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "diagnosis.hpp"
#include "grader.hpp"
#include "provenance.hpp"

namespace grader {

using Bytes = std::vector<std::uint8_t>;

// Ends a case.
struct Failure {
  std::string problem, likely_cause;
};

// Throws a Failure, or ladder::CannotRun where the machine is to blame.
void check_own_call(cudaError_t error);

class Array {
 public:
  Array(const ArraySpec& spec, std::uint8_t poison);
  ~Array();
  Array(const Array&) = delete;
  Array& operator=(const Array&) = delete;

  void* data() const { return allocation_ + front_guard_; }
  const std::string& name() const { return spec_.name; }
  bool is_read_only() const { return spec_.is_read_only; }
  bool is_input() const { return spec_.contents != nullptr; }
  bool is_on_host() const { return spec_.place.memory != Memory::device; }
  const std::optional<Expected>& expected() const { return expected_; }
  Contents contents_before() const { return contents_of(before_); }

  // Fetches what solve() left, for the functions below.
  void download();

  Contents contents_after() const { return contents_of(after_); }
  Observed observed() const;
  std::optional<size_t> first_change() const;
  // The nearest index outside the array that was written: negative, or past the end.
  std::optional<std::ptrdiff_t> stray_write() const;

 private:
  Contents contents_of(const Bytes& bytes) const;
  bool has_changed(size_t index) const;
  size_t offset_of(size_t index) const { return front_guard_ + index * spec_.element_size; }

  ArraySpec spec_;
  std::optional<Expected> expected_;
  size_t front_guard_;
  Bytes before_, after_;
  std::uint8_t* allocation_ = nullptr;
};

}  // namespace grader
