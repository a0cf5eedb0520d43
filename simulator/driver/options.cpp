#include "options.h"

#include <algorithm>
#include <optional>
#include <sstream>

#include "error.h"
#include "toolkit.h"

namespace cudasim::compiler {

const char* const usage = R"(usage: cudasim FILE.cu [MORE FILES] [-o PROGRAM] [OPTIONS]

Builds CUDA for the CPU simulator. More files may be .cu, .cpp, .c, .o or .a.

  -I DIR, -D NAME, -U NAME, -include FILE, -isystem DIR, -std=c++NN, -L DIR, -l NAME,
  -Xcompiler FLAGS, -Xlinker FLAGS, -x cu, -c
                         as for nvcc; its options for GPU code (-arch ...) are ignored
  --translate            write one file's translation to C++, and stop
  --depfile FILE         list the files that were read, for Make or Ninja
  --depfile-target NAME  the rule's target in that list, if not the output's path
  --verbose              show each command

Exit status: 0 built, 1 compile error, 2 bad option or missing file, 77 needs a real GPU.
)";

namespace {

using Names = std::initializer_list<std::string_view>;

// These steer the making of GPU code, or set what the simulator must choose for itself.
const Names ignored_flags = {"-g",
                             "--debug",
                             "-G",
                             "--device-debug",
                             "-lineinfo",
                             "--generate-line-info",
                             "-m64",
                             "-pg",
                             "-use_fast_math",
                             "--use_fast_math",
                             "-extended-lambda",
                             "--extended-lambda",
                             "-expt-extended-lambda",
                             "--expt-extended-lambda",
                             "-expt-relaxed-constexpr",
                             "--expt-relaxed-constexpr",
                             "-res-usage",
                             "--resource-usage",
                             "-keep",
                             "--keep",
                             "-Wno-deprecated-gpu-targets",
                             "-allow-unsupported-compiler",
                             "--allow-unsupported-compiler",
                             "-forward-unknown-to-host-compiler",
                             "--extra-device-vectorization",
                             "-restrict",
                             "--restrict"};
const Names ignored_options = {"-arch",
                               "--gpu-architecture",
                               "-code",
                               "--gpu-code",
                               "-gencode",
                               "--generate-code",
                               "-rdc",
                               "--relocatable-device-code",
                               "-O",
                               "--optimize",
                               "-Xptxas",
                               "--ptxas-options",
                               "-Xcudafe",
                               "-Xnvlink",
                               "-Xfatbin",
                               "-maxrregcount",
                               "--maxrregcount",
                               "-ccbin",
                               "--compiler-bindir",
                               "-cudart",
                               "--cudart",
                               "-default-stream",
                               "--default-stream",
                               "-ftz",
                               "--ftz",
                               "-fmad",
                               "--fmad",
                               "-prec-div",
                               "--prec-div",
                               "-prec-sqrt",
                               "--prec-sqrt",
                               "-t",
                               "--threads",
                               "-Werror",
                               "--Werror",
                               "-diag-suppress",
                               "--diag-suppress"};

class ArgumentReader {
 public:
  explicit ArgumentReader(const Arguments& arguments) : arguments_(arguments) {}

  bool done() const { return next_ == arguments_.size(); }
  const std::string& take() { return arguments_[next_++]; }

  bool take_flag(Names names) {
    if (std::find(names.begin(), names.end(), arguments_[next_]) == names.end()) return false;
    ++next_;
    return true;
  }

  // Reads `-name value`, `-name=value` or, for a name of one letter, `-nvalue`.
  std::optional<std::string> take_option(Names names) {
    const std::string& argument = arguments_[next_];
    for (const std::string_view name : names) {
      if (argument.compare(0, name.size(), name) != 0) continue;
      if (argument.size() == name.size()) {
        ++next_;
        if (done()) throw Error(Status::bad_input, "cudasim: " + argument + " needs a value");
        return take();
      }
      if (argument[name.size()] == '=') return take().substr(name.size() + 1);
      if (name.size() == 2) return take().substr(2);
    }
    return std::nullopt;
  }

 private:
  const Arguments& arguments_;
  size_t next_ = 0;
};

Arguments split_list(std::string list) {
  std::replace(list.begin(), list.end(), ',', ' ');
  std::istringstream stream(list);
  Arguments items;
  for (std::string item; stream >> item;) items.push_back(item);
  return items;
}

// A folder that holds a toolkit may hold other libraries too, so it is searched, but last.
void add_include_folder(const std::string& flag, const std::string& folder, Arguments& flags) {
  flags.insert(flags.end(), {is_toolkit_folder(folder) ? "-idirafter" : flag, folder});
}

bool read_driver_option(ArgumentReader& reader, Options& options) {
  if (reader.take_flag({"-h", "--help"})) {
    options.goal = Options::Goal::help;
  } else if (reader.take_flag({"--translate"})) {
    options.goal = Options::Goal::translation;
  } else if (reader.take_flag({"-c", "--compile", "-dc", "--device-c"})) {
    options.goal = Options::Goal::object;
  } else if (reader.take_flag({"-v", "--verbose"})) {
    options.verbose = true;
  } else if (const auto output = reader.take_option({"-o", "--output-file"})) {
    options.output = *output;
  } else if (const auto depfile = reader.take_option({"--depfile"})) {
    options.depfile = *depfile;
  } else if (const auto target = reader.take_option({"--depfile-target"})) {
    options.depfile_target = *target;
  } else if (const auto language = reader.take_option({"-x", "--x"})) {
    options.all_sources_are_cuda = *language == "cu";
  } else {
    return false;
  }
  return true;
}

bool read_compiler_option(ArgumentReader& reader, Options& options) {
  Arguments& flags = options.preprocessor_flags;
  if (const auto standard = reader.take_option({"-std", "--std"})) {
    // The simulator's headers need C++17.
    if (*standard != "c++03" && *standard != "c++11" && *standard != "c++14") {
      options.standard = *standard;
    }
  } else if (const auto folder = reader.take_option({"-I", "--include-path"})) {
    add_include_folder("-I", *folder, flags);
  } else if (const auto system_folder = reader.take_option({"-isystem", "--system-include"})) {
    add_include_folder("-isystem", *system_folder, flags);
  } else if (const auto macro = reader.take_option({"-D", "--define-macro"})) {
    flags.push_back("-D" + *macro);
  } else if (const auto unwanted = reader.take_option({"-U", "--undefine-macro"})) {
    flags.push_back("-U" + *unwanted);
  } else if (const auto header = reader.take_option({"-include", "--pre-include"})) {
    flags.insert(flags.end(), {"-include", *header});
  } else if (reader.take_flag({"-w", "--disable-warnings"})) {
    options.host_flags.push_back("-w");
  } else if (const auto list = reader.take_option({"-Xcompiler", "--compiler-options"})) {
    for (const std::string& flag : split_list(*list)) options.host_flags.push_back(flag);
  } else {
    return false;
  }
  return true;
}

bool read_linker_option(ArgumentReader& reader, Options& options) {
  Arguments& flags = options.linker_flags;
  if (const auto folder = reader.take_option({"-L", "--library-path"})) {
    flags.push_back("-L" + *folder);
  } else if (const auto libraries = reader.take_option({"-l", "--library"})) {
    for (const std::string& name : split_list(*libraries)) {
      if (!is_toolkit_library(name)) flags.push_back("-l" + name);
    }
  } else if (const auto list = reader.take_option({"-Xlinker", "--linker-options"})) {
    flags.push_back("-Wl," + *list);
  } else {
    return false;
  }
  return true;
}

}  // namespace

Options parse_options(const Arguments& arguments) {
  Options options;
  for (ArgumentReader reader(arguments); !reader.done();) {
    if (reader.take_flag(ignored_flags) || reader.take_option(ignored_options)) continue;
    if (read_driver_option(reader, options) || read_compiler_option(reader, options) ||
        read_linker_option(reader, options)) {
      continue;
    }
    const std::string& argument = reader.take();
    if (argument.empty() || argument.front() == '-') {
      throw Error(Status::bad_input,
                  "cudasim: unknown option " + argument + "; see cudasim --help");
    }
    options.inputs.push_back(argument);
  }
  return options;
}

}  // namespace cudasim::compiler
