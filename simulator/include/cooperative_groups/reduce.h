// Reductions over a tile or a coalesced group.
#pragma once

#ifdef __CUDA__
#include "scan.h"

namespace cooperative_groups {

// Every thread gets the result.
template <unsigned Size, class T, class Combine>
CUDASIM_INTRINSIC auto reduce(const cudasim::NarrowTile<Size>& tile, T value, Combine combine) {
  std::decay_t<decltype(combine(value, value))> result = value;
  for (unsigned distance = Size / 2; distance > 0; distance /= 2) {
    result = combine(result, tile.shfl_xor(result, distance));
  }
  return result;
}

template <unsigned Size, class T, class Combine>
CUDASIM_INTRINSIC auto reduce(const cudasim::WideTile<Size>& tile, T value, Combine combine) {
  return tile.fold(reduce(cudasim::NarrowTile<32>(0, 1), value, combine), combine);
}

template <class T, class Combine>
CUDASIM_INTRINSIC T reduce(const coalesced_group& group, T value, Combine combine) {
  return group.shfl(inclusive_scan(group, value, combine), group.size() - 1);
}

// One thread combines the result with an atomic, or stores it.
template <class Group, class Atomic, class T, class Combine>
CUDASIM_INTRINSIC void reduce_update_async(const Group& group, Atomic&& total, T value,
                                           Combine combine) {
  const T result = reduce(group, value, combine);
  if (group.thread_rank() == 0) combine.update(total, result);
}

template <class Group, class Target, class T, class Combine>
CUDASIM_INTRINSIC void reduce_store_async(const Group& group, Target&& target, T value,
                                          Combine combine) {
  const T result = reduce(group, value, combine);
  if (group.thread_rank() != 0) return;
  if constexpr (std::is_pointer_v<std::decay_t<Target>>) {
    *target = result;
  } else {
    target.store(result, {});
  }
}

}  // namespace cooperative_groups
#endif
