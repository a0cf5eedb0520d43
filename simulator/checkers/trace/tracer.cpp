#include "checkers/trace/tracer.h"

#include <algorithm>

#include "checkers/trace/recorder.h"
#include "checkers/trace/run_json.h"

namespace cudasim::trace {
namespace {

constexpr const char* variable = "CUDASIM_TRACE";
constexpr std::size_t most_noted = 48;
constexpr std::ptrdiff_t most_reports = 16;  // and as many again that were planted

Recorder& recorder_of(const Block& block) { return *block.part_if_made<Recorder>(); }

}  // namespace

bool is_wanted() {
  const char* path = std::getenv(variable);
  return path && *path;
}

Tracer::Tracer(Machine& machine) : machine_(machine), page_(std::getenv(variable)) {
  machine.findings.listener = this;
}

void Tracer::on_launch(Grid& grid) {
  if (machine_.tasks.unfinished() <= 1) noted_.clear();
  if (run_.keeper.begin_launch(grid)) run_.host.keep(grid.task);
}

void Tracer::on_grid_end(Grid& grid) {
  for (const auto& cluster : grid.resident) {
    for (Block& block : cluster->blocks) on_block_exit(block);
  }
  run_.keeper.end_launch(grid);
}

void Tracer::on_block_start(Block& block) {
  block.part<Recorder>(block, run_.keeper.begin_block(block));
}

void Tracer::on_block_exit(Block& block) {
  // A launch may fail before its block has started.
  if (Recorder* recorder = block.part_if_made<Recorder>()) recorder->finish();
  run_.keeper.end_block(block.serial);
}

void Tracer::on_access(const Access& access) {
  const Block& block = access.warp.block;
  Recorder& recorder = recorder_of(block);
  if (access.request.is_counted) {
    const Counts counts = count_request(access);
    run_.traffic.add(access, counts);
    recorder.launch().traffic.add(access, counts);
  }
  for (const Access::Piece& piece : access) {
    recorder.access(access, piece);
    const Block* owner = piece.region->owner;
    if (owner && owner != &block && !is_read(access.request.kind))
      recorder_of(*owner).access(access, piece);
  }
}

void Tracer::on_stray_access(const StrayAccess& access) {
  recorder_of(access.warp.block).stray(access);
}

void Tracer::on_phase_end(const Block& block, std::uint32_t mbarrier, Time phase) {
  recorder_of(block).end_phase(mbarrier, phase);
}

void Tracer::on_control(const Control& control) {
  for (const Block& block : control.warp.block.cluster.blocks) {
    if (&block == &control.warp.block) {
      recorder_of(block).control(control);
    } else {
      recorder_of(block).end_visit();
    }
  }
}

void Tracer::on_noted(const Finding& finding) {
  if (noted_.size() == most_noted) return;
  std::vector<Side> sides;
  for (const Party& party : finding.parties) {
    Side& side = sides.emplace_back(Side{finding.where, {}, {}});
    if (!party.task || party.task->is_hosts) {
      side.deed = run_.host.add_host_access(finding.where, machine_.host);
      continue;
    }
    side.deed = run_.host.keep(*party.task);
    if (party.launch) side.thread = run_.keeper.pin(party);
    if (sides.size() > 1)
      side.where = party.launch ? party.launch->location_of(party.site) : party.task->where;
  }
  noted_[finding.key] = std::move(sides);
}

void Tracer::on_printed(const Finding& finding, const std::string& kind, bool is_planted) {
  const auto is_alike = [=](const Report& report) { return report.is_planted == is_planted; };
  if (std::count_if(run_.reports.begin(), run_.reports.end(), is_alike) == most_reports) {
    ++run_.reports_left_out;
    return;
  }
  const auto noted = noted_.extract(finding.key);
  run_.reports.push_back({kind, finding.text, finding.where, is_planted,
                          noted ? noted.mapped() : std::vector<Side>{}});
}

void Tracer::on_exit() {
  if (!std::exchange(has_exited_, true)) page_.write(run_json(run_));
}

}  // namespace cudasim::trace
