#include "checkers/trace/run_json.h"

#include <algorithm>
#include <cerrno>

#include "checkers/trace/block_json.h"

namespace cudasim::trace {
namespace {

// With the findings and the viewer, these come to less than 20 MB.
constexpr std::size_t bytes_for_blocks = 3'600'000, bytes_for_sources = 8'000'000,
                      bytes_for_launches = 3'000'000, bytes_for_deeds = 2'000'000,
                      bytes_for_costs = 1'000'000;
constexpr std::size_t bytes_for_a_main_block = 1'000'000, bytes_for_another_block = 120'000;
constexpr std::size_t longest_words = 2000;  // a template's name has no limit
constexpr std::size_t deeds_compared = 64;

std::string shortened(const std::string& words) {
  return words.size() > longest_words ? words.substr(0, longest_words) + "..." : words;
}

// A list that takes items only while they fit.
class Ration {
 public:
  explicit Ration(std::size_t bytes) : left_(bytes) {}

  bool add(Json item) {
    if (item.text().size() >= left_) return false;
    left_ -= item.text().size() + 1;
    items_.push_back(std::move(item));
    return true;
  }
  std::size_t left() const { return left_; }
  Json json() const { return Json::list(items_); }

 private:
  std::size_t left_;
  std::vector<Json> items_;
};

Json costs_json(const RequestSum& traffic, Sources& sources, std::size_t most_bytes) {
  Ration lines(most_bytes);
  for (const auto& [line, counts] : traffic.by_line()) {
    if (counts.global_requests + counts.shared_requests == 0) continue;
    // Besides a ragged end, less than half of what it fetches is used.
    const bool is_scattered = (counts.global_sectors - counts.global_requests) * sector_size >
                              2 * counts.global_bytes_used;
    lines.add(Json::object({{"place", sources.place(line)},
                            {"globalRequests", counts.global_requests},
                            {"sectors", counts.global_sectors},
                            {"sharedRequests", counts.shared_requests},
                            {"conflicts", counts.bank_conflicts},
                            {"turns", counts.shared_wavefronts},
                            {"lanes", counts.active_lanes},
                            {"isScattered", is_scattered},
                            {"isInConflict", 2 * counts.bank_conflicts > counts.shared_requests}}));
  }
  return lines.json();
}

// ---- Blocks and their launches

struct Wanted {
  BlockHandle block;
  bool is_main;  // a finding's, or the first of a kernel
};

std::vector<Wanted> blocks_best_first(const Run& run) {
  std::vector<Wanted> blocks;
  std::set<std::uint32_t> serials;
  const auto add = [&](const BlockHandle& block, bool is_main) {
    if (serials.insert(block->serial).second) blocks.push_back({block, is_main});
  };
  for (const Report& report : run.reports) {
    for (const Side& side : report.sides) {
      if (side.thread) add(side.thread->block, true);
    }
  }
  for (const Keeper::Rank rank :
       {Keeper::first_of_kernel, Keeper::first_of_call, Keeper::last_block, Keeper::second_block}) {
    for (const Keeper::Sample& sample : run.keeper.samples()) {
      if (sample.rank == rank) add(sample.block, rank == Keeper::first_of_kernel);
    }
  }
  return blocks;
}

Json launch_json(const LaunchTrace& launch, Sources& sources, std::size_t most_bytes) {
  Ration arrays(most_bytes / 2);
  for (const Array& array : launch.arrays) {
    const bool fits =
        arrays.add(Json::object({{"name", shortened(array.name)},
                                 {"description", shortened(array.description)},
                                 {"size", array.range.size},
                                 {"address", array.is_shared ? Json(array.range.begin) : Json()},
                                 {"rank", array.rank >= 0 ? Json(array.rank) : Json()},
                                 {"type", shortened(array.type)}}));
    if (!fits) break;
  }
  const LaunchRecord& record = launch.record;
  const Kernel* kernel = launch.kernel;
  return Json::object(
      {{"serial", record.first_serial},
       {"number", launch.number},
       {"name", shortened(kernel ? kernel->name : record.task->what)},
       {"signature", shortened(kernel ? demangled(kernel->function.source.name) : "")},
       {"grid", dimensions_json(record.grid)},
       {"block", dimensions_json(record.block)},
       {"arrays", arrays.json()},
       {"costs", costs_json(launch.traffic, sources, most_bytes / 2)}});
}

// ---- The host and its streams

class DeedWriter {
 public:
  DeedWriter(const std::map<std::uint32_t, const LaunchTrace*>& launches, Sources& sources)
      : sources_(sources) {
    for (const auto& [serial, launch] : launches) serials_[launch->record.task.get()] = serial;
  }

  Json write(const Deed& deed) {
    // An edge is drawn only where no path of other edges says the same.
    std::vector<const Deed*> direct;
    std::vector<Json> after;
    int column = 0;
    for (std::size_t back = 1; back <= std::min(deeds_compared, written_.size()); ++back) {
      const auto& [earlier, its_column] = written_[written_.size() - back];
      if (!earlier->precedes(deed)) continue;
      column = std::max(column, its_column + 1);
      const auto follows = [&, earlier = earlier](const Deed* other) {
        return earlier->precedes(*other);
      };
      if (std::any_of(direct.begin(), direct.end(), follows)) continue;
      direct.push_back(earlier);
      after.emplace_back(earlier->number);
    }
    if (!written_.empty() && written_.back().first->number + 1 != deed.number) floor_ = end_ + 1;
    const std::string row = row_of(deed);
    column = std::max({column, floor_, next_column_[row]});
    end_ = std::max(end_, next_column_[row] = column + 1);
    written_.emplace_back(&deed, column);

    const auto serial = serials_.find(deed.task.get());
    return Json::object({{"number", deed.number},
                         {"what", shortened(deed.what)},
                         {"place", sources_.place(deed.where)},
                         {"row", row},
                         {"column", column},
                         {"after", Json::list(after)},
                         {"launch", serial == serials_.end() ? Json() : Json(serial->second)}});
  }

 private:
  std::string row_of(const Deed& deed) {
    if (!deed.task) return "host";
    const Task::Origin& origin = deed.task->origin;
    const std::string device =
        deed.task->device > 0 ? " of device " + std::to_string(deed.task->device) : "";
    if (origin.parent) return "children" + device;
    if (origin.is_legacy) return "default stream" + device;
    const auto stream = streams_.try_emplace(origin.stream, streams_.size() + 1).first;
    return "stream " + std::to_string(stream->second) + device;
  }

  Sources& sources_;
  std::map<const Task*, std::uint32_t> serials_;
  std::map<Address, std::size_t> streams_;
  std::vector<std::pair<const Deed*, int>> written_;
  std::map<std::string, int> next_column_;
  int floor_ = 0, end_ = 0;  // a gap in the columns stands for deeds that were left out
};

// ---- Findings

Json report_json(const Report& report, Sources& sources) {
  std::vector<Json> sides;
  for (const auto& [where, thread, deed] : report.sides) {
    sides.push_back(Json::object({{"place", sources.place(where)},
                                  {"deed", deed},
                                  {"block", thread ? Json(thread->block->serial) : Json()},
                                  {"step", thread ? Json(thread->step) : Json()},
                                  {"lane", thread ? Json(thread->lane) : Json()}}));
  }
  return Json::object({{"kind", report.kind},
                       {"text", shortened(report.text)},
                       {"place", sources.place(report.where)},
                       {"isPlanted", report.is_planted},
                       {"sides", Json::list(sides)}});
}

}  // namespace

Json run_json(const Run& run) {
  std::vector<Location> calls;
  for (const auto& [number, deed] : run.host.kept()) calls.push_back(deed.where);
  Location::prepare(calls);

  Sources sources;
  std::vector<Json> findings;
  for (const Report& report : run.reports) findings.push_back(report_json(report, sources));

  const std::vector<Wanted> wanted = blocks_best_first(run);
  auto shares = std::size_t(
      std::count_if(wanted.begin(), wanted.end(), [](const Wanted& one) { return one.is_main; }));
  Ration blocks(bytes_for_blocks);
  std::map<std::uint32_t, const LaunchTrace*> launches;
  for (const auto& [block, is_main] : wanted) {
    if (!is_main && blocks.left() < bytes_for_another_block) break;
    const std::size_t share = is_main
                                  ? std::min(bytes_for_a_main_block, blocks.left() / (1 + shares--))
                                  : bytes_for_another_block;
    if (blocks.add(block_json(*block, sources, share)))
      launches.emplace(block->launch->record.first_serial, block->launch.get());
  }

  std::vector<Json> launch_list;
  for (const auto& [serial, launch] : launches)
    launch_list.push_back(launch_json(*launch, sources, bytes_for_launches / launches.size()));
  Ration deeds(bytes_for_deeds);
  DeedWriter writer(launches, sources);
  for (const auto& [number, deed] : run.host.kept()) deeds.add(writer.write(deed));
  const Json costs = costs_json(run.traffic, sources, bytes_for_costs);

  return Json::object({{"program", program_invocation_short_name},
                       {"files", sources.files(bytes_for_sources)},
                       {"costs", costs},
                       {"findings", Json::list(findings)},
                       {"findingsLeftOut", run.reports_left_out},
                       {"launchCount", run.keeper.launch_count()},
                       {"launches", Json::list(launch_list)},
                       {"blocks", blocks.json()},
                       {"deedCount", run.host.count()},
                       {"deeds", deeds.json()}});
}

}  // namespace cudasim::trace
