#include "driver/rewrites/rewrites.h"

#include <filesystem>

#include "driver/rewrites/macros.h"
#include "driver/text.h"

namespace cudasim::driver {
namespace {

constexpr int deepest_macro = 4;

Rewrite rewrite_for(const Diagnostic& error) {
  if (contains(error.words, "initialization is not supported for __shared__")) {
    return rewrite_shared_variable;
  }
  if (contains(error.words, "invalid % escape in inline assembly")) return rewrite_register_names;
  if (matches_any(error.words, "expected?expression expected?'>>>'"))
    return rewrite_spaced_chevrons;
  if (matches_any(error.words, "an?attribute?list?cannot* misplaced?attributes* 'alignas'*cannot*"))
    return rewrite_alignas;
  for (const char* words : {"reference to __global__ function", "call to __global__ function from",
                            "'__cudaPushCallConfiguration' in", "kernel launch from __device__"}) {
    if (contains(error.text, words)) return rewrite_launch;
  }
  return nullptr;
}

}  // namespace

bool Rewrites::mend(const Diagnostics& errors, const Files& files_read) {
  bool mended = false;
  for (const Diagnostic& error : errors) mended |= mend(error, files_read);
  return mended;
}

bool Rewrites::mend_casts(const Files& files_read) {
  bool mended = false;
  for (const std::string& path : files_read) {
    if (!is_library_file(path)) mended |= rewrite_reference_casts(open(path));
  }
  return mended;
}

// The construct may be written in a macro that the refused line uses.
bool Rewrites::mend(const Diagnostic& error, const Files& files_read) {
  const Rewrite rewrite = rewrite_for(error);
  if (!rewrite) return false;
  std::vector<Position> positions = {error.position};
  for (const Remark& note : error.notes) {
    if (starts_with(note.words, "expanded from")) positions.push_back(note.position);
  }
  for (const Position& position : positions) {
    if (!std::filesystem::is_regular_file(position.file)) continue;
    SourceFile& file = open(position.file);
    const size_t offset = file.offset_of(position);
    if (rewrite(file, offset) || mend_in_macro(rewrite, file, offset, files_read, 1)) return true;
  }
  return false;
}

bool Rewrites::mend_in_macro(Rewrite rewrite, const SourceFile& file, size_t offset,
                             const Files& files_read, int depth) {
  const MacroArgument argument = macro_argument_at(file, offset);
  if (argument.macro.empty() || depth > deepest_macro) return false;
  bool mended = false;
  for (const std::string& path : files_read) {
    if (is_library_file(path)) continue;
    SourceFile& definer = open(path);
    for (const size_t use : uses_of(argument, definer)) {
      mended |=
          rewrite(definer, use) || mend_in_macro(rewrite, definer, use, files_read, depth + 1);
    }
  }
  return mended;
}

SourceFile& Rewrites::open(const std::string& path) {
  const std::string name = std::filesystem::canonical(path);
  const auto known = files_.find(name);
  return known != files_.end() ? known->second
                               : files_.emplace(name, read_file(name)).first->second;
}

Arguments Rewrites::flags() const {
  Arguments flags;
  for (const auto& [path, file] : files_) {
    if (!file.is_changed()) continue;
    const std::string copy = workshop_.new_file(".cu", file.changed_text());
    flags.insert(flags.end(), {"-Xclang", "-remap-file", "-Xclang", path + ';' + copy});
  }
  return flags;
}

}  // namespace cudasim::driver
