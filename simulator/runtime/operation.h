// One piece of work for a device: what a stream runs, and what a graph's node keeps.
#pragma once

#include "cudasim/graph_api.h"
#include "machine/tasks.h"

namespace cudasim {

struct Graph;

struct Operation {
  cudaGraphNodeType type;
  std::string name;  // in a drawing of a graph
  std::string what;  // in a report
  std::function<std::unique_ptr<Work>(Task&)>
      start;  // holds its arguments, so that it can run again

  std::shared_ptr<const Graph> graph{};  // in place of `start`
  bool may_start_early = false;
  bool is_from_pageable_memory = false;
  bool is_captured = false;

  // Set by submit.
  int device = 0;
  Location where{};
};

// For work that never waits.
Operation instant_operation(cudaGraphNodeType type, const std::string& name,
                            std::function<void(Task&)> work);

// Not yet added to the machine's tasks. It does nothing if its device has failed by then.
TaskHandle task_for(const Operation& operation, const Task::Origin& origin);

// Adds its tasks to follow the others, and all that the host knows to be over. Returns the last.
TaskHandle enqueue(const Operation& operation, const std::vector<TaskHandle>& after,
                   Task::Origin origin);

}  // namespace cudasim
