#include "machine/findings.h"

#include <algorithm>
#include <cstdio>
#include <stdexcept>

namespace cudasim {
namespace {

constexpr const char* fault_names[] = {
    "out-of-bounds",  "race",         "divergent-barrier", "misaligned", "uninitialized",
    "use-after-free", "host-pointer", "device-pointer",    "bad-mask",   "deadlock"};

void print_line(const Location& where, const std::string& heading, std::string text) {
  const std::vector<SourceLine> callers = where.callers();
  for (std::size_t i = 0; i < callers.size(); ++i) {
    text += (i == 0 ? " Called from " : ", from ") + callers[i].text();
  }
  std::fflush(stdout);
  std::fprintf(stderr, "%s: %s: %s%s\n", where.resolve().text().c_str(), heading.c_str(),
               text.c_str(), callers.empty() ? "" : ".");
}

}  // namespace

bool Findings::count_repeat(const FindingKey& key) {
  latest_ = key.fault;
  const auto entry = index_in_noted_.find(key);
  if (entry == index_in_noted_.end()) return false;
  ++noted_[entry->second].count;
  return true;
}

void Findings::note(Finding finding) {
  if (count_repeat(finding.key)) return;
  if (listener) listener->on_noted(finding);
  index_in_noted_[finding.key] = noted_.size();
  noted_.push_back({std::move(finding), 1});
}

void Findings::report() {
  std::vector<Noted> noted = std::exchange(noted_, {});
  index_in_noted_.clear();
  const auto is_excused = [](const Noted& entry) {
    return entry.finding.is_excused && entry.finding.is_excused();
  };
  noted.erase(std::remove_if(noted.begin(), noted.end(), is_excused), noted.end());

  std::set<std::uint64_t> racing_sites;
  std::set<std::pair<SourceLine, Fault>> explained;
  for (const auto& [finding, count] : noted) {
    const FindingKey& key = finding.key;
    if (key.fault == Fault::race) racing_sites.insert({key.site, key.other_site});
    if (!finding.is_last_resort) explained.emplace(finding.where.resolve(), key.fault);
  }
  for (const auto& [finding, count] : noted) {
    const Fault fault = finding.key.fault;
    // A read that ran ahead of its write is a race. That it found nothing there is only a symptom.
    if (fault == Fault::uninitialized && racing_sites.count(finding.key.site)) continue;
    if (finding.is_last_resort && explained.count({finding.where.resolve(), fault})) continue;
    print(finding);
    tally(fault, count);
  }
}

void Findings::report_on_host(Fault fault, Address site, const std::function<std::string()>& text,
                              const Party& other) {
  const FindingKey key{fault, site};
  if (seen_on_host_.insert(key).second) {
    Finding finding{key, Location::of_host_call(), text()};
    if (other.task) finding.parties = {Party{}, other};
    if (listener) listener->on_noted(finding);
    print(finding);
  }
  tally(fault, 1);
}

void Findings::report_failure(const Location& where, const std::string& text) {
  print_line(where, "error", text);
  if (listener) listener->on_printed({{}, where, text}, "", false);
  ++unexpected_;
}

void Findings::remark(const Location& where, const std::string& text, const char* heading) {
  if (remarked_.insert(where.resolve()).second) print_line(where, heading, text);
}

bool Findings::is_expected(Fault fault) const {
  return std::any_of(expectations_.begin(), expectations_.end(),
                     [=](const Expectation* expectation) { return expectation->fault_ == fault; });
}

void Findings::print(const Finding& finding) {
  const Fault fault = finding.key.fault;
  // A planted bug must not hide a real one on the same line.
  if (!printed_.emplace(finding.where.resolve(), fault, is_expected(fault)).second) return;
  print_line(finding.where, std::string("error: ") + fault_names[int(fault)], finding.text);
  if (listener) listener->on_printed(finding, fault_names[int(fault)], is_expected(fault));
}

void Findings::tally(Fault fault, std::uint64_t count) {
  for (Expectation* expectation : expectations_) {
    if (expectation->fault_ == fault) expectation->count_ += count;
  }
  if (!is_expected(fault)) unexpected_ += count;
}

Findings::Expectation::Expectation(Findings& findings, const std::string& kind)
    : findings_(findings) {
  const auto name = std::find(std::begin(fault_names), std::end(fault_names), kind);
  if (name == std::end(fault_names)) {
    throw std::invalid_argument("no kind of finding is called " + kind);
  }
  fault_ = static_cast<Fault>(name - fault_names);
  findings.expectations_.push_back(this);
}

Findings::Expectation::~Expectation() {
  auto& open = findings_.expectations_;
  open.erase(std::find(open.begin(), open.end(), this));
  findings_.seen_on_host_.clear();
}

}  // namespace cudasim
