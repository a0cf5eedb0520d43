#include "driver/build.h"

#include <algorithm>
#include <filesystem>
#include <optional>

#include "driver/compilation.h"
#include "driver/error.h"
#include "driver/linking.h"

namespace cudasim::driver {
namespace {

namespace fs = std::filesystem;
using Goal = Options::Goal;

std::string escape_for_make(const std::string& path) {
  std::string escaped;
  for (const char c : path) {
    if (c == ' ' || c == '#') escaped += '\\';
    if (c == '$') escaped += '$';
    escaped += c;
  }
  return escaped;
}

class Build {
 public:
  explicit Build(const Options& options) : options_(options), workshop_(options.verbose) {}

  void run() {
    check_inputs();
    const Arguments libraries = uses_openmp() ? clang().openmp_library() : Arguments{};
    Arguments objects;
    for (const std::string& input : options_.inputs) {
      objects = objects + (language_of(input) ? compile(input) : Arguments{input});
    }
    if (options_.goal == Goal::object) {
      run_or_fail(Arguments{"ld", "-r", "-o", output()} + objects, workshop_);
      if (!options_.stubs.empty()) write_stubs({output()}, options_.stubs, workshop_);
    } else if (options_.goal == Goal::program) {
      link_program(objects + libraries, output(), options_, workshop_);
    }
    if (!options_.depfile.empty()) write_depfile();
  }

 private:
  std::string output() const {
    if (!options_.output.empty()) return options_.output;
    if (options_.goal == Goal::program) return "a.out";
    return fs::path(options_.inputs.front()).stem() +=
           options_.goal == Goal::object ? ".o" : ".ptx";
  }

  void check_inputs() const {
    const Arguments& inputs = options_.inputs;
    if (inputs.empty()) {
      throw Error(Status::bad_input, "cudasim: no input file; see cudasim --help");
    }
    for (const std::string& input : inputs) {
      std::error_code missing;
      if (!fs::is_regular_file(input, missing)) {
        throw Error(Status::bad_input, "cudasim: no such file: " + input);
      }
      if (fs::equivalent(input, output(), missing)) {
        throw Error(Status::bad_input, "cudasim: the output would overwrite " + input);
      }
    }
    if (options_.goal != Goal::program && (inputs.size() > 1 || !language_of(inputs.front()))) {
      throw Error(Status::bad_input, "cudasim: -c and --ptx take one source file");
    }
    if (options_.goal == Goal::image && language_of(inputs.front()) != Language::cuda) {
      throw Error(Status::bad_input, "cudasim: --ptx takes a .cu file");
    }
  }

  // Nothing for a file that goes straight to the linker.
  std::optional<Language> language_of(const std::string& input) const {
    const std::string extension = fs::path(input).extension();
    if (extension == ".o" || extension == ".a" || extension == ".so") return std::nullopt;
    if (extension == ".cu" || options_.all_sources_are_cuda) return Language::cuda;
    if (extension == ".cpp" || extension == ".cc" || extension == ".cxx") return Language::cpp;
    if (extension == ".c") return Language::c;
    throw Error(
        Status::bad_input,
        "cudasim: " + input + " is not a .cu, .cpp, .c, .o or .a file; -x cu reads it as CUDA");
  }

  bool uses_openmp() const {
    const Arguments& flags = options_.host_flags;
    return std::find(flags.begin(), flags.end(), "-fopenmp") != flags.end();
  }

  const Clang& clang() { return clang_ ? *clang_ : clang_.emplace(options_, workshop_); }

  Arguments compile(const std::string& source) {
    const Compilation file(source, *language_of(source), options_, clang(), workshop_);
    files_read_.insert(file.files_read().begin(), file.files_read().end());
    if (options_.goal == Goal::image) write_file(output(), file.image_text());
    return file.objects();
  }

  void write_depfile() const {
    std::string rule =
        escape_for_make(options_.depfile_target.empty() ? output() : options_.depfile_target) + ':';
    for (const std::string& path : files_read_) {
      if (!workshop_.holds(path)) rule += " \\\n  " + escape_for_make(path);
    }
    write_file(options_.depfile, rule + '\n');
  }

  const Options& options_;
  Workshop workshop_;
  std::optional<Clang> clang_;  // linking needs none
  Files files_read_;
};

}  // namespace

void build(const Options& options) { Build(options).run(); }

}  // namespace cudasim::driver
