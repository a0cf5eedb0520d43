// The list of a class's students, and who in a download is who on that list.
#pragma once

#include "runner/class/submissions.hpp"

namespace runner {

struct Enrolled {
  std::string name, id;
  Words spellings;  // squashed: the name in either order, a login, an address
  Words ids;
};

// From a CSV file's text. `file` is for messages.
std::vector<Enrolled> parse_roster(const std::string& text, const std::string& file);

// Gives students the roster's names and ids, and adds those who handed in nothing.
void apply_roster(const std::vector<Enrolled>& roster, std::vector<Student>& students);

}  // namespace runner
