#include "common/options.hpp"

#include <gtest/gtest.h>

#include <functional>

#include "common/random.hpp"

namespace ladder {
namespace {

Sizes sizes_of_rank(size_t rank) {
  const Shape shape(std::vector<size_t>(rank, 8));
  return {"the sides", shape, shape, shape};
}

Options parse(const std::vector<std::string>& words) {
  return {"30",
          sizes_of_rank(2),
          {{"--input", Option::input_file, "a file"},
           {"--output", Option::output_file, "a file", "picture.png"},
           {"--angle", Option::value, "degrees", "30"}},
          words};
}

void expect_refusal(const std::function<void()>& action, const std::string& cause) {
  try {
    action();
    ADD_FAILURE() << "accepted, but expected: " << cause;
  } catch (const BadInput& refusal) {
    EXPECT_NE(std::string(refusal.what()).find(cause), std::string::npos) << refusal.what();
  }
}

TEST(Parts, RefuseAnOptionThatOnlyOthersUse) {
  const auto with = [](const std::vector<std::string>& words) {
    const Option parts = Option::parts({"turn", "zoom", "count"})
                             .uses("turn", {"--angle", "--size"})
                             .uses("zoom", {"--size"});
    return Options("30", sizes_of_rank(2), {parts, {"--angle", Option::value, "degrees"}}, words);
  };
  EXPECT_TRUE(with({"--angle", "3", "--size", "4"}).allows("--part", "count"));
  EXPECT_FALSE(with({"--part", "zoom", "--size", "4", "--quick"}).allows("--part", "turn"));
  expect_refusal([&] { with({"--part", "zoom", "--angle", "3"}); }, "zoom does not use --angle");
  expect_refusal([&] { with({"--size", "4", "--part", "count"}); }, "or pass --part turn");
}

TEST(Parts, AllRunUnlessOneIsNamed) {
  const auto with = [](const std::vector<std::string>& words) {
    return Options("28", sizes_of_rank(1), {Option::parts({"ampere", "hopper"})}, words);
  };
  EXPECT_TRUE(with({}).allows("--part", "ampere"));
  EXPECT_TRUE(with({"--part", "hopper"}).allows("--part", "hopper"));
  EXPECT_FALSE(with({"--part", "hopper"}).allows("--part", "ampere"));
  EXPECT_THROW(with({}).allows("--part", "turing"), std::logic_error);
  expect_refusal([&] { with({"--part", "turing"}); }, "turing is not one of: ampere, hopper");
}

TEST(Size, OneNumberStandsForEverySide) {
  EXPECT_EQ(parse({"--size", "46341"}).size()->count(), size_t{46341} * 46341);
  EXPECT_EQ(parse({"--size=2^4x3"}).size()->text(), "16x3");
  EXPECT_FALSE(parse({}).size());
}

TEST(Size, ReadsWhatItPrints) {
  Random random(1);
  for (int trial = 0; trial < 1000; ++trial) {
    std::vector<size_t> sides(1 + trial % 3);
    for (size_t& side : sides) side = (size_t{1} << random.integer(1, 12)) + random.integer(-1, 0);
    if (trial % 5 == 0) sides.assign(sides.size(), size_t{sides[0]});
    const std::string text = Shape(sides).text();
    ASSERT_EQ(parse_shape(text, sizes_of_rank(sides.size())).sides, sides) << text;
  }
}

TEST(Size, BadOnesAreRefusedWithTheCause) {
  for (const char* text :
       {"0", "-5", "abc", "12abc", "1.5", "1e6", "3x", "x3", "3x0", "2^", " 7"}) {
    expect_refusal([&] { parse({"--size", text}); }, "not a positive whole number");
  }
  for (const char* text : {"2147483649x1", "18446744073709551617", "2^64", "2^999"}) {
    expect_refusal([&] { parse({"--size", text}); }, "limit is 2147483647");
  }
  expect_refusal([] { parse({"--size", "2^30"}); }, "too large");
  expect_refusal([] { parse({"--size", "1x2x3"}); }, "should give the sides");
}

TEST(Options, MistakesAreNamed) {
  expect_refusal([] { parse({"--sise", "3"}); }, "unknown option --sise");
  expect_refusal([] { parse({"--size"}); }, "--size needs a value");
  expect_refusal([] { parse({"--json", "--quick"}); }, "--json needs a value");
  expect_refusal([] { parse({"--quick=1"}); }, "takes no value");
  expect_refusal([] { parse({"--quick", "--full"}); }, "not both");
  expect_refusal([] { parse({"--json", "no/such/folder.json"}); }, "cannot write no/such");
  expect_refusal([] { parse({"--json", "."}); }, "Is a directory");
}

TEST(Options, NumbersHaveAFallbackAndARange) {
  EXPECT_EQ(parse({}).number("--angle", -360, 360), 30);
  EXPECT_EQ(parse({"--angle", "-12.5"}).number("--angle", -360, 360), -12.5);
  for (const char* text : {"361", "nan", "30deg"}) {
    expect_refusal([&] { parse({"--angle", text}).number("--angle", -360, 360); }, "-360 to 360");
  }
  expect_refusal([] { parse({"--angle", "1.5"}).integer("--angle", 0, 9); }, "not a whole number");
}

TEST(Options, OnlyDefaultOutputsGoToTheLessonsFolder) {
  namespace fs = std::filesystem;
  fs::remove_all("ladder-output");
  EXPECT_EQ(parse({"--output", "picture.png"}).text("--output"), "picture.png");
  EXPECT_NE(parse({"--help"}).help().find("ladder-output/30/picture.png"), std::string::npos);
  EXPECT_FALSE(fs::exists("ladder-output"));

  write_file("ladder-output", "a file in the way");
  expect_refusal([] { parse({}); }, "cannot make the folder ladder-output/30");
  EXPECT_TRUE(fs::remove("ladder-output"));

  EXPECT_EQ(parse({"--input", "picture.png"}).text("--output"), "ladder-output/30/picture.png");
  EXPECT_TRUE(fs::is_directory("ladder-output/30"));
}

TEST(Options, NoOutputMayOverwriteAnInput) {
  expect_refusal([] { parse({"--input", "./ladder-output/30/picture.png"}); },
                 "both name ladder-output/30/picture.png");
  expect_refusal([] { parse({"--input", "a", "--json", "a"}); }, "both name a");
}

Options parse_with_folder(const std::vector<std::string>& words) {
  return {"31",
          sizes_of_rank(1),
          {Option::folder("--model", "a model", "digits", {"config.json", "model.safetensors"})},
          words};
}

TEST(Options, NoOutputMayOverwriteAFileOfAnInputFolder) {
  namespace fs = std::filesystem;
  fs::create_directory("model");
  write_file("model/model.safetensors", "weights");
  write_file("model/results.json", "an earlier run's");
  fs::remove("link");
  fs::create_symlink("model/model.safetensors", "link");

  for (const char* path : {"model/../model/model.safetensors", "link"}) {
    expect_refusal([&] { parse_with_folder({"--model", "model", "--json", path}); },
                   "--json would overwrite model/model.safetensors");
  }
  const Options beside = parse_with_folder({"--model", "model", "--json", "model/results.json"});
  EXPECT_EQ(beside.folder("--model"), "model");
}

TEST(Options, AFolderFallsBackOnAShippedOneAndGuardsThatToo) {
  const std::string shipped = shipped_file("digits/config.json");
  EXPECT_EQ(parse_with_folder({}).folder("--model") + "/config.json", shipped);
  expect_refusal([&] { parse_with_folder({"--json", shipped}); }, "would overwrite " + shipped);
  EXPECT_NE(parse_with_folder({}).help().find("(default data/digits)"), std::string::npos);
}

TEST(Files, RoundTripAndLimits) {
  const std::string contents(100000, 'x');
  write_file("contents.bin", contents);
  EXPECT_EQ(read_file("contents.bin", contents.size()).size(), contents.size());
  EXPECT_FALSE(std::filesystem::exists(draft_path("contents.bin")));
  expect_refusal([&] { read_file("contents.bin", contents.size() - 1); }, "larger than the limit");
  expect_refusal([] { read_file("/dev/zero", 1 << 20); }, "larger than the limit");
  expect_refusal([] { read_file("missing.bin", 9); }, "cannot read missing.bin: No such file");
  expect_refusal([] { read_file(".", 9); }, "Is a directory");
  expect_refusal([] { write_file("/dev/full", "x"); }, "No space left");
}

TEST(CeilDiv, DoesNotOverflow) {
  EXPECT_EQ(ceil_div(0, 4), 0);
  EXPECT_EQ(ceil_div(9, 4), 3);
  EXPECT_EQ(ceil_div(INT_MAX, 256), 1 << 23);
}

}  // namespace
}  // namespace ladder
