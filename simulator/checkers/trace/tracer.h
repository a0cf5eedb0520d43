// With CUDASIM_TRACE=FILE.html, listens to the whole run, and then writes a page that replays it.
//
// recorder.h turns events into steps, and keeper.h and host_order.h choose what to keep. run_json.h
// turns that into data for the files in viewer/, and page.h puts the two together.
#pragma once

#include "checkers/trace/page.h"
#include "checkers/trace/run.h"
#include "machine/machine.h"

namespace cudasim::trace {

bool is_wanted();

class Tracer : public Listener, public FindingListener {
 public:
  explicit Tracer(Machine& machine);

  void on_task(const TaskHandle& task) override { run_.host.add_task(task); }
  void on_host_wait(const Task& task) override { run_.host.add_wait(machine_.host, task); }
  void on_launch(Grid& grid) override;
  void on_grid_end(Grid& grid) override;
  void on_block_start(Block& block) override;
  void on_block_exit(Block& block) override;
  void on_access(const Access& access) override;
  void on_stray_access(const StrayAccess& access) override;
  void on_control(const Control& control) override;
  void on_phase_end(const Block& block, std::uint32_t mbarrier, Time phase) override;
  void on_exit() override;

  void on_noted(const Finding& finding) override;
  void on_printed(const Finding& finding, const std::string& kind, bool is_planted) override;

 private:
  Machine& machine_;
  const Page page_;
  Run run_;
  std::map<FindingKey, std::vector<Side>> noted_;
  bool has_exited_ = false;
};

}  // namespace cudasim::trace
