// What an exercise's grader.cpp is written with. It lists cases; each makes its arrays, says what
// they must hold afterwards, and calls the learner's solve(). CONTRIBUTING.md has an example.
#pragma once

#include <cuda_runtime.h>

#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "../../simulator/include/cudasim/activity.h"
#include "common/random.hpp"
#include "common/text.hpp"
#include "common/verify.hpp"
#include "tallies.hpp"

namespace grader {

using cudasim::Activity;
using ladder::format, ladder::random_integers, ladder::random_reals;
using ladder::sum_tolerance, ladder::Tolerance;

template <class T>
std::vector<double> as_doubles(const std::vector<T>& values) {
  std::vector<double> doubles(values.size());
  for (size_t i = 0; i < values.size(); ++i) doubles[i] = ladder::to_double(values[i]);
  return doubles;
}

// What an array must hold once solve() has run. By default the values must be equal.
struct Expected {
  struct Mistake {
    std::vector<double> values;
    std::string cause;
  };

  template <class T>
  explicit Expected(const std::vector<T>& right) : values(as_doubles(right)), cols(right.size()) {}

  Expected& within(Tolerance allowed) {
    tolerance = allowed;
    return *this;
  }
  // Makes it a row-major matrix, so that messages give rows and columns and spot a transpose.
  Expected& with_cols(size_t count) {
    cols = count;
    is_matrix = true;
    return *this;
  }
  // The values may come in any order.
  Expected& unordered() {
    any_order = true;
    return *this;
  }
  // What a typical mistake gives, and what to tell the learner who makes it.
  template <class T>
  Expected& mistake(const std::vector<T>& wrong, std::string cause) {
    mistakes.push_back({as_doubles(wrong), std::move(cause)});
    return *this;
  }
  // What to say if only a part is written, where the usual advice about the grid would be wrong.
  Expected& if_unfinished(std::string cause) {
    unfinished_cause = std::move(cause);
    return *this;
  }

  std::vector<double> values;
  size_t cols;
  bool is_matrix = false, any_order = false;
  Tolerance tolerance;
  std::vector<Mistake> mistakes;
  std::string unfinished_cause;
};

enum class Memory { device, host, pinned, managed };

struct Place {
  Memory memory = Memory::device;
  size_t offset = 0;  // in elements, past a well-aligned address
};

// What the simulator can count. See cudasim.h.
enum class Cost {
  global_sectors,
  global_requests,
  global_atomics,
  shared_requests,
  bank_conflicts,
  launches,
  threads,
  busiest_block_percent  // of the multiply-adds: 10 asks for ten blocks that are equally busy
};

// An array with its element type erased.
struct ArraySpec {
  std::string name;
  size_t count, element_size;
  Place place;
  const void* contents = nullptr;  // or poison
  bool is_read_only = false;
  const Expected* expected = nullptr;  // or unchecked
  double (*read)(const void* element) = nullptr;
};

// One run of one case. Its arrays live until the case ends.
class Trial {
 public:
  // Must be left unchanged.
  template <class T>
  T* input(const char* name, const std::vector<T>& values, Place place = {}) {
    return static_cast<T*>(add({name, values.size(), sizeof(T), place, values.data(), true}));
  }

  // Starts out poisoned.
  template <class T>
  T* output(const char* name, const Expected& expected, Place place = {}) {
    const size_t count = expected.values.size();
    return static_cast<T*>(
        add({name, count, sizeof(T), place, nullptr, false, &expected, read<T>}));
  }

  template <class T>
  T* in_out(const char* name, const std::vector<T>& before, const Expected& after,
            Place place = {}) {
    return static_cast<T*>(
        add({name, before.size(), sizeof(T), place, before.data(), false, &after, read<T>}));
  }

  // Starts out poisoned, and may end up holding anything. To check it, download it.
  template <class T>
  T* scratch(const char* name, size_t count, Place place = {}) {
    return static_cast<T*>(add({name, count, sizeof(T), place}));
  }

  template <class T>
  std::vector<T> download(const T* data, size_t count) {
    std::vector<T> values(count);
    check(cudaMemcpy(values.data(), data, count * sizeof(T), cudaMemcpyDefault));
    return values;
  }

  // On the simulator, run() must cost at most this. Say so before it is called. The first limit
  // that is broken is the one explained.
  virtual void limit(Cost cost, size_t most, const std::string& advice) = 0;
  virtual void limit(const Tally& tally, size_t most, const std::string& advice) = 0;

  // For an exercise that practises one feature. On the simulator, what run() does in the largest
  // case must pass this test. Ask for an amount that fits the case, or one use for show would do.
  // `otherwise` goes on from "The results are right, but". Say so before run() is called.
  virtual void rule(const std::string& otherwise, std::function<bool(const Activity&)> holds) = 0;

  // Calls solve(), waits for it, and ends the case if it failed or any array is wrong.
  virtual void run(const std::function<void()>& call_solve) = 0;

  // The same, but returns what was printed.
  virtual std::string run_and_read_stdout(const std::function<void()>& call_solve) = 0;

  // For checks of the grader's own.
  virtual void require(bool holds, const std::string& problem,
                       const std::string& likely_cause = "") = 0;
  virtual void check(cudaError_t result_of_own_call) = 0;

 protected:
  ~Trial() = default;
  virtual void* add(const ArraySpec& array) = 0;

 private:
  template <class T>
  static double read(const void* element) {
    return ladder::to_double(*static_cast<const T*>(element));
  }
};

struct Case {
  std::string name;
  std::function<void(Trial&)> body;
  bool is_timed = false;
};

struct Exam {
  // Add the smallest first: the learner sees the first that fails.
  void add(std::string name, std::function<void(Trial&)> body);
  // A large case for a GPU alone, whose time earns the medal. solve() is called many times.
  void add_timed(std::string name, std::function<void(Trial&)> body);
  // A case "n = ..." for each of the lengths().
  void add_lengths(size_t most_on_simulator, const std::function<void(Trial&, size_t n)>& body);

  std::vector<Case> cases;
};

bool on_simulator();

// A write that the host has not waited for, as in "the copy at FILE:LINE writes it", or nothing.
// The simulator does not see a grader's own reads, so a grader asks. A GPU cannot tell.
std::optional<std::string> pending_write(const void* pointer, size_t bytes);

// Tiny lengths, those around a warp and common block sizes, and large ones: up to the given
// length on the simulator, and 100 times that on a GPU.
std::vector<size_t> lengths(size_t most_on_simulator);

// Each grader.cpp defines this. It makes no CUDA call.
void set_exam(Exam& exam);

}  // namespace grader
