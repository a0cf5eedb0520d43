#include "7_frontier/34_jetson_embedded/moving_ai.hpp"

#include <gtest/gtest.h>

#include "common/random.hpp"

namespace {

const std::string header = "type octile\nheight 2\nwidth 3\nmap\n";
const ladder::GridMap small{3, 2, {0, 1, 0, 0, 0, 0}};

ladder::GridMap map_of(const std::string& text) { return ladder::parse_grid_map(text, "f"); }

std::vector<ladder::Scenario> scenarios_of(const std::string& text) {
  return ladder::parse_scenarios(text, "f", small);
}

template <class Reader>
void expect_refusal(Reader read, const std::string& text, int line, const std::string& cause) {
  try {
    read(text);
    ADD_FAILURE() << "accepted: " << text;
  } catch (const ladder::BadInput& error) {
    const std::string message = error.what();
    EXPECT_EQ(message.find(ladder::format("f, line %d: ", line)), 0u) << message;
    EXPECT_NE(message.find(cause), message.npos) << message;
  }
}

TEST(MovingAi, ReadsEveryTerrain) {
  EXPECT_EQ(map_of("type octile\nheight 1\nwidth 7\nmap\n.GS@OTW").blocked,
            (std::vector<uint8_t>{0, 0, 0, 1, 1, 1, 1}));
}

TEST(MovingAi, ReadsWhatAnEditorSaved) {
  const auto map =
      map_of("\xef\xbb\xbftype octile\r\nwidth\t3\r\nheight 2 \r\n\r\nmap\r\n.@.\r\n...\r\n\r\n");
  EXPECT_EQ(map.width, 3);
  EXPECT_EQ(map.blocked, small.blocked);
}

TEST(MovingAi, RefusesBadMaps) {
  expect_refusal(map_of, "", 1, "type octile");
  expect_refusal(map_of, "type octile\nheight 2000000000\n", 2, "from 1 to 8192");
  expect_refusal(map_of, "type octile\nheight 2\nheight 2\n", 3, "width");
  expect_refusal(map_of, header + "...\n", 5, "1 of its 2 rows");
  expect_refusal(map_of, header + "...\n..", 6, "2 cells, not 3");
  expect_refusal(map_of, header + ".x.\n...", 5, "\"x\"");
  expect_refusal(map_of, header + "...\n...\n...", 7, "more rows");
}

TEST(MovingAi, ReadsScenariosAndTheirPrecision) {
  const auto list = scenarios_of(
      "version 1.0\n0\tmy map.map\t3\t2\t0\t0\t2\t1\t3.00000000\n\n1 m 3 2 2 0 0 0 4\n");
  ASSERT_EQ(list.size(), 2u);
  EXPECT_EQ(list[0].goal, 5);
  EXPECT_EQ(list[0].length, 3);
  EXPECT_DOUBLE_EQ(list[0].precision, 1e-8);
  EXPECT_EQ(list[1].start, 2);
  EXPECT_DOUBLE_EQ(list[1].precision, 0.01);
  EXPECT_EQ(list[1].line, 4u);
}

TEST(MovingAi, RefusesBadScenarios) {
  expect_refusal(scenarios_of, header, 1, "version 1");
  expect_refusal(scenarios_of, "version 1\n", 1, "no scenarios");
  const auto refused = [](const std::string& fields, const std::string& cause) {
    expect_refusal(scenarios_of, "version 1\n0 m " + fields, 2, cause);
  };
  refused("3 2 0 0 2", "9 fields");
  refused("2 3 0 0 0 1 1", "for a 2x3 map");
  refused("3 2 3 0 0 0 1", "the start's x");
  refused("3 2 0 0 0 -1 1", "the goal's y");
  refused("3 2 0 0 1 0 1", "(1, 0) is blocked");
  for (const char* length : {"nan", "-1", "1,5", "1.2.3", "."}) {
    refused(std::string("3 2 0 0 0 1 ") + length, "the length");
  }
}

TEST(MovingAi, RandomMapsSurviveARoundTrip) {
  ladder::Random random(1);
  for (int trial = 0; trial < 100; ++trial) {
    const int width = random.integer(1, 40), height = random.integer(1, 40);
    const auto blocked = ladder::random_integers<uint8_t>(width * height, trial, 0, 1);
    std::string text = ladder::format("type octile\nheight %d\nwidth %d\nmap", height, width);
    for (int i = 0; i < width * height; ++i) {
      if (i % width == 0) text += '\n';
      text += blocked[i] ? '@' : '.';
    }
    EXPECT_EQ(map_of(text).blocked, blocked);
  }
}

TEST(MovingAi, MutatedFilesAreSoundOrRefused) {
  ladder::Random random(2);
  const auto mutated = [&](std::string text) {
    text[random.integer(0, text.size() - 1)] = static_cast<char>(random.integer(0, 255));
    return text;
  };
  int refusals = 0;
  for (int trial = 0; trial < 4000; ++trial) {
    try {
      if (trial % 2 == 0) {
        EXPECT_EQ(map_of(mutated(header + ".@.\n...\n")).blocked.size(), 6u);
      } else {
        const auto list = scenarios_of(mutated("version 1\n0 m 3 2 0 0 2 1 3.0\n"));
        EXPECT_FALSE(small.blocked.at(list.at(0).start) || small.blocked.at(list[0].goal));
      }
    } catch (const ladder::BadInput&) {
      ++refusals;
    }
  }
  EXPECT_GT(refusals, 2000);
}

}  // namespace
