#include "driver/options.h"

#include <algorithm>
#include <optional>
#include <sstream>

#include "driver/error.h"
#include "driver/toolkit.h"

namespace cudasim::driver {

const char* const usage = R"(usage: cudasim FILE.cu [MORE FILES] [-o PROGRAM] [OPTIONS]

Builds CUDA for the CPU simulator. More files may be .cu, .cpp, .c, .o or .a.

  -I DIR, -D NAME, -U NAME, -include FILE, -isystem DIR, -std=c++NN, -L DIR, -l NAME,
  -Xcompiler FLAGS, -Xlinker FLAGS, -x cu, -c, -fmad=false, --expt-relaxed-constexpr,
  --default-stream per-thread
                         as for nvcc; its other options for GPU code (-arch ...) are ignored
  --arch sm_NN           the GPU to simulate: sm_75, sm_80, sm_86, sm_89 or sm_90 (the default)
  --ptx                  write one file's device code, and stop
  --depfile FILE         list the files that were read, for Make or Ninja
  --depfile-target NAME  the rule's target in that list, if not the output's path
  --stubs FILE.o         with -c: also write what to link last, for CUDA calls that are missing
  --verbose              show each command

CUDASIM_ARCH is the default for --arch, CUDASIM_CLANG names the clang++ to use, and CUDASIM_CCCL a
folder that holds thrust/, cub/ and cuda/, which are otherwise fetched when first needed.

Exit status: 0 built, 1 compile error, 2 bad option or missing file, 77 needs a GPU or a package.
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
                               "-ftz",
                               "--ftz",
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

void require_one_of(const std::string& setting, const std::string& value, Names choices) {
  if (std::find(choices.begin(), choices.end(), value) != choices.end()) return;
  std::string list;
  for (const std::string_view choice : choices)
    list.append(list.empty() ? "" : ", ").append(choice);
  throw Error(Status::bad_input,
              "cudasim: " + setting + " must be one of " + list + ", not '" + value + "'");
}

// A folder that holds a toolkit may hold other libraries too, so it is searched, but last.
void add_include_folder(const std::string& flag, const std::string& folder, Arguments& flags) {
  flags.insert(flags.end(), {is_toolkit_folder(folder) ? "-idirafter" : flag, folder});
}

bool read_driver_option(ArgumentReader& reader, Options& options) {
  if (reader.take_flag({"-h", "--help"})) {
    options.goal = Options::Goal::help;
  } else if (reader.take_flag({"-ptx", "--ptx"})) {
    options.goal = Options::Goal::image;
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
  } else if (const auto stubs = reader.take_option({"--stubs"})) {
    options.stubs = *stubs;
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

int parse_arch(const std::string& source, const std::string& name) {
  require_one_of(source, name, {"sm_75", "sm_80", "sm_86", "sm_89", "sm_90"});
  return std::stoi(name.substr(3));
}

bool read_device_option(ArgumentReader& reader, Options& options) {
  if (const auto arch = reader.take_option({"--arch"})) {
    options.arch = parse_arch("--arch", *arch);
  } else if (const auto fused = reader.take_option({"-fmad", "--fmad"})) {
    require_one_of("--fmad", *fused, {"true", "false"});
    options.fuses_products = *fused == "true";
  } else if (reader.take_flag({"-expt-relaxed-constexpr", "--expt-relaxed-constexpr"})) {
    options.relaxed_constexpr = true;
    options.preprocessor_flags.emplace_back("-D__CUDACC_RELAXED_CONSTEXPR__");
  } else if (const auto stream = reader.take_option({"-default-stream", "--default-stream"})) {
    require_one_of("--default-stream", *stream, {"legacy", "null", "per-thread"});
    if (*stream == "per-thread") {
      options.preprocessor_flags.emplace_back("-DCUDA_API_PER_THREAD_DEFAULT_STREAM");
    }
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
        read_device_option(reader, options) || read_linker_option(reader, options)) {
      continue;
    }
    const std::string& argument = reader.take();
    if (argument.empty() || argument.front() == '-') {
      throw Error(Status::bad_input,
                  "cudasim: unknown option " + argument + "; see cudasim --help");
    }
    options.inputs.push_back(argument);
  }
  if (options.arch == 0) {
    const std::string name = environment("CUDASIM_ARCH");
    options.arch = parse_arch("CUDASIM_ARCH", name.empty() ? "sm_90" : name);
  }
  return options;
}

}  // namespace cudasim::driver
