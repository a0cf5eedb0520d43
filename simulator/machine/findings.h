// Collects the faults that are found, and prints each once per line and kind.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>

#include "machine/location.h"

namespace cudasim {

enum class Fault {
  out_of_bounds,
  race,
  divergent_barrier,
  misaligned,
  uninitialized,
  use_after_free,
  host_pointer,
  device_pointer,
  bad_mask,
  deadlock,
};

// Tells one mistake from another before its line is known.
struct FindingKey {
  Fault fault;
  std::uint64_t site;
  std::uint64_t other_site = 0;

  bool operator<(const FindingKey& other) const {
    return std::tie(fault, site, other_site) < std::tie(other.fault, other.site, other.other_site);
  }
};

struct LaunchRecord;
struct Task;

// Who had a part in a fault: a thread, a task as a whole or, with neither, host code. The pointers
// hold only while the finding is being noted.
struct Party {
  const Task* task = nullptr;
  const LaunchRecord* launch = nullptr;  // set, as are the rest, only for a thread
  std::uint32_t block = 0;               // a serial number
  int thread = 0;
  std::uint32_t site = 0;
  std::optional<std::size_t> byte{};  // of the array that it touched
};

struct Finding {
  FindingKey key;
  Location where;
  std::string text;
  std::vector<Party> parties{};                // the one at `where` comes first
  std::function<bool()> is_excused = nullptr;  // asked once the whole launch has been seen
  bool is_last_resort = false;  // vaguer than any other finding of its kind at its line
};

// Hears of each finding as it happens, and again if it turns out to be printed.
struct FindingListener {
  virtual ~FindingListener() = default;
  virtual void on_noted(const Finding& finding) = 0;

  // A failure is of none of the kinds, so `kind` is empty.
  virtual void on_printed(const Finding& finding, const std::string& kind, bool is_planted) = 0;
};

class Findings {
 public:
  FindingListener* listener = nullptr;

  // Counts the fault if it is already noted, which saves putting it into words again.
  bool count_repeat(const FindingKey& key);
  void note(Finding finding);

  // Prints and counts what has been noted.
  void report();

  // For a fault in host code, which has no end of launch to wait for. `site` tells repeats apart.
  void report_on_host(Fault fault, Address site, const std::function<std::string()>& text,
                      const Party& other = {});

  // For a mistake that is of none of the kinds. It too makes the exit status 1.
  void report_failure(const Location& where, const std::string& text);

  // Prints what is not a fault, once per line. The heading is "note" or "warning: KIND".
  void remark(const Location& where, const std::string& text, const char* heading = "note");

  // Counts the planted faults of one kind that are reported while it lives.
  class Expectation {
   public:
    Expectation(Findings& findings, const std::string& kind);
    ~Expectation();
    Expectation(const Expectation&) = delete;
    Expectation& operator=(const Expectation&) = delete;

    std::uint64_t count() const { return count_; }

   private:
    friend Findings;
    Findings& findings_;
    Fault fault_;
    std::uint64_t count_ = 0;
  };

  bool is_expected(Fault fault) const;
  bool is_latest_expected() const { return is_expected(latest_); }
  std::uint64_t unexpected() const { return unexpected_; }

 private:
  struct Noted {
    Finding finding;
    std::uint64_t count;
  };

  void print(const Finding& finding);
  void tally(Fault fault, std::uint64_t count);

  std::vector<Noted> noted_;
  std::map<FindingKey, std::size_t> index_in_noted_;
  std::set<FindingKey> seen_on_host_;
  std::set<std::tuple<SourceLine, Fault, bool>> printed_;
  std::set<SourceLine> remarked_;
  std::vector<Expectation*> expectations_;
  std::uint64_t unexpected_ = 0;
  Fault latest_{};
};

}  // namespace cudasim
