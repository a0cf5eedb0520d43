#include "checkers/trace/block_json.h"

#include <algorithm>

namespace cudasim::trace {
namespace {

using Members = std::vector<Json::Member>;

constexpr const char* kind_names[] = {"read",    "write", "update", "split", "barrier",
                                      "arrive",  "wait",  "commit", "fence", "exchange",
                                      "product", "stuck", "fault"};

Json name_of(Agent agent) {
  if (agent == agents::thread) return {};
  return agent == agents::copy ? "cp.async" : agent == agents::wgmma ? "wgmma" : "bulk copy";
}

// ---- Accesses

// Offsets are given from the start of a row of banks, so that most accesses of a loop are alike.
std::int64_t base_of(const Step& step, const Array& array) {
  const std::int64_t first =
      step.offsets.empty() ? step.spans.front().offset : step.offsets[first_lane(step.lanes)];
  return first - std::int64_t((array.range.begin + first) % (bank_count * bank_width));
}

// In sectors or in turns. The waste is what the same bytes would not need if they lay better.
struct Cost {
  std::uint64_t whole, waste;
};

Cost add_sectors(Members& members, const Step& step, const Addresses& addresses, Address base) {
  const Lanes lanes = step.lanes & ~step.marked;
  std::map<Address, std::uint32_t> used;  // a bit for each byte of a sector
  for (const int lane : each(lanes)) {
    for (Address byte = addresses[lane]; byte < addresses[lane] + step.size; ++byte)
      used[byte / sector_size] |= 1u << byte % sector_size;
  }
  std::vector<Json> sectors, sector_of_lane(warp_size);
  for (const auto& [sector, bytes] : used)
    sectors.push_back(Json::list({std::int64_t(sector * sector_size - base), bytes}));
  for (const int lane : each(lanes))
    sector_of_lane[lane] = std::distance(used.begin(), used.find(addresses[lane] / sector_size));

  const Counts counts = count_global(addresses, lanes, step.size);
  const std::uint64_t least = round_up(counts.global_bytes_used, sector_size) / sector_size;
  members.insert(members.end(), {{"sectors", Json::list(sectors)},
                                 {"sector", Json::list(sector_of_lane)},
                                 {"used", counts.global_bytes_used},
                                 {"fetched", counts.global_sectors * sector_size}});
  return {counts.global_sectors, counts.global_sectors - std::min(least, counts.global_sectors)};
}

Cost add_banks(Members& members, const Step& step, const Addresses& addresses) {
  const Lanes lanes = step.lanes & ~step.marked;
  PerLane<int> turns{};
  const Counts counts = count_shared(addresses, lanes, step.size, &turns);
  std::vector<Json> bank(warp_size), turn(warp_size);
  for (const int lane : each(lanes)) {
    bank[lane] = bank_of(addresses[lane]);
    turn[lane] = turns[lane];
  }
  members.insert(members.end(), {{"bank", Json::list(bank)},
                                 {"banksEach", round_up(step.size, bank_width) / bank_width},
                                 {"turn", Json::list(turn)}});
  return {counts.shared_wavefronts, counts.bank_conflicts};
}

// ---- The block

class BlockWriter {
 public:
  BlockWriter(const BlockTrace& block, Sources& sources)
      : block_(block),
        launch_(*block.launch),
        program_(launch_.record.program),
        sources_(sources),
        next_column_(block.warp_count + 1),
        next_in_warp_(block.warp_count + 1) {}

  Json write() {
    std::vector<Json> steps;
    for (const Step& step : block_.steps) steps.push_back(step_json(step));
    Members telling;
    for (const auto& [topic, best] : telling_) telling.emplace_back(topic.c_str(), best.second);
    return Json::object({{"serial", block_.serial},
                         {"index", dimensions_json(launch_.record.block_index(block_.serial))},
                         {"launch", launch_.record.first_serial},
                         {"warps", block_.warp_count},
                         {"isComplete", block_.is_complete},
                         {"stepsTaken", block_.steps_taken},
                         {"firstWriteDropped", block_.first_write_dropped},
                         {"telling", Json::object(telling)},
                         {"shapes", Json::list(shapes_)},
                         {"steps", Json::list(steps)}});
  }

 private:
  static constexpr int furthest_look = 200;  // in instructions
  using Score = std::tuple<std::uint64_t, int, std::uint64_t>;

  const ptx::Statement& statement_at(Site site) const {
    const auto [frame, index] = program_.statement_at(site);
    return frame->routine.body.statements[index];
  }

  const Json& place_of(Site site) {
    const auto [entry, is_new] = places_.try_emplace(site);
    if (is_new) entry->second = sources_.place(launch_.record.location_of(site));
    return entry->second;
  }

  Site target_of(Site branch) const {
    return program_.statement_at(branch).first->first_site + statement_at(branch).operands[0].index;
  }

  Site past_jumps(Site site) const {
    for (int jumps = 0; jumps < furthest_look; ++jumps) {
      if (statement_at(site).name() != "bra" || statement_at(site).guard) break;
      site = target_of(site);
    }
    return site;
  }

  // The first line that one side of a branch comes to. That is the branch's own only if the side
  // meets the other, or branches again, before it has left that line.
  Json place_after(Site branch, Site side, Site other_side) {
    const Frame& frame = *program_.statement_at(branch).first;
    const Site end = frame.first_site + Site(frame.routine.code.size());
    for (int tries = 0; tries < furthest_look && side < end; ++tries, ++side) {
      side = past_jumps(side);
      if (side == past_jumps(other_side) || statement_at(side).name() == "bra") break;
      if (!program_.lines_at(side).empty() && place_of(side).text() != place_of(branch).text())
        return place_of(side);
    }
    return place_of(branch);
  }

  // Of the steps on one topic, the page opens on the most wasteful, then the fullest, then
  // the costliest.
  void propose(const std::string& topic, const Step& step, Cost cost) {
    auto& [score, json] = telling_[topic];
    const Score own{cost.waste, count_lanes(step.lanes), cost.whole};
    if (own <= score) return;
    score = own;
    json = Json::object({{"step", step.number}, {"waste", cost.waste}});
  }

  void add_access(Members& members, const Step& step, std::int64_t base) {
    const Array& array = launch_.arrays[step.array];
    members.insert(members.end(),
                   {{"array", step.array}, {"size", step.size}, {"agent", name_of(step.agent)}});
    if (step.offsets.empty()) {
      std::vector<Json> spans;
      for (const auto& [offset, size] : step.spans)
        spans.push_back(Json::list({offset - base, size}));
      members.emplace_back("spans", Json::list(spans));
      return;
    }
    std::vector<Json> offsets(warp_size);
    Addresses addresses{};
    for (const int lane : each(step.lanes)) {
      offsets[lane] = step.offsets[lane] - base;
      addresses[lane] = array.range.begin + step.offsets[lane];
    }
    members.emplace_back("offsets", Json::list(offsets));
    if (!step.is_counted || (step.kind == Step::update && !array.is_shared)) return;
    const std::string topic =
        (array.is_shared ? "shared-" : "global-") + std::string(kind_names[step.kind]);
    members.emplace_back("topic", topic);
    const Cost cost = array.is_shared
                          ? add_banks(members, step, addresses)
                          : add_sectors(members, step, addresses, array.range.begin + base);
    members.insert(members.end(), {{"cost", cost.whole}, {"least", cost.whole - cost.waste}});
    propose(topic, step, cost);
  }

  // What many steps have in common is written once.
  std::size_t shape_of(const Step& step, std::optional<std::int64_t> base) {
    Members members{{"kind", kind_names[step.kind]},
                    {"place", place_of(step.site)},
                    {"instruction", statement_at(step.site).opcode},
                    {"lanes", step.lanes},
                    {"marked", step.marked}};
    if (base) add_access(members, step, *base);
    if (step.kind == Step::split) {
      const Site target = target_of(step.site), next = step.site + 1;
      members.insert(members.end(), {{"topic", "split"},
                                     {"jumpsTo", place_after(step.site, target, next)},
                                     {"goesOnTo", place_after(step.site, next, target)}});
      propose("split", step, {});
    }
    const Json shape = Json::object(members);
    const auto [entry, is_new] = shape_numbers_.try_emplace(shape.text(), shapes_.size());
    if (is_new) shapes_.push_back(shape);
    return entry->second;
  }

  // The simulator runs one warp at a time. The timeline puts each step as early as its barriers
  // and mbarriers allow.
  int column_of(const Step& step) {
    int column = next_column_[step.warp];
    const int furthest = *std::max_element(next_column_.begin(), next_column_.end());
    if (step.kind == Step::barrier) {
      const auto opened = barrier_columns_.try_emplace({step.site, step.pass}, furthest).first;
      column = std::max(column, opened->second);
    } else if (step.warp == block_.warp_count) {
      column = furthest;
    } else if (step.mbarrier && step.kind != Step::wait) {
      auto& [arrived, ended] = mbarrier_columns_[*step.mbarrier];
      arrived = std::max(arrived, column + 1);
      if (step.phase) ended = arrived;
    } else if (step.mbarrier) {
      column = std::max(column, mbarrier_columns_[*step.mbarrier].second);
    }
    next_column_[step.warp] = column + 1;
    return column;
  }

  Json step_json(const Step& step) {
    std::optional<std::int64_t> base;
    if (step.array >= 0) base = base_of(step, launch_.arrays[step.array]);
    const std::uint32_t skipped =
        step.number_in_warp - std::exchange(next_in_warp_[step.warp], step.number_in_warp + 1);
    const Json rest =
        Json::object({{"skipped", skipped ? Json(skipped) : Json()},
                      {"values", step.values.empty() ? Json() : Json::hexadecimal(step.values)},
                      {"landed", step.landed},
                      {"mbarrier", step.mbarrier},
                      {"phase", step.phase}});
    return Json::list({step.number, step.warp, column_of(step), step.pass, shape_of(step, base),
                       base.value_or(0), rest});
  }

  const BlockTrace& block_;
  const LaunchTrace& launch_;
  const Program& program_;
  Sources& sources_;
  std::map<Site, Json> places_;
  std::vector<Json> shapes_;
  std::unordered_map<std::string, std::size_t> shape_numbers_;
  std::map<std::string, std::pair<Score, Json>> telling_;
  std::vector<int> next_column_;
  std::vector<std::uint32_t> next_in_warp_;
  std::map<std::pair<Site, std::uint32_t>, int> barrier_columns_;
  std::map<std::uint32_t, std::pair<int, int>> mbarrier_columns_;
};

}  // namespace

Json dimensions_json(dim3 size) { return Json::list({size.x, size.y, size.z}); }

Json block_json(BlockTrace& block, Sources& sources, std::size_t most_bytes) {
  block.keep_first_values(most_bytes / 4);  // which take half the room, as digits
  for (;;) {
    Json json = BlockWriter(block, sources).write();
    const std::size_t size = json.text().size(), steps = block.steps.size();
    if (size > most_bytes) block.thin(block.footprint * most_bytes / size * 9 / 10);
    if (block.steps.size() == steps) return json;
  }
}

}  // namespace cudasim::trace
