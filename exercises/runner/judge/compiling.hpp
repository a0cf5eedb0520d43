// Makes an answer into a program, and learns what can be learnt of it without running it.
#pragma once

#include "runner/judge/answer.hpp"
#include "runner/judge/verdict.hpp"

namespace runner {

// Sets the stage's compilation, and its obstacle or refusal if there is one.
void compile(const Recipe& recipe, const Answer& answer, const fs::path& program, Stage& stage);

// Whether a linked program calls any of these functions of a shared library.
bool calls_any(const fs::path& program, const Words& functions);

// The files that a rule for Make depends on.
Words prerequisites(const std::string& rule);

}  // namespace runner
