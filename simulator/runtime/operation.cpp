#include "runtime/operation.h"

#include "runtime/device.h"
#include "runtime/graph.h"

namespace cudasim {
namespace {

struct GraphLaunches {
  std::uint64_t count = 0;
};

TaskHandle enqueue_graph(const Graph& graph, const std::vector<TaskHandle>& after,
                         Task::Origin origin) {
  if (!origin.graph_launch) origin.graph_launch = ++machine().part<GraphLaunches>().count;
  const Operation nothing{cudaGraphNodeTypeEmpty, "empty", "", nullptr};
  std::vector<TaskHandle> tasks(graph.nodes.size() + 1, enqueue(nothing, after, origin));
  for (const std::size_t place : graph.running_order()) {
    std::vector<TaskHandle> dependencies{tasks.back()};
    for (const std::size_t before : graph.nodes[place].dependencies)
      dependencies.push_back(tasks[before]);
    tasks[place] = enqueue(graph.nodes[place].operation, dependencies, origin);
  }
  // It has a name, so that it counts as running until the host has waited for it.
  Operation end{cudaGraphNodeTypeEmpty, "empty", "the graph", nullptr};
  end.where = Location::of_host_call();
  return enqueue(end, tasks, origin);
}

}  // namespace

Operation instant_operation(cudaGraphNodeType type, const std::string& name,
                            std::function<void(Task&)> work) {
  return {type, name, name, [work = std::move(work)](Task& task) {
            work(task);
            machine().findings.report();
            return nullptr;
          }};
}

TaskHandle task_for(const Operation& operation, const Task::Origin& origin) {
  const auto task = std::make_shared<Task>();
  task->what = operation.what;
  task->where = operation.where;
  task->device = operation.device;
  task->origin = origin;
  task->origin.is_from_pageable_memory = operation.is_from_pageable_memory;
  task->origin.is_captured = operation.is_captured;
  task->may_start_early = operation.may_start_early;
  machine().tell(&Listener::on_task, task);
  if (!operation.start) return task;
  task->start = [start = operation.start](Task& own) -> std::unique_ptr<Work> {
    if (machine().device(own.device).kernel_error != cudaSuccess) return nullptr;
    const DeviceScope scope(own.device);
    return start(own);
  };
  return task;
}

TaskHandle enqueue(const Operation& operation, const std::vector<TaskHandle>& after,
                   Task::Origin origin) {
  if (operation.graph) return enqueue_graph(*operation.graph, after, origin);
  const TaskHandle task = task_for(operation, origin);
  task->before = machine().host;
  for (const TaskHandle& other : after) machine().tasks.make_wait(task, other);
  machine().tasks.add(task);
  return task;
}

}  // namespace cudasim
