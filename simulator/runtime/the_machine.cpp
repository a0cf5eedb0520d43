// Puts the machine together, and answers what cudasim.h lets a program ask of it.
#include <algorithm>
#include <climits>
#include <cstring>

#include "checkers/activity.h"
#include "checkers/barriers.h"
#include "checkers/bounds.h"
#include "checkers/leaks.h"
#include "checkers/profile.h"
#include "checkers/progress.h"
#include "checkers/races/race_checker.h"
#include "checkers/trace/tracer.h"
#include "checkers/unwritten.h"
#include "isa/announcing.h"
#include "isa/bulk_groups.h"
#include "isa/decoder.h"
#include "runtime/child_launches.h"
#include "runtime/device.h"
#include "runtime/host_accesses.h"
#include "runtime/host_memory.h"

// For each .cu file, the driver links in a key and an image, each ended by a NUL.
extern "C" __attribute__((weak)) const char __start_cudasim_images[], __stop_cudasim_images[];

namespace cudasim {
namespace {

int architecture_named(const char* name) {
  for (const int known : {75, 80, 86, 89, 90}) {
    if (name == "sm_" + std::to_string(known)) return known;
  }
  std::fprintf(stderr,
               "cudasim: CUDASIM_ARCH must be sm_75, sm_80, sm_86, sm_89 or sm_90, not \"%s\"\n",
               name);
  std::_Exit(2);
}

Machine& assemble() {
  const bool traces = trace::is_wanted();
  Machine& made = *new Machine(int(setting("CUDASIM_DEVICES", {1, 16}, 1)),
                               traces ? decode_announcing : decode_routine);
  made.program.device_runtime = serve_device_runtime;
  made.reverses_blocks = option_enabled("CUDASIM_REVERSE");
  for (const char* next = __start_cudasim_images; next != __stop_cudasim_images;) {
    const std::string_view key = next, image = next + key.size() + 1;
    made.program.add_image(key, image);
    next += key.size() + image.size() + 2;
    constexpr std::string_view directive = ".cudasim.arch ";
    if (image.substr(0, directive.size()) == directive)
      made.architecture = int(std::strtol(&image[directive.size()], nullptr, 10));
  }
  if (const char* name = std::getenv("CUDASIM_ARCH"); name && *name)
    made.architecture = architecture_named(name);

  // It comes first, so that it has recorded an access by the time a fault is found in it.
  if (traces) made.listen<trace::Tracer>();
  made.listen<BoundsChecker>();
  made.listen<UnwrittenChecker>();
  made.listen<RaceChecker>();
  made.listen<BarrierChecker>();
  made.listen<UnfinishedStores>();
  made.listen<ProgressChecker>();
  made.listen<LeakChecker>();
  made.listen<Profiler>();
  return *(watching_machine = &made);
}

Profiler& profiler() { return *machine().part_if_made<Profiler>(); }

bool is_observed() {
  const Machine::Lock lock(machine());
  return machine().attached_last() != nullptr;
}

int clamp_to_int(std::uint64_t count) { return int(std::min<std::uint64_t>(count, INT_MAX)); }

// Holds an object that only the machine's lock protects, while the program's own code runs.
template <class T, class Result, class... Arguments>
auto while_running(const std::function<void()>& work, Result result_of, Arguments&&... arguments) {
  const auto destroy = [](T* object) {
    const Machine::Lock lock(machine());
    delete object;
  };
  std::unique_ptr<T, decltype(destroy)> object(nullptr, destroy);
  {
    const Machine::Lock lock(machine());
    object.reset(new T(arguments...));
  }
  work();
  const Machine::Lock lock(machine());
  // A kernel that was set aside belongs to this work too. The host learns nothing by this.
  while (machine().tasks.run()) continue;
  return result_of(*object);
}

}  // namespace

Machine& machine() {
  static Machine& made = assemble();
  return made;
}

Counts profile(const std::function<void()>& work) {
  return while_running<Profiler::Recording>(work, std::mem_fn(&Profiler::Recording::total),
                                            profiler());
}

std::vector<LineCounts> profile_by_line(const std::function<void()>& work) {
  return while_running<Profiler::Recording>(work, std::mem_fn(&Profiler::Recording::by_line),
                                            profiler());
}

Activity observe(const std::function<void()>& work) {
  if (is_observed()) throw Unsupported("one call of cudasim::observe within another");
  const auto before = std::int64_t(host_bytes_in_use());
  Activity activity =
      while_running<ActivityRecorder>(work, std::mem_fn(&ActivityRecorder::finish), machine());
  activity.host_bytes_kept = std::int64_t(host_bytes_in_use()) - before;
  return activity;
}

int expect_findings(const char* kind, const std::function<void()>& work) {
  if (is_observed()) {
    work();
    return 0;
  }
  return clamp_to_int(while_running<Findings::Expectation>(
      work, std::mem_fn(&Findings::Expectation::count), machine().findings, kind));
}

Launched launched() {
  const Machine::Lock lock(machine());
  return profiler().launched;
}

int findings() {
  const Machine::Lock lock(machine());
  return clamp_to_int(machine().findings.unexpected());
}

void reverse_blocks(bool reversed) {
  const Machine::Lock lock(machine());
  if (!is_observed()) machine().reverses_blocks = reversed;
}

std::string pending_write(const void* pointer, std::size_t size) {
  const Machine::Lock lock(machine());
  while (machine().tasks.run()) continue;
  Region* region = machine().memory.find(address_of(pointer));
  if (!region || !region->contains(address_of(pointer), size)) return "";
  return machine().part_if_made<RaceChecker>()->describe_pending_write(
      {region, address_of(pointer) - region->begin, size});
}

std::string line_of_allocation(const void* pointer) {
  const Machine::Lock lock(machine());
  const Region* region = machine().memory.find(address_of(pointer));
  const SourceLine line = region ? region->allocated_at.resolve() : SourceLine{};
  return line.line ? line.text() : "";
}

void name_allocation(const void* pointer, const std::string& name) {
  const Machine::Lock lock(machine());
  if (Region* region = machine().memory.find(address_of(pointer))) region->label = name;
}

}  // namespace cudasim
