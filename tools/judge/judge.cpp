// Compiles one answer with its exercise's grader, runs it under limits, and explains the outcome.
// `ladder check` calls it once for the simulator and once for the GPU.
#include <algorithm>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <optional>

#include "common/status.hpp"
#include "grader/protocol.hpp"
#include "medals.hpp"
#include "process.hpp"
#include "transcript.hpp"

namespace judge {
namespace {

using grader::protocol::Kind;
using ladder::format, ladder::Status;

constexpr const char* usage =
    "usage: judge RECIPE ANSWER.cu [--rival SOLUTION_PROGRAM] [--compile-only]";
constexpr double compile_seconds = 60;

struct Request {
  std::string place;  // "the simulator" or "the GPU": the recipe's first line
  Words compiler;     // and its other lines, with ANSWER for the file
  std::string answer, rival;
  bool compile_only = false;
  double case_seconds = 10;
};

Request parse(const Words& arguments) {
  if (arguments.size() < 2) throw ladder::BadInput(usage);
  Request request;
  std::ifstream recipe(arguments[0]);
  std::getline(recipe, request.place);
  for (std::string word; std::getline(recipe, word);) request.compiler.push_back(word);
  if (request.compiler.empty()) throw ladder::BadInput("cannot read the recipe " + arguments[0]);
  request.answer = arguments[1];
  if (!std::filesystem::is_regular_file(request.answer) || !std::ifstream(request.answer)) {
    throw ladder::BadInput("cannot read " + request.answer);
  }
  for (size_t i = 2; i < arguments.size(); ++i) {
    if (arguments[i] == "--compile-only") {
      request.compile_only = true;
    } else if (arguments[i] == "--rival" && i + 1 < arguments.size()) {
      request.rival = std::filesystem::absolute(arguments[++i]);
    } else {
      throw ladder::BadInput(usage);
    }
  }
  if (const char* text = std::getenv("LADDER_TIME_LIMIT"); text && *text) {
    char* end = nullptr;
    request.case_seconds = std::strtod(text, &end);
    if (*end || !(request.case_seconds > 0)) {
      throw ladder::BadInput(format("LADDER_TIME_LIMIT is '%s', not a number of seconds", text));
    }
  }
  return request;
}

// For a slip that the compiler's message does not explain. Otherwise empty.
std::string cause_of_compile_error(const std::string& line) {
  const auto has = [&](const char* text) { return line.find(text) != line.npos; };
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

// What a grader has said, and what was printed during its latest case.
struct Run {
  std::optional<Kind> verdict;
  size_t cases_begun = 0;
  std::string case_name, likely_cause, obstacle;
  Words problems;
  Transcript printed;
  double milliseconds = 0;
  Ending ending{};

  // Returns true at the start of a case.
  bool take(const std::string& line) {
    const size_t at = line.rfind(grader::protocol::marker);
    if (at != 0 && !verdict) printed.add(line.substr(0, at));
    const size_t kind_at = at + grader::protocol::marker.size();
    if (at == line.npos || kind_at == line.size()) return false;

    const auto kind = static_cast<Kind>(line[kind_at]);
    const std::string text = line.substr(kind_at + 1);
    switch (kind) {
      case Kind::next_case:
        case_name = text;
        printed = {};
        ++cases_begun;
        return true;
      case Kind::problem:
        problems.push_back(text);
        break;
      case Kind::likely_cause:
        likely_cause += text;
        break;
      case Kind::time:
        milliseconds += std::strtod(text.c_str(), nullptr);
        break;
      case Kind::cannot_run:
        obstacle = text;
        [[fallthrough]];
      case Kind::passed:
      case Kind::failed:
        if (!verdict) verdict = kind;
        break;
    }
    return false;
  }
};

class Judge {
 public:
  explicit Judge(Request request) : request_(std::move(request)), answer_(request_.answer) {}

  Status grade() {
    const std::string program = scratch_.path() / "answer";
    if (const Status status = compile(program); status != Status::verified) return status;
    if (request_.compile_only) return Status::verified;

    Run run = run_grader(program);
    if (run.verdict == Kind::cannot_run) return skip(run.obstacle);
    if (!run.verdict || (run.verdict == Kind::passed && !run.ending.succeeded())) {
      explain_ending(run);
      return fail(run);
    }
    if (run.verdict == Kind::failed) return fail(run);

    std::printf("PASS on %s: %zu cases.\n", request_.place.c_str(), run.cases_begun);
    if (run.milliseconds > 0 && !request_.rival.empty()) {
      const Run rival = run_grader(request_.rival);
      if (rival.milliseconds > 0)
        std::puts(describe_medal(run.milliseconds, rival.milliseconds).c_str());
    }
    return Status::verified;
  }

 private:
  Status compile(const std::string& program) {
    Words command = request_.compiler;
    std::replace(command.begin(), command.end(), std::string("ANSWER"), answer_.path());
    command.insert(command.end(), {"-o", program});
    Transcript messages;
    std::string missing_function, cause;
    const Ending ending =
        supervise({command, scratch_.path(), compile_seconds, true}, [&](const std::string& line) {
          const size_t at = line.find("solve(");
          if (line.find("undefined") < at && at != line.npos) {
            missing_function = line.substr(at, line.rfind(')') + 1 - at);
          }
          if (cause.empty()) cause = cause_of_compile_error(line);
          messages.add(line);
          return false;
        });
    if (ending.succeeded()) {
      warnings_ = messages.lines();
      return Status::verified;
    }
    if (ending.how == Ending::How::exited && ending.code == int(Status::cannot_run)) {
      return skip(messages.lines().empty() ? "" : messages.lines().back());
    }

    std::printf("FAIL on %s: it does not compile.\n", request_.place.c_str());
    if (!missing_function.empty()) {
      say_cause(
          "the file has no function " + missing_function +
          ". Keep the starter's signature exactly, with no static, __global__ or extern \"C\".");
    } else if (ending.how != Ending::How::exited) {
      say_cause("the compiler ran out of time or memory.");
    } else {
      for (const std::string& line : messages.lines()) show(line);
      if (!cause.empty()) say_cause(cause);
    }
    return Status::wrong;
  }

  Run run_grader(const std::string& program) const {
    Run run;
    run.ending = supervise({{program, answer_.path()}, scratch_.path(), request_.case_seconds},
                           [&](const std::string& line) { return run.take(line); });
    return run;
  }

  // For a program that ended without a verdict, or badly after one.
  void explain_ending(Run& run) const {
    const auto explain = [&](const std::string& problem, const std::string& cause) {
      run.problems.push_back(problem);
      run.likely_cause = cause;
    };
    const auto [how, code] = run.ending;
    if (run.verdict) run.case_name.clear();
    if (how == Ending::How::out_of_time) {
      explain(format("It did not finish within the time limit of %g s.", request_.case_seconds),
              "an endless loop. Check that each loop's variable moves towards its end: doubling 0 "
              "gives 0, and an unsigned value is never below 0.");
    } else if (how == Ending::How::out_of_memory) {
      explain("It used too much memory.", "a loop that allocates or prints without end.");
    } else if (how == Ending::How::signalled) {
      explain(format("It crashed: %s.", strsignal(code)),
              code == SIGABRT  ? "a failed assert, an uncaught exception or a damaged heap."
              : code == SIGFPE ? "an integer division by zero in host code."
                               : "host code follows a device pointer, or a bad one.");
    } else if (run.verdict) {
      explain("Every case passed, but the program then failed as it ended.",
              "a fault in the destructor of a static or global variable.");
    } else if (code == 0) {
      explain("The program exited with status 0 before the grader had seen the result.",
              "a call to exit(). solve() must return.");
    } else {
      explain(
          format("The program exited with status %d before the grader had seen the result.", code),
          "the error above, or else a call to exit(). solve() must return.");
    }
  }

  Status skip(const std::string& reason) const {
    std::printf("SKIP on %s: %s\n", request_.place.c_str(), answer_.tidy(reason).c_str());
    return Status::cannot_run;
  }

  Status fail(const Run& run) const {
    std::printf("FAIL on %s%s%s.\n", request_.place.c_str(),
                run.case_name.empty() ? "" : ". The smallest failing case is ",
                run.case_name.c_str());
    for (const std::string& line : warnings_) show(line);
    for (const Words& lines : {run.printed.lines(), run.problems}) {
      for (const std::string& line : lines) {
        show(line);
        if (const std::string source = answer_.quote(line); !source.empty()) show(source);
      }
    }
    if (!run.likely_cause.empty()) say_cause(run.likely_cause);
    return Status::wrong;
  }

  // Indented, so that nothing an answer prints can pass for a verdict.
  void show(const std::string& line) const { std::printf("  %s\n", answer_.tidy(line).c_str()); }

  void say_cause(const std::string& cause) const {
    std::printf("Likely cause: %s\n", answer_.tidy(cause).c_str());
  }

  Request request_;
  Answer answer_;
  ScratchFolder scratch_;
  Words warnings_;
};

}  // namespace
}  // namespace judge

int main(int argc, char** argv) {
  judge::catch_interruptions();
  try {
    return static_cast<int>(judge::Judge(judge::parse({argv + 1, argv + argc})).grade());
  } catch (const ladder::Error& error) {
    std::fprintf(stderr, "ladder: %s\n", error.what());
    return static_cast<int>(error.status);
  } catch (const judge::Interrupted& interruption) {
    std::signal(interruption.signal, SIG_DFL);
    return std::raise(interruption.signal);
  }
}
