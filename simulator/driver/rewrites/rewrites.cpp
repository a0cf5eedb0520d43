#include "driver/rewrites/rewrites.h"

#include <filesystem>

#include "driver/text.h"

namespace cudasim::driver {
namespace {

using Rewrite = bool (*)(SourceFile&, size_t);

Rewrite rewrite_for(const Diagnostic& error) {
  if (contains(error.words, "initialization is not supported for __shared__")) {
    return rewrite_shared_variable;
  }
  if (contains(error.words, "invalid % escape in inline assembly")) return rewrite_register_names;
  for (const char* words : {"reference to __global__ function", "call to __global__ function from",
                            "'__cudaPushCallConfiguration' in", "kernel launch from __device__"}) {
    if (contains(error.text, words)) return rewrite_launch;
  }
  return nullptr;
}

}  // namespace

bool Rewrites::mend(const Diagnostics& errors) {
  bool mended = false;
  for (const Diagnostic& error : errors) mended |= mend(error);
  return mended;
}

// The construct may be written in a macro that the refused line uses.
bool Rewrites::mend(const Diagnostic& error) {
  const Rewrite rewrite = rewrite_for(error);
  if (!rewrite) return false;
  std::vector<Position> positions = {error.position};
  for (const Remark& note : error.notes) {
    if (starts_with(note.words, "expanded from")) positions.push_back(note.position);
  }
  for (const Position& position : positions) {
    if (!std::filesystem::is_regular_file(position.file)) continue;
    const std::string path = std::filesystem::canonical(position.file);
    SourceFile& file = files_.try_emplace(path, read_file(path)).first->second;
    if (rewrite(file, file.offset_of(position))) return true;
  }
  return false;
}

Arguments Rewrites::flags() const {
  Arguments flags;
  for (const auto& [path, file] : files_) {
    const std::string copy = workshop_.new_file(".cu", file.changed_text());
    flags.insert(flags.end(), {"-Xclang", "-remap-file", "-Xclang", path + ';' + copy});
  }
  return flags;
}

}  // namespace cudasim::driver
