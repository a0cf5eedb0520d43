#include "runner/workspace.hpp"

namespace runner {

void Workspace::start(const Exercise& exercise) const {
  if (!is_taken(answer(exercise))) write(answer(exercise), read_bytes(exercise.starter));
  write(progress_ / "current", exercise.name + '\n');
}

void Workspace::record_pass(const Exercise& exercise, const std::string& answer,
                            const std::string& medal) const {
  write(record(exercise, "passed"), answer);
  write(record(exercise, "medal"), medal.empty() ? "" : medal + '\n');
}

size_t Workspace::reveal_hint(const Exercise& exercise) const {
  const fs::path file = record(exercise, "hints");
  const size_t seen = std::strtoul(contents_if_any(file).c_str(), nullptr, 10);
  const size_t shown = seen < exercise.hints.size() ? seen + 1 : exercise.hints.size();
  write(file, std::to_string(shown) + '\n');
  return shown;
}

// A full disk leaves the old file or none, and never a part of the new one.
void Workspace::write(const fs::path& file, const std::string& contents) const {
  std::error_code error;
  fs::create_directories(progress_, error);
  if (error) {
    throw BadInput("cannot write to " + folder_.string() + ": " + error.message() +
                   "; set LADDER_WORK_DIR to a folder that you can write to");
  }
  ladder::write_file(file, contents);
}

}  // namespace runner
