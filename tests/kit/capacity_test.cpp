#include "common/capacity.hpp"

#include <gtest/gtest.h>

#include <sstream>

#include "common/random.hpp"

namespace ladder {
namespace {

constexpr Speed h100{90, 132, 1'980'000, 2'619'000, 5120};
constexpr Speed h100_pcie{90, 114, 1'755'000, 1'593'000, 5120};
constexpr Speed a100{80, 108, 1'410'000, 1'593'000, 5120};
constexpr Speed t4{75, 40, 1'590'000, 5'001'000, 256};
constexpr Speed gtx_1650{75, 14, 1'665'000, 4'001'000, 128};

TEST(Speed, MatchesTheDataSheets) {
  EXPECT_NEAR(h100.flops_per_second(), 67e12, 0.5e12);
  EXPECT_NEAR(h100.bytes_per_second(), 3350e9, 5e9);
  EXPECT_NEAR(gtx_1650.flops_per_second(), 3e12, 0.1e12);
  EXPECT_NEAR(gtx_1650.bytes_per_second(), 128e9, 1e9);
}

TEST(Speed, TheWeakerRateGivesTheSlowdown) {
  EXPECT_EQ(h100.slowdown(), 1);
  EXPECT_NEAR(a100.slowdown(), 67 / 19.5, 0.1);
  EXPECT_NEAR(gtx_1650.slowdown(), 3350.0 / 128, 0.1);

  Speed no_memory_clock = gtx_1650;
  no_memory_clock.memory_clock_khz = 0;
  EXPECT_NEAR(no_memory_clock.slowdown(), 67.0 / 3, 0.2);
}

TEST(WithinTime, SlowerCardsGetSmallerProducts) {
  const auto size_on = [](const Speed& gpu) {
    return within_time({4096, 4096, 4096}, {/*h100_ms=*/276}, gpu.slowdown()).text();
  };
  EXPECT_EQ(size_on(h100), "4096^3");
  EXPECT_EQ(size_on(h100_pcie), "4096^3");
  EXPECT_EQ(size_on(t4), "2048^3");
  EXPECT_EQ(size_on(gtx_1650), "1024^3");
}

TEST(WithinTime, GivesTheLargestHalvingThatTakesHalfASecond) {
  Random random(1);
  for (int trial = 0; trial < 1000; ++trial) {
    const Shape usual(std::vector<size_t>(1 + trial % 3, 1 << 12));
    const LongestLaunch launch{random.real(1, 400), 1 + trial % 2};
    const double slowdown = random.real(1, 200);
    const double one_halving = std::exp2(usual.sides.size() * launch.power);

    const double halvings = 12 - std::log2(within_time(usual, launch, slowdown).side(0));
    const double ms = slowdown * launch.h100_ms / std::pow(one_halving, halvings);
    ASSERT_LE(ms, 500);
    ASSERT_TRUE(halvings == 0 || ms * one_halving > 500) << ms;
  }
}

TEST(WithinTime, StopsAtOneElement) { EXPECT_EQ(within_time({5, 3}, {}, 1e30).count(), 1u); }

TEST(AvailableBytes, IncludeCachedFiles) {
  std::istringstream after_a_build(
      "MemTotal:        7802816 kB\nMemFree:           91240 kB\nMemAvailable:    6104512 kB\n"
      "Cached:          5987340 kB\n");
  EXPECT_EQ(available_bytes(after_a_build), size_t{6104512} * 1024);

  std::istringstream unreadable;
  EXPECT_EQ(available_bytes(unreadable), 0u);
}

}  // namespace
}  // namespace ladder
