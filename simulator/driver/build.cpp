#include "build.h"

#include <algorithm>
#include <filesystem>
#include <optional>
#include <set>

#include "code.h"
#include "host_and_device.h"
#include "host_compiler.h"
#include "missing_features.h"
#include "system.h"
#include "translator.h"

namespace cudasim::compiler {
namespace {

namespace fs = std::filesystem;
using Goal = Options::Goal;

bool mentions_arch(const std::string& text) { return text.find("__CUDA_ARCH__") != text.npos; }

// Line markers also name things like <built-in>, and whatever a #line says.
bool is_on_disk(const SourceFile& file) {
  std::error_code unreadable;
  return fs::is_regular_file(file.path, unreadable);
}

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
  explicit Build(const Options& options) : options_(options), compiler_(options, scratch_) {}

  void run() {
    check_inputs();
    const std::string& first = options_.inputs.front();
    if (options_.goal == Goal::translation) {
      write_file(output(), translate_file(first));
    } else if (options_.goal == Goal::object) {
      compile(first, output());
    } else {
      Arguments objects;
      for (const std::string& input : options_.inputs) {
        objects.push_back(language_of(input) ? scratch_.new_path(".o") : input);
        if (language_of(input)) compile(input, objects.back());
      }
      compiler_.link(objects, output());
    }
    if (!options_.depfile.empty()) write_depfile();
  }

 private:
  std::string output() const {
    if (!options_.output.empty()) return options_.output;
    if (options_.goal == Goal::program) return "a.out";
    return fs::path(options_.inputs.front()).stem() += options_.goal == Goal::object ? ".o" : ".ii";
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
      throw Error(Status::bad_input, "cudasim: -c and --translate take one source file");
    }
  }

  // Nothing for a file that goes straight to the linker.
  std::optional<Language> language_of(const std::string& input) const {
    const std::string extension = fs::path(input).extension();
    if (extension == ".o" || extension == ".a" || extension == ".so") return std::nullopt;
    if (extension == ".cu" || options_.all_sources_are_cuda) return Language::cuda_for_host;
    if (extension == ".cpp" || extension == ".cc" || extension == ".cxx") return Language::cpp;
    if (extension == ".c") return Language::c;
    throw Error(
        Status::bad_input,
        "cudasim: " + input + " is not a .cu, .cpp, .c, .o or .a file; -x cu reads it as CUDA");
  }

  void compile(const std::string& source, const std::string& object) {
    const Language language = *language_of(source);
    if (language == Language::cuda_for_host) {
      return compiler_.compile(translate_file(source), language, object);
    }
    const std::string text = compiler_.preprocess(source, language);
    note_headers(Code(text, source));
    compiler_.compile(text, language, object);
  }

  std::string translate_file(const std::string& source) {
    const std::string host_text = compiler_.preprocess(source, Language::cuda_for_host);
    const Code host(host_text, source);
    note_headers(host);
    if (!depends_on_arch(host)) return translate(host);

    const std::string device_text = compiler_.preprocess(source, Language::cuda_for_device);
    const Code device(device_text, source);
    note_headers(device);
    const std::string merged_text = merge_host_and_device(host, device);
    return translate(Code(merged_text, source));
  }

  bool depends_on_arch(const Code& code) const {
    const Arguments& flags = options_.preprocessor_flags;
    return std::any_of(flags.begin(), flags.end(), mentions_arch) ||
           std::any_of(code.files().begin(), code.files().end(), [](const SourceFile& file) {
             return is_on_disk(file) && mentions_arch(read_file(file.path));
           });
  }

  void note_headers(const Code& code) {
    refuse_installed_toolkit_header(code);
    for (const SourceFile& file : code.files()) {
      if (is_on_disk(file)) files_read_.insert(fs::absolute(file.path));
    }
  }

  void write_depfile() const {
    std::string rule =
        escape_for_make(options_.depfile_target.empty() ? output() : options_.depfile_target) + ':';
    for (const std::string& path : files_read_) rule += " \\\n  " + escape_for_make(path);
    write_file(options_.depfile, rule + '\n');
  }

  const Options& options_;
  ScratchFolder scratch_;
  HostCompiler compiler_;
  std::set<std::string> files_read_;
};

}  // namespace

void build(const Options& options) { Build(options).run(); }

}  // namespace cudasim::compiler
