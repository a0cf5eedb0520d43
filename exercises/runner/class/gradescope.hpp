// An autograder for Gradescope: the package that a teacher uploads, and what runs inside it.
#pragma once

#include "runner/catalogue.hpp"

namespace runner {

// With no exercises, it takes all that the simulator grades. It holds no solutions.
void write_gradescope_package(const Catalogue& catalogue, Exercises exercises, const fs::path& zip);

// Grades one submission on every exercise in the catalogue, into Gradescope's results.json.
void autograde(const Catalogue& catalogue, const fs::path& submission, const fs::path& results);

}  // namespace runner
