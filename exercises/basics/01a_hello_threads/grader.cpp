#include "grader.hpp"

#include <set>
#include <sstream>

void solve(int blocks, int block_threads);

namespace grader {
namespace {

using Lines = std::multiset<std::string>;

Lines lines_of(const std::string& text) {
  Lines lines;
  std::istringstream stream(text);
  for (std::string line; std::getline(stream, line);) lines.insert(line);
  return lines;
}

// Each block numbers its threads from block * step.
Lines greetings(int blocks, int block_threads, int step = 0) {
  Lines lines;
  for (int block = 0; block < blocks; ++block) {
    for (int thread = 0; thread < block_threads; ++thread) {
      lines.insert(format("block %d, thread %d", block, block * step + thread));
    }
  }
  return lines;
}

const char* cause_of(const Lines& printed, int blocks, int block_threads) {
  if (printed == greetings(block_threads, blocks)) {
    return "blocks and threads are swapped, in the launch or in printf. Blocks come first.";
  }
  if (printed == greetings(blocks, block_threads, block_threads)) {
    return "that is the thread's id in the whole grid. Its place in its block is threadIdx.x.";
  }
  if (printed.size() != size_t(blocks) * block_threads) {
    return "the number of lines is wrong. Launch <<<blocks, block_threads>>>, and let each thread "
           "print once.";
  }
  return "the wording or a number differs. Mind the spaces and the comma, and print blockIdx.x and "
         "threadIdx.x.";
}

void try_launch(Trial& trial, int blocks, int block_threads) {
  trial.rule("the lines do not come from a thread each. Let each thread print its own.",
             [=](const Activity& did) {
               const size_t lines = size_t(blocks) * block_threads;
               size_t busy_threads = 0;
               for (const Activity::Launch& launch : did.launches)
                 busy_threads += launch.busy_threads;
               return busy_threads >= lines && did.executed("call.vprintf").threads >= lines;
             });
  const std::string text = trial.run_and_read_stdout([&] { solve(blocks, block_threads); });
  trial.require(!text.empty(), "Nothing was printed.",
                "the kernel has no printf yet, or solve() does not launch it.");
  trial.require(text.back() == '\n', "The last line has no end.",
                "printf adds no newline. End its text with \\n.");

  const Lines printed = lines_of(text), wanted = greetings(blocks, block_threads);
  const char* cause = cause_of(printed, blocks, block_threads);
  for (const std::string& line : printed) {
    trial.require(wanted.count(line) == 1, "No thread should print \"" + line + "\".", cause);
  }
  for (const std::string& line : wanted) {
    trial.require(
        printed.count(line) == 1,
        format("\"%s\" is printed %zu times, not once.", line.c_str(), printed.count(line)), cause);
  }
}

}  // namespace

void set_exam(Exam& exam) {
  for (const auto& launch : {std::pair{1, 1}, {2, 3}, {1, 5}, {5, 1}, {3, 40}, {2, 1024}}) {
    exam.add(format("blocks = %d, block_threads = %d", launch.first, launch.second),
             [=](Trial& trial) { try_launch(trial, launch.first, launch.second); });
  }
}

}  // namespace grader
