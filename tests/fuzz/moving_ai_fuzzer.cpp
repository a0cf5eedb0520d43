// Any bytes give a well-formed map, or scenarios on a fixed one, or BadInput.
//
// clang++ -std=c++17 -O1 -fsanitize=fuzzer,address,undefined -Isrc THIS_FILE

#include <cstdlib>

#include "7_frontier/34_jetson_embedded/moving_ai.hpp"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::string_view text(reinterpret_cast<const char*>(data), size);
  try {
    const ladder::GridMap map = ladder::parse_grid_map(text, "");
    if (map.blocked.empty() || map.blocked.size() != size_t{1} * map.width * map.height)
      std::abort();
  } catch (const ladder::BadInput&) {  // NOLINT(bugprone-empty-catch): a refusal is right
  }
  try {
    const ladder::GridMap map{3, 2, {0, 1, 0, 0, 0, 0}};
    for (const ladder::Scenario& scenario : ladder::parse_scenarios(text, "", map)) {
      if (map.blocked.at(scenario.start) || map.blocked.at(scenario.goal)) std::abort();
      if (!std::isfinite(scenario.length) || scenario.length < 0) std::abort();
    }
  } catch (const ladder::BadInput&) {  // NOLINT(bugprone-empty-catch): a refusal is right
  }
  return 0;
}
