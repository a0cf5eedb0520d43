// The exercises' runner. `ladder` starts it through tools/runner.sh, which says in the environment
// where the builds and the answers are. `ladder help` describes the commands.
#include <CLI/CLI.hpp>
#include <clocale>
#include <csignal>

#include "runner/class/grade.hpp"
#include "runner/class/gradescope.hpp"
#include "runner/judge/report.hpp"
#include "runner/learner.hpp"
#include "runner/sheets.hpp"
#include "runner/terminal.hpp"

namespace runner {
namespace {

struct Options {
  std::string command, name, file, place, package;
  std::optional<std::string> trace;
  Choice choice;
  GradingRequest grading;
  bool only_checks = false;
};

Options parse(int argc, char** argv) {
  Options options;
  CLI::App app;
  app.set_help_flag();
  app.allow_extras()->require_subcommand(1);
  const auto command = [&](const char* name) { return app.add_subcommand(name); };
  const auto with_name = [&](CLI::App* parser) {
    parser->add_option("NAME", options.name);
    return parser;
  };
  const auto with_choice = [&](CLI::App* parser) {
    parser->add_flag("--cpu", options.choice.cpu_only);
    parser->add_flag("--gpu-only", options.choice.gpu_only);
    return parser;
  };

  for (const char* name : {"start", "hint", "solution"}) with_name(command(name));
  CLI::App* check = with_choice(with_name(command("check")));
  check->add_option("--file", options.file);
  check->add_option_function<std::string>("--trace",
                                          [&](const std::string& page) { options.trace = page; });
  with_choice(with_name(command("watch")));
  command("progress");

  CLI::App* grade = with_choice(command("grade"));
  grade->add_option("DIR_OR_ZIP", options.grading.source);
  grade->add_option("NAME", options.grading.exercises);
  grade->add_option("--output", options.grading.output);
  grade->add_option("--roster", options.grading.roster);
  grade->add_option("--gradescope", options.package);

  // These are for tools/exercise_sheets.sh, Gradescope's package and the tests. They build nothing.
  command("sheets")->add_flag("--check", options.only_checks);
  CLI::App* autograde = command("autograde");
  autograde->add_option("SUBMISSION", options.grading.source)->required();
  autograde->add_option("RESULTS", options.file)->required();
  CLI::App* judge = with_name(command("judge"));
  judge->add_option("FILE", options.file)->required();
  judge->add_option("--on", options.place)->required();

  try {
    app.parse(argc, argv);
  } catch (const CLI::ArgumentMismatch& error) {
    const std::string words = error.what();
    throw BadInput(words.substr(0, words.find(':')) + " needs one value");
  } catch (const CLI::ParseError& error) {
    throw BadInput(error.what());
  }
  options.command = app.get_subcommands()[0]->get_name();
  if (const Words extra = app.remaining(/*recurse=*/true); !extra.empty()) {
    throw BadInput(starts_with(extra[0], "-")
                       ? "unknown option " + extra[0] + "; ./ladder help lists them"
                       : options.command + " takes one exercise, and '" + extra[0] + "' is more");
  }
  if (options.trace && options.choice.gpu_only)
    throw BadInput("--trace does not go with --gpu-only");
  return options;
}

Status judge_in_one_place(const Catalogue& catalogue, const Options& options) {
  const Place place = options.place == "gpu"    ? Place::gpu
                      : options.place == "nvcc" ? Place::nvcc
                                                : Place::simulator;
  Machine machine(catalogue, {place != Place::gpu, place == Place::gpu});
  if (place != Place::simulator) machine.assume_prepared();
  const Answer answer(options.file, options.file);
  const Exercise& exercise = catalogue.named(options.name);
  const Verdict verdict{answer.name(),
                        answer.text(),
                        {judge_in(place, machine, exercise, answer, Extent::to_first_failure)}};
  show(report_of_last_stage(verdict));
  return status_of(verdict.result());
}

void write_package(const Catalogue& catalogue, const Options& options) {
  const GradingRequest& grading = options.grading;
  if (!grading.roster.empty() || grading.output != "." || options.choice.gpu_only) {
    throw BadInput("--gradescope does not go with --roster, --output or --gpu-only");
  }
  Words names = grading.exercises;
  if (!grading.source.empty()) names.insert(names.begin(), grading.source);
  write_gradescope_package(catalogue, catalogue.named(names), options.package);
}

Status run(const Options& options) {
  const std::string& command = options.command;
  const Catalogue catalogue = read_catalogue(fs::path(environment("LADDER_BUILD_DIR")) / "cpu");
  seconds_for_a_case();  // refuses a bad setting before any work is done
  Machine machine(catalogue, options.choice);
  Learner learner(machine, environment("LADDER_WORK_DIR"));

  if (command == "check") return learner.check(options.name, options.file, options.trace);
  if (command == "watch") return learner.watch(options.name);
  if (command == "judge") return judge_in_one_place(catalogue, options);
  if (command == "start") learner.start(options.name);
  if (command == "hint") learner.hint(options.name);
  if (command == "solution") learner.solution(options.name);
  if (command == "progress") learner.progress();
  if (command == "sheets") (options.only_checks ? check_sheets : write_sheets)(catalogue);
  if (command == "autograde") autograde(catalogue, options.grading.source, options.file);
  if (command == "grade" && options.package.empty()) grade_class(machine, options.grading);
  if (command == "grade" && !options.package.empty()) write_package(catalogue, options);

  sleep_milliseconds(0);  // a closed pipe ends it quietly
  if (std::fflush(stdout) != 0 || std::ferror(stdout)) throw BadInput("cannot write the output");
  return Status::verified;
}

}  // namespace
}  // namespace runner

int main(int argc, char** argv) {
  std::setlocale(LC_CTYPE, "C.UTF-8");  // for students' names, in archives and on rosters
  runner::catch_interruptions();
  try {
    return static_cast<int>(runner::run(runner::parse(argc, argv)));
  } catch (const ladder::Error& error) {
    runner::say(error.what());
    return static_cast<int>(error.status);
  } catch (const std::filesystem::filesystem_error& error) {
    runner::say(error.path1().string() + ": " + error.code().message());
    return static_cast<int>(ladder::Status::bad_input);
  } catch (const runner::ScriptFailed& failure) {
    return failure.status;
  } catch (const runner::Interrupted& interruption) {
    // Ctrl-C is the ordinary way out of `watch`.
    if (interruption.signal == SIGINT && std::string(argv[1]) == "watch") {
      std::puts("");
      return 128 + SIGINT;
    }
    std::signal(interruption.signal, SIG_DFL);
    return std::raise(interruption.signal);
  }
}
