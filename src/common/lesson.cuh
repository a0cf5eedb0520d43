// The one header that lessons 05 and later include. docs/kit.md is its guide.
#pragma once

#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <functional>
#include <new>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "capacity.hpp"
#include "errors.cuh"
#include "experiment.cuh"
#include "gpu.cuh"
#include "options.hpp"
#include "owners.cuh"
#include "random.hpp"
#include "report.hpp"
#include "shape.hpp"
#include "simulation.cuh"

namespace ladder {

// What a lesson tells the kit about itself.
struct About {
  About(const char* source_file, Sizes sizes, std::vector<Option> options = {})
      : name(std::filesystem::path(source_file).stem().string()),
        sizes(std::move(sizes)),
        options(std::move(options)) {}

  std::string number() const { return name.substr(0, name.find('_')); }

  std::string name;
  Sizes sizes;
  std::vector<Option> options;  // beyond those that every lesson has
};

class Lesson {
 public:
  Lesson(About about, Options options) : about_(std::move(about)), options_(std::move(options)) {}

  const Options& options() const { return options_; }
  bool quick() const { return options_.has("--quick") || (simulation::active && !full()); }
  bool full() const { return options_.has("--full"); }

  // False on the simulator and inside check_shapes(), where a time would mean nothing.
  bool timed() const { return !simulation::active && !report_.quiet; }

  // The GPU is opened on first use, so that a bad input file is reported even where there is none.
  const Gpu& gpu() {
    if (!gpu_) {
      gpu_.emplace();
      std::printf("%s on %s (sm_%d)\n", about_.name.c_str(), gpu_->properties.name,
                  gpu_->capability());
    }
    return *gpu_;
  }

  // How many times slower than an H100 this GPU may be. --full does the same work on every GPU.
  double slowdown() { return full() ? 1 : gpu().speed().slowdown(); }

  // The most bytes that a lesson should ask for.
  double room() { return std::min(gpu_room(), host_room()); }

  // The size to run at, given the GPU memory that a size needs. A default shrinks until the GPU has
  // the speed and the memory for it; a --size that does not fit is refused.
  Shape size(const std::function<double(const Shape&)>& bytes_needed, LongestLaunch launch = {}) {
    if (const std::optional<Shape>& chosen = options_.size()) {
      require_memory(bytes_needed(*chosen), "--size " + options_.text("--size"));
      return *chosen;
    }
    const Sizes& sizes = about_.sizes;
    const Shape& wanted = quick() ? sizes.quick : full() ? sizes.full : sizes.usual;
    Shape shape = quick() || full() ? wanted : within_time(wanted, launch, slowdown());
    while (bytes_needed(shape) > room() && shape.count() > 1) shape = shape.halved();
    if (shape.sides != wanted.sides) {
      print("size " + shape.text() + " in place of " + wanted.text() + ", to suit this machine");
    }
    return shape;
  }

  Shape size(double bytes_per_element, LongestLaunch launch = {}) {
    return size([=](const Shape& shape) { return bytes_per_element * shape.count(); }, launch);
  }

  // Refuses, before any allocation, an input that needs `bytes` on the GPU and cannot have them.
  void require_memory(double bytes, const std::string& input) {
    const auto refuse_beyond = [&](double room, const char* place) {
      if (bytes <= room) return;
      throw BadInput(format("%s is too large: it needs %s, and %s has room for %s", input.c_str(),
                            byte_size(bytes).c_str(), place, byte_size(room).c_str()));
    };
    refuse_beyond(host_room(), "the host's memory");
    refuse_beyond(gpu_room(), "the GPU's memory");
  }

  Experiment experiment(const std::string& name, const std::string& size, const Work& work,
                        Check check) {
    Row common;
    common.experiment = name;
    common.size = size;
    common.work = work;
    const double l2_bytes = gpu().properties.l2CacheSize;
    common.cached = timed() && work.bytes_moved > 0 && work.bytes_moved < 1.5 * l2_bytes;
    return {report_, common, std::move(check), quick() ? quick_runs : usual_runs};
  }

  // Runs `experiments` untimed on sizes that no tile divides, and prints one line for them all.
  void check_shapes(const std::function<void(Lesson&, const Shape&)>& experiments,
                    const std::vector<Shape>& shapes) {
    const int passed_before = report_.passed(), failed_before = report_.failed();
    std::string names;
    report_.quiet = true;
    for (const Shape& shape : shapes) {
      experiments(*this, shape);
      names += (names.empty() ? "" : ", ") + shape.text();
    }
    report_.quiet = false;
    const int passed = report_.passed() - passed_before, failed = report_.failed() - failed_before;
    const char* outcome = failed > 0 ? "FAIL" : passed > 0 ? "PASS" : "skipped";
    print(format("  awkward sizes %s: %d checks  %s", names.c_str(), passed + failed, outcome));
  }

  // Whether to run one of the parts that the lesson's Option::parts lists. With no --part, all run.
  bool runs(const std::string& part) const { return options_.allows("--part", part); }

  // A titled stretch of the lesson, skipped with its reason if it needs something that is missing.
  void section(const std::string& title, const Action& body) {
    gpu();
    print("\n" + title);
    try {
      simulation::run(body);
    } catch (const Unavailable& missing) {
      report_.skip("", missing.what());
    }
  }

  void skip(const std::string& what, const std::string& why) { report_.skip("  " + what, why); }

  // A claim that is checked but not timed.
  void check(const std::string& claim, const Verdict& verdict) {
    finish_kernels();
    report_.record("  " + claim, verdict);
  }
  void check(const std::string& claim, bool holds) { check(claim, Verdict{holds, "it is not so"}); }

  // Runs code that is wrong on purpose, unless --no-bugs was passed; returns whether it ran. The
  // simulator must report a fault of this kind, such as "race", or the lesson fails.
  bool planted_bug(const char* kind, const Action& work) {
    const std::string name = format("planted bug (%s)", kind);
    if (options_.has("--no-bugs")) {
      skip(name, "--no-bugs");
      return false;
    }
    const int reported = simulation::run_expecting(kind, work);
    if (simulation::active) check("the simulator reports the " + name, reported > 0);
    return true;
  }

  // A line of output, left out inside check_shapes().
  void print(const std::string& line) const { report_.print(line); }

  Status finish() {
    if (simulation::findings() > 0) report_.record("  no faults", {false, "see the errors above"});
    print("\n" + report_.summary());
    if (options_.has("--json")) {
      Results& results = report_.results;
      const char* commit = std::getenv("LADDER_COMMIT");
      results.lesson = about_.number();
      results.gpu = gpu().properties.name;
      results.toolkit = format("%d.%d", CUDART_VERSION / 1000, CUDART_VERSION % 1000 / 10);
      results.commit = commit ? commit : "unknown";
      write_file(options_.text("--json"), json::of(results));
    }
    return report_.status();
  }

 private:
  // Libraries need workspace on the GPU; the host also holds references and downloaded results.
  double gpu_room() { return 0.9 * gpu().free_bytes(); }
  static double host_room() { return 0.45 * sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGE_SIZE); }

  About about_;
  Options options_;
  Report report_;
  std::optional<Gpu> gpu_;
};

// A lesson's main(): reads the options, runs `body`, and turns the outcome into an exit status.
inline int run(const About& about, int argc, char** argv,
               const std::function<void(Lesson&)>& body) {
  const auto stop = [&](Status status, const char* message) {
    std::fflush(stdout);
    std::fprintf(stderr, "%s: %s: %s\n", about.name.c_str(),
                 status == Status::cannot_run ? "cannot run here" : "error", message);
    return static_cast<int>(status);
  };
  try {
    const Options options(about.number(), about.sizes, about.options, {argv + 1, argv + argc});
    if (options.has("--help")) {
      std::printf("Usage: %s [OPTIONS]\n%s", about.name.c_str(), options.help().c_str());
      return 0;
    }
    Lesson lesson(about, options);
    simulation::run([&] { body(lesson); });
    return static_cast<int>(lesson.finish());
  } catch (const Error& error) {
    return stop(error.status, error.what());
  } catch (const std::bad_alloc&) {
    return stop(Status::cannot_run, "out of memory; pass a smaller --size");
  } catch (const std::exception& error) {
    return stop(Status::wrong, error.what());
  }
}

}  // namespace ladder
