#include "runner/judge/compiling.hpp"

namespace runner {
namespace {

constexpr double compile_seconds = 60;

// For a slip that the compiler's message does not explain. Otherwise empty.
std::string cause_of_compile_error(const std::string& line) {
  const auto has = [&](const char* text) { return contains(line, text); };
  // Clang may say this in a note.
  const size_t host = line.find("__host__ function");
  if (host != line.npos && (line.find("__global__ function", host) != line.npos ||
                            line.find("__device__ function", host) != line.npos)) {
    return "code on the GPU calls a host function. Mark a function of your own __device__, and use "
           "CUDA's min, max and printf in place of std::min, std::max and std::cout.";
  }
  if (!has("error")) return "";
  if (has("CUDA_CHECK") && (has("declared") || has("undefined"))) {
    return "CUDA_CHECK is the lessons' own macro, and no part of CUDA. Copy it from lesson 03 with "
           "check_cuda, or leave it out: the grader reports a call that fails.";
  }
  if (has("invalid operands") && has("('void (")) {
    return "a launch has three angle brackets on each side: kernel<<<blocks, threads>>>(...).";
  }
  return "";
}

void take_message(const std::string& line, Compilation& compilation) {
  const size_t solve = line.find("solve(");
  if (solve != line.npos && line.find("undefined") < solve) {
    compilation.missing_solve = line.substr(solve, line.rfind(')') + 1 - solve);
  }
  if (compilation.likely_cause.empty()) compilation.likely_cause = cause_of_compile_error(line);
  compilation.messages.add(line);
}

// In this copy of the course, or in a student's own.
bool is_shipped_answer(const fs::path& file) {
  std::error_code absent;
  const fs::path real = fs::canonical(file, absent), folder = real.parent_path();
  if (real.filename() == "solution.cu") return is_file(folder / "exercise.md");
  return real.extension() == ".cu" && ends_with(folder.string(), "/exercises/other_answers");
}

// A compiler that fails for want of room says nothing about the answer.
void check_room(const fs::path& folder, const Transcript& messages) {
  constexpr size_t little_room = 256 << 20;
  const std::string text = joined(messages.lines(), "\n");
  if (contains(text, "No space left on device") && fs::space(folder).available < little_room) {
    throw CannotRun("there is no room to compile in " + folder.parent_path().string() +
                    "; make some, or set TMPDIR to a folder on another disk");
  }
}

}  // namespace

void compile(const Recipe& recipe, const Answer& answer, const fs::path& program, Stage& stage) {
  const fs::path& folder = answer.scratch_folder();
  const std::string rule = folder / "dependencies";
  Words command;
  for (const std::string& word : recipe.command) {
    append(command, word == "ANSWER" ? answer.compiler_words() : Words{word});
  }
  append(command, {"-o", program});
  append(command,
         stage.place == Place::simulator ? Words{"--depfile", rule} : Words{"-MD", "-MF", rule});

  Compilation& compilation = stage.compilation.emplace();
  compilation.ending = supervise({command, folder, compile_seconds, [&](const std::string& line) {
                                    take_message(answer.with_own_names(line), compilation);
                                  }});
  if (compilation.ending.succeeded()) {
    for (const std::string& file : prerequisites(read_bytes(rule, 16 << 20))) {
      if (!is_shipped_answer(folder / file)) continue;
      stage.refusal = {Refusal::Kind::includes_solution, answer.with_own_names(file)};
    }
    return;
  }
  check_room(folder, compilation.messages);
  const Words lines = compilation.messages.lines();
  if (compilation.ending.has_status(Status::cannot_run) && !lines.empty()) {
    stage.obstacle = lines.back();
  }
}

bool calls_any(const fs::path& program, const Words& functions) {
  bool is_called = false;
  const auto take_symbol = [&](const std::string& line) {
    is_called |= is_among(line.substr(0, line.find_first_of("@ ")), functions);
  };
  const Words command = {"nm", "--dynamic", "--undefined-only", "--portability", program};
  if (!supervise({command, program.parent_path(), compile_seconds, take_symbol}).succeeded()) {
    throw CannotRun("nm cannot list the answer's symbols: install the package binutils");
  }
  return is_called;
}

Words prerequisites(const std::string& rule) {
  Words files(1);
  for (size_t at = rule.find(':') + 1; at < rule.size(); ++at) {
    const std::string pair = rule.substr(at, 2);
    if (pair == "\\ " || pair == "\\#" || pair == "$$") {
      files.back() += rule[++at];
    } else if (pair != "\\\n" && rule[at] != ' ' && rule[at] != '\n') {
      files.back() += rule[at];
    } else if (!files.back().empty()) {
      files.emplace_back();
    }
  }
  if (files.back().empty()) files.pop_back();
  return files;
}

}  // namespace runner
