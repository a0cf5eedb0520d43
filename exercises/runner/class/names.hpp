// What the name of a file or a folder says: whose it is, and which exercise it answers.
#pragma once

#include <optional>

#include "runner/catalogue.hpp"

namespace runner {

// What Canvas or Moodle has put before a student's own name for a file.
struct Label {
  std::string student, id;
  std::string own_name;  // empty for a folder
};
std::optional<Label> read_label(const std::string& name, bool is_folder);

// Notepad may add .txt.
bool is_cuda_file(const std::string& name);

struct Match {
  const Exercise* exercise = nullptr;
  bool is_exact = false;  // or else the name holds other words too
};
// Letter case, punctuation and a mark of a copy, such as " (1)", make no difference.
Match match_exercise(const std::string& name, const Catalogue& catalogue);

// Its letters and digits, in lower case: "O'Neill, Ó." gives "oneilló".
std::string squashed(const std::string& name);

}  // namespace runner
