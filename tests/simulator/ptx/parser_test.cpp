// The PTX parser, on damaged text and on seeded programs with tangled jumps.

#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>
#include <random>
#include <sstream>

#include "promises.h"

namespace cudasim::ptx {
namespace {

std::string sample() {
  std::ostringstream text;
  text << std::ifstream(
              std::filesystem::path(__FILE__).replace_filename("samples/every_construct.ptx"))
              .rdbuf();
  return text.str();
}

Body body_of(std::string_view text) {
  Function function;
  function.body = text;
  Body body = parse_body(function);
  check(function, body);
  return body;
}

std::string repeated(const std::string& text, int times) {
  std::string all;
  for (int i = 0; i < times; ++i) all += text;
  return all;
}

TEST(Ptx, ReadsEveryConstruct) { EXPECT_EQ(parse_and_check(sample()), 3); }

TEST(Ptx, WorksOutConstantsAsC) {
  const std::pair<std::string, std::int64_t> cases[] = {{"(0xf0 & 0xcc) | 0xaa", 0xea},
                                                        {"0xf0 ^ 0xcc & ~0xaa", 0xb4},
                                                        {"1 << 2 + 3", 32},
                                                        {"-64 >> 2", -16},
                                                        {"10 - 3 - 2 * 2", 3},
                                                        {"((7))", 7},
                                                        {"-(1 + 017)", -16}};
  for (const auto& [text, value] : cases) {
    const std::string statement = "op " + text + ";";
    EXPECT_EQ(std::int64_t(body_of(statement).statements.at(0).operands.at(0).value.bits), value)
        << text;
  }
}

TEST(Ptx, ReadsOrRefusesEveryBeginning) {
  const std::string text = sample();
  for (std::size_t size = 0; size < text.size(); ++size) {
    EXPECT_NO_THROW(parse_and_check(text.substr(0, size))) << size;
  }
}

TEST(Ptx, ReadsOrRefusesDamagedText) {
  const std::string whole = sample();
  const std::string pieces[] = {
      "{",   "}", "(", "[",  ";",          ":",           "@",     "|",       "\"",
      "/*",  "-", "0", "0f", "4294967296", " bra outer;", " ret;", " .b128 ", std::string(1, '\0'),
      "\xff"};
  std::mt19937 random(1);
  int read_whole = 0;
  for (int round = 0; round < 3000; ++round) {
    std::string text = whole;
    for (int edits = 1 + int(random() % 3); edits > 0; --edits) {
      const std::size_t at = random() % text.size(), from = random() % whole.size(),
                        length = random() % 40;
      const unsigned edit = random() % 3;
      if (edit == 0) text.erase(at, length % 8);
      if (edit == 1) text.insert(at, whole, from, length);
      if (edit == 2) text.insert(at, pieces[from % std::size(pieces)]);
    }
    ASSERT_NO_THROW(read_whole += parse_and_check(text) == 3) << text;
  }
  EXPECT_GT(read_whole, 100);
  EXPECT_LT(read_whole, 2900);
}

TEST(Ptx, RefusesWhatWouldOverflowItsStack) {
  constexpr int depth = 1000;
  std::string loops;
  for (int i = 0; i < depth; ++i) loops += "L" + std::to_string(i) + ": op;";
  for (int i = depth; i-- > 0;) loops += "@p bra L" + std::to_string(i) + ";";
  for (const std::string& text :
       {repeated("{", depth), "op " + repeated("[", depth), "op " + repeated("(", depth) + "1",
        "op " + repeated("~", depth), loops}) {
    EXPECT_THROW(body_of(text), SyntaxError) << text.substr(0, 20);
  }
}

// ---- Reordering statements and sharing registers' words must not change what a program does

struct Step {
  enum Kind { compute, jump, leave } kind;
  bool is_guarded;
  unsigned guard, target, source;  // registers, but for the target of a jump
};

constexpr unsigned register_count = 12;
constexpr std::size_t longest_run = 200;

// The values that a run computes, in order.
using Trace = std::vector<std::uint32_t>;

std::uint32_t scramble(std::uint32_t value, std::size_t step) {
  return (value + 1 + std::uint32_t(step)) * 0x9e3779b1 >> 7;
}

std::vector<Step> seeded_program(std::mt19937& random) {
  std::vector<Step> steps(2 + random() % 40);
  unsigned last_written = 0;
  for (Step& step : steps) {
    const unsigned choice = random() % 20;
    step.kind = choice < 13 ? Step::compute : choice < 19 ? Step::jump : Step::leave;
    step.is_guarded = random() % 5 < (step.kind == Step::compute ? 1 : 4);
    step.guard = random() % 2 ? last_written : random() % register_count;
    step.source = random() % 2 ? last_written : random() % register_count;
    step.target = random() % (step.kind == Step::jump ? steps.size() : register_count);
    if (step.kind == Step::compute) last_written = step.target;
  }
  return steps;
}

std::string text_of(const std::vector<Step>& steps) {
  std::ostringstream text;
  text << ".reg .b32 r<" << register_count << ">;\n";
  for (std::size_t i = 0; i < steps.size(); ++i) {
    const Step& step = steps[i];
    text << "L" << i << ": ";
    if (step.is_guarded) text << "@r" << step.guard << " ";
    if (step.kind == Step::compute)
      text << "scramble r" << step.target << ", r" << step.source << ", " << i;
    if (step.kind == Step::jump) text << "bra L" << step.target;
    text << (step.kind == Step::leave ? "ret;\n" : ";\n");
  }
  return text.str();
}

// A run ends early if it jumps for long without computing.
Trace run(const std::vector<Step>& steps) {
  Trace trace;
  std::vector<std::uint32_t> values(register_count);
  for (std::size_t next = 0, idle = 0;
       next < steps.size() && trace.size() < longest_run && ++idle < 500;) {
    const Step& step = steps[next++];
    if (step.is_guarded && values[step.guard] % 2 == 0) continue;
    if (step.kind == Step::leave) break;
    if (step.kind == Step::jump) {
      next = step.target;
    } else {
      trace.push_back(values[step.target] = scramble(values[step.source], next - 1));
      idle = 0;
    }
  }
  return trace;
}

Trace run(const Body& body) {
  Trace trace;
  std::vector<std::uint32_t> words(body.register_words);
  const auto value = [&](const Operand& operand) -> std::uint32_t& {
    return words.at(body.registers.at(operand.index).word);
  };
  for (std::size_t next = 0, idle = 0; trace.size() < longest_run && ++idle < 500;) {
    const Statement& statement = body.statements.at(next++);
    const std::vector<Operand>& operands = statement.operands;
    if (statement.guard && value(*statement.guard) % 2 == 0) continue;
    if (statement.name() == "ret") break;
    if (statement.name() == "bra") {
      next = operands[0].index;
    } else {
      trace.push_back(value(operands[0]) = scramble(value(operands[1]), operands[2].value.bits));
      idle = 0;
    }
  }
  return trace;
}

TEST(Ptx, BodiesDoWhatTheirTextSays) {
  std::mt19937 random(2);
  for (int round = 0; round < 2000; ++round) {
    const std::vector<Step> steps = seeded_program(random);
    const std::string text = text_of(steps);
    SCOPED_TRACE(text);
    ASSERT_EQ(run(body_of(text)), run(steps));
  }
}

}  // namespace
}  // namespace cudasim::ptx
