// Cooperative groups. As in CUDA, plain C++ may include this and gets nothing.
#pragma once

#ifdef __CUDA__
#include "cudasim/groups/block_and_grid.h"
#include "cudasim/groups/cluster.h"
#include "cudasim/groups/partitions.h"

namespace cooperative_groups {

template <class Group>
CUDASIM_INTRINSIC void sync(const Group& group) {
  group.sync();
}

template <class Group>
CUDASIM_INTRINSIC auto thread_rank(const Group& group) {
  return group.thread_rank();
}

template <class Group>
CUDASIM_INTRINSIC auto group_size(const Group& group) {
  return group.num_threads();
}

template <class Group, class Function, class... Arguments>
CUDASIM_INTRINSIC void invoke_one(const Group& group, Function&& function,
                                  Arguments&&... arguments) {
  if (group.thread_rank() == 0) function(static_cast<Arguments&&>(arguments)...);
}

template <class Group, class Function, class... Arguments>
CUDASIM_INTRINSIC auto invoke_one_broadcast(const Group& group, Function&& function,
                                            Arguments&&... arguments) {
  std::decay_t<decltype(function(static_cast<Arguments&&>(arguments)...))> result{};
  if (group.thread_rank() == 0) result = function(static_cast<Arguments&&>(arguments)...);
  return group.shfl(result, 0);
}

}  // namespace cooperative_groups
#endif
