// The sheets, such as exercises/basics.md: each holds the exercises of the folder of its name.
#pragma once

#include "runner/catalogue.hpp"

namespace runner {

// Keeps the text before the first lesson, and the concept questions.
void write_sheets(const Catalogue& catalogue);

// Throws if one differs from what write_sheets would make of it.
void check_sheets(const Catalogue& catalogue);

}  // namespace runner
