#include "driver/compilation.h"

#include <functional>
#include <utility>

#include "driver/error.h"
#include "driver/missing_features.h"

namespace cudasim::driver {

// One run of clang over the source, which starts at once.
struct Compilation::Pass {
  Pass(const Compilation& file, const Arguments& command, const std::string& extension)
      : output(file.workshop_.new_path(extension)),
        header_log(file.workshop_.new_path(".headers")),
        process(command + file.headers_.flags() + file.rewrites_.flags() +
                    header_log_flags(header_log) + Arguments{file.source_, "-o", output},
                file.workshop_) {}

  std::string output, header_log;
  Process process;
  bool succeeded = false;
  Diagnostics diagnostics;
};

Compilation::Compilation(std::string source, Language language, const Options& options,
                         const Clang& clang, Workshop& workshop)
    : source_(std::move(source)),
      options_(options),
      clang_(clang),
      workshop_(workshop),
      headers_(options, workshop),
      rewrites_(workshop) {
  for (bool done = false; !done;) {
    files_read_ = {full_path(source_)};
    done = language == Language::cuda ? try_cuda() : try_plain(language == Language::c);
  }
}

bool Compilation::try_plain(bool is_c) {
  Pass pass(*this, clang_.plain_pass(is_c), ".o");
  if (!finish(pass)) return false;
  if (!pass.succeeded) fail(pass.diagnostics);
  show(pass.diagnostics);
  objects_ = {pass.output};
  return true;
}

// The host pass is the slower, so the image is made while it runs. It speaks first all the same:
// most errors are found by both passes, and only it gives warnings.
bool Compilation::try_cuda() {
  Pass host(*this, clang_.host_pass(workshop_.new_file(".key", key() + '\0')), ".o");
  Pass device(*this, clang_.device_pass(workshop_.new_file(".txt", library_ignore_list())), ".ll");
  if (!finish(device) || rewrites_.mend_casts(files_read_)) return false;

  const std::string image_object = workshop_.new_path(".o");
  if (device.succeeded) {
    image_ = make_image(read_file(device.output), device.diagnostics, options_, clang_, workshop_);
    assemble(image_, key(), image_object, workshop_);
  }
  if (!finish(host)) return false;
  if (!host.succeeded) fail(host.diagnostics);
  if (!device.succeeded) fail(errors_among(device.diagnostics));
  show(host.diagnostics);
  objects_ = {host.output, image_object};
  return true;
}

// Waits for the pass. False if something was mended, so that its result is of no use.
bool Compilation::finish(Pass& pass) {
  const Outcome outcome = pass.process.wait();
  pass.succeeded = outcome.succeeded;
  pass.diagnostics = parse_diagnostics(outcome.messages);
  const Diagnostics errors = errors_among(pass.diagnostics);
  const Files files = read_header_log(pass.header_log);
  files_read_.insert(files.begin(), files.end());
  return !headers_.supply(errors, files) && !rewrites_.mend(errors, files_read_);
}

void Compilation::fail(const Diagnostics& diagnostics) const {
  const Diagnostics errors = errors_among(diagnostics);
  if (!errors.empty()) refuse_missing_feature(errors.front(), headers_.has_stand_ins());
  show(diagnostics);
  throw Error(Status::compile_error, "");
}

// One file may be compiled twice for a program, with different macros.
std::string Compilation::key() const {
  std::string flags;
  for (const std::string& flag : options_.preprocessor_flags) flags += flag + ' ';
  return full_path(source_) + '#' + std::to_string(std::hash<std::string>()(flags));
}

}  // namespace cudasim::driver
