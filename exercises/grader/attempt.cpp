#include "attempt.hpp"

#include <unistd.h>

#include <cstdio>
#include <list>

#include "array.hpp"
#include "backend.hpp"
#include "common/timing.cuh"
#include "conduct.hpp"

namespace grader {
namespace {

const char* cause_of(cudaError_t error) {
  switch (error) {
    case cudaErrorInvalidConfiguration:
    case cudaErrorInvalidValue:
      return "a launch has no blocks, over 1024 threads in a block or too much shared memory; or "
             "a call was given a wrong pointer or size.";
    case cudaErrorIllegalAddress:
      return "an index is far outside its array, or a kernel follows a host pointer.";
    case cudaErrorMisalignedAddress:
      return "a pointer is cast to a wider type at an address that is no multiple of its size.";
    default:
      return "";
  }
}

// Sends stdout to a file for as long as it lives.
class StdoutCapture {
 public:
  StdoutCapture() {
    if (!file_) throw ladder::CannotRun("the grader cannot make a temporary file");
    std::fflush(stdout);
    dup2(fileno(file_), STDOUT_FILENO);
  }
  ~StdoutCapture() {
    std::fflush(stdout);
    dup2(usual_stdout_, STDOUT_FILENO);
    close(usual_stdout_);
    std::fclose(file_);
  }

  std::string text() const {
    std::fflush(stdout);
    std::string text(1 << 20, '\0');
    text.resize(std::max<ssize_t>(pread(fileno(file_), text.data(), text.size(), 0), 0));
    return text;
  }

 private:
  std::FILE* file_ = std::tmpfile();
  int usual_stdout_ = dup(STDOUT_FILENO);
};

class Attempt final : public Trial {
 public:
  Attempt(const Case& exam_case, std::uint8_t poison) : case_(exam_case), poison_(poison) {}

  Outcome make() {
    const int earlier_faults = backend::faults_so_far();
    try {
      case_.body(*this);
    } catch (const Failure& failure) {
      note(failure.problem, failure.likely_cause);
    } catch (const AlreadyNoted&) {  // NOLINT(bugprone-empty-catch)
    } catch (const ladder::CannotRun&) {
      if (backend::faults_so_far() == earlier_faults) throw;
      outcome_.device_is_lost = true;  // but a fault that came first still counts
    }
    outcome_.had_fault = backend::faults_so_far() > earlier_faults;
    return outcome_;
  }

  void limit(Cost cost, size_t most, const std::string& advice) override {
    limits_.push_back({cost, most, advice});
  }

  void limit(const Tally& tally, size_t most, const std::string& advice) override {
    limits_.push_back({tally, most, advice});
  }

  void rule(const std::string& otherwise, std::function<bool(const Activity&)> holds) override {
    rules_.push_back({"The results are right, but " + otherwise, std::move(holds)});
  }

  void run(const std::function<void()>& call_solve) override {
    check(cudaDeviceSynchronize());  // or a non-blocking stream could overtake the uploads
    const int earlier_faults = backend::faults_so_far();
    const backend::Observation seen = backend::observe(limits_, [&] {
      call_solve();
      cudaSetDevice(0);  // an answer that spreads its work may leave another one current
      cudaDeviceSynchronize();
    });
    outcome_.costs = seen.costs;
    const cudaError_t launch_error = cudaGetLastError();
    const bool had_fault = backend::faults_so_far() > earlier_faults;
    if (const cudaError_t error = cudaDeviceSynchronize(); error != cudaSuccess) {
      outcome_.device_is_lost = true;
      if (!had_fault) note("A kernel failed with " + describe(error), cause_of(error));
      throw AlreadyNoted();
    }
    if (launch_error != cudaSuccess) {
      note("A launch or a call failed with " + describe(launch_error),
           on_simulator() ? "" : cause_of(launch_error));
    }

    for (Array& array : arrays_) inspect(array);
    if (!outcome_.problems.empty()) throw AlreadyNoted();
    if (seen.activity) judge(*seen.activity);
    if (case_.is_timed) outcome_.milliseconds = ladder::measure(call_solve).median_ms;
  }

  std::string run_and_read_stdout(const std::function<void()>& call_solve) override {
    const StdoutCapture capture;
    run(call_solve);
    return capture.text();
  }

  void require(bool holds, const std::string& problem, const std::string& likely_cause) override {
    if (!holds) throw Failure{problem, likely_cause};
  }

  void check(cudaError_t result_of_own_call) override { check_own_call(result_of_own_call); }

 private:
  struct AlreadyNoted {};
  struct Rule {
    std::string problem;
    std::function<bool(const Activity&)> holds;
  };

  static std::string describe(cudaError_t error) {
    if (const char* reason = ladder::why_cuda_cannot_run(error);
        reason && error != cudaErrorMemoryAllocation) {
      throw ladder::CannotRun(reason);
    }
    return format("%s (%s).", cudaGetErrorName(error), cudaGetErrorString(error));
  }

  void* add(const ArraySpec& array) override {
    outcome_.array_bytes += array.count * array.element_size;
    return arrays_.emplace_back(array, poison_).data();
  }

  void note(const std::string& problem, const std::string& likely_cause) {
    outcome_.problems.push_back(problem);
    if (outcome_.likely_cause.empty()) outcome_.likely_cause = likely_cause;
  }

  void inspect(Array& array) {
    array.download();
    const char* name = array.name().c_str();
    if (const auto index = array.stray_write()) {
      note(format("%s[%td] was written, which is outside the array.", name, *index),
           "a bounds check is missing, or is off by one; or a copy is too long.");
    }
    if (const auto index = array.is_read_only() ? array.first_change() : std::nullopt) {
      note(format("The input `%s` was modified, first at %s[%zu].", name, name, *index),
           "an input is used as working space. It belongs to the caller, so keep partial results "
           "in memory of your own.");
    }
    if (!array.expected() || outcome_.mismatch) return;
    outcome_.mismatch = find_mismatch(array.observed(), *array.expected());
    if (outcome_.mismatch) note(outcome_.mismatch->problem, "");
  }

  void judge(const Activity& activity) {
    outcome_.why_not_by_kernels = why_not_by_kernels(arrays_, activity);
    outcome_.rules = {measure_sharing(activity)};
    for (const auto& [problem, holds] : rules_) {
      outcome_.rules.push_back({"broken rules of the task", !holds(activity), 0, problem, ""});
    }
    outcome_.blocks_communicate = blocks_communicate(activity);
    outcome_.bytes_kept = bytes_kept(activity);
    outcome_.last_kept = activity.last_kept;
  }

  const Case& case_;
  std::uint8_t poison_;
  std::list<Array> arrays_;
  std::vector<backend::Limit> limits_;
  std::vector<Rule> rules_;
  Outcome outcome_;
};

}  // namespace

Outcome attempt(const Case& exam_case, std::uint8_t poison) {
  return Attempt(exam_case, poison).make();
}

}  // namespace grader
