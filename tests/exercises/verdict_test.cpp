// Scores, medals and the small readers behind a verdict.
#include <random>

#include "runner/judge/compiling.hpp"
#include "runner/judge/report.hpp"
#include "runner/terminal.hpp"
#include "runner_test.hpp"

namespace runner {
namespace {

// Of ten cases, the first `right` are right. `spoil` changes the first.
Verdict verdict_with(size_t right, const std::function<void(Step&)>& spoil = [](Step&) {}) {
  Stage stage{Place::simulator};
  stage.cases = 10;
  for (size_t i = 0; i < stage.cases; ++i) {
    stage.steps.push_back({"n", true, i < right ? Step::Values::right : Step::Values::wrong});
  }
  spoil(stage.steps[0]);
  return {"a.cu", "", {stage}};
}

TEST(Score, AddsUpItsParts) {
  const auto slow = [](Step& step) { step.limits.push_back({"sectors", 9, 8, "Slow."}); };
  const auto racy = [](Step& step) { step.findings.emplace_back(); };
  EXPECT_EQ(verdict_with(10).score(), 100);
  EXPECT_EQ(verdict_with(10, slow).score(), 75);
  Verdict starter = verdict_with(10, slow);
  starter.is_starter = true;
  EXPECT_EQ(starter.score(), 10);
  EXPECT_EQ(verdict_with(10, racy).score(), 75);
  EXPECT_EQ(verdict_with(5).score(), 55);
  EXPECT_EQ(verdict_with(0).score(), 10);
  EXPECT_EQ(Verdict{}.score(), 0);
  EXPECT_EQ((Verdict{"", "", {{Place::gpu, "too old"}}}.score()), std::nullopt);

  Verdict by_host = verdict_with(10);
  by_host.stages[0].steps.emplace_back().problems = {"The host made it."};
  EXPECT_EQ(by_host.score(), 10);
  Verdict forged = verdict_with(10);
  forged.stages[0].refusal = {Refusal::Kind::forged_record};
  EXPECT_EQ(forged.score(), 0);
}

TEST(Score, IsFullOnlyForAPass) {
  std::mt19937 random(1);
  for (int i = 0; i < 500; ++i) {
    Verdict verdict = verdict_with(9 + random() % 2);
    std::vector<Step>& steps = verdict.stages[0].steps;
    steps.emplace_back();
    Step& step = steps[random() % steps.size()];
    if (random() % 4 == 0) step.ending = Ending{};
    if (random() % 4 == 0) step.findings.emplace_back();
    if (random() % 4 == 0) step.limits.push_back({"", 1.0 * (random() % 3), 1, ""});
    EXPECT_EQ(verdict.score() == 100, verdict.result() == Result::pass);
  }
}

TEST(Verdict, APassStandsWhereTheGpuIsTooOld) {
  Verdict verdict = verdict_with(10);
  verdict.stages.push_back({Place::gpu, "it needs sm_75"});
  EXPECT_EQ(report_of(verdict),
            "PASS on the simulator: 10 cases.\nSKIP on the GPU: it needs sm_75\n");
  EXPECT_EQ(verdict.result(), Result::pass);
  EXPECT_EQ(verdict.medal(), "");
}

TEST(Medals, FollowTheRatio) {
  EXPECT_PRED2(contains, describe_race({0.5, 1}), "Medal: gold.");
  EXPECT_PRED2(contains, describe_race({2.19, 2}), "Medal: gold.");
  EXPECT_PRED2(contains, describe_race({1.2, 1}), "Medal: silver.");
  EXPECT_PRED2(contains, describe_race({1.2, 1}), "For gold, reach 1.1 times.");
  EXPECT_PRED2(contains, describe_race({3, 1}), "Medal: bronze.");
  EXPECT_PRED2(contains, describe_race({3.1, 1}), "Medal: none.");
  EXPECT_PRED2(contains, describe_race({3.1, 1}), "For bronze, reach 3 times.");
}

TEST(Answer, IsEmptyOnlyIfSolveIs) {
  for (const char* source :
       {"", "#include <cudnn.h>", "void solve(int) { /* } */ }",
        "void solve();\nvoid solve ( ) {\n// to do\n}\nint main() { solve(); }"}) {
    EXPECT_TRUE(plainly_does_nothing(source)) << source;
  }
  for (const char* source : {"void solve() { f(); }", "#include \"mine.cuh\"", "MAKE(solve)",
                             "void presolve() {}\nvoid solve() { presolve(); }"}) {
    EXPECT_FALSE(plainly_does_nothing(source)) << source;
  }
}

TEST(Compiling, ReadsARuleForMake) {
  EXPECT_EQ(prerequisites("a.o : my\\ a.cu \\\n  b\\#$$.h c\n"), (Words{"my a.cu", "b#$.h", "c"}));
}

TEST(Terminal, WrapsProseAndLeavesCode) {
  EXPECT_EQ(wrapped("// aa bb cc\n  aa bb cc\n    aa bb cc\n", 8),
            "// aa bb\n// cc\n  aa bb\n  cc\n    aa bb cc\n");
}

}  // namespace
}  // namespace runner
