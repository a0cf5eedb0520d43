// Prefix sums over a tile or a coalesced group.
#pragma once

#ifdef __CUDA__
#include "../cooperative_groups.h"
#include "../cudasim/groups/operators.h"

namespace cudasim {

template <class T>
struct Prefixes {
  T inclusive, exclusive;  // the first thread's exclusive one means nothing
};

template <class Group, class T, class Combine>
CUDASIM_INTRINSIC Prefixes<T> scan_lanes(const Group& group, T value, Combine combine) {
  for (unsigned distance = 1; distance < group.size(); distance *= 2) {
    const T earlier = group.shfl_up(value, distance);
    if (group.thread_rank() >= distance) value = combine(value, earlier);
  }
  return {value, group.shfl_up(value, 1)};
}

template <class T, class Combine>
CUDASIM_INTRINSIC Prefixes<T> scan(const cooperative_groups::coalesced_group& group, T value,
                                   Combine combine) {
  return scan_lanes(group, value, combine);
}

template <unsigned Size, class T, class Combine>
CUDASIM_INTRINSIC Prefixes<T> scan(const NarrowTile<Size>& tile, T value, Combine combine) {
  return scan_lanes(tile, value, combine);
}

template <unsigned Size, class T, class Combine>
CUDASIM_INTRINSIC Prefixes<T> scan(const WideTile<Size>& tile, T value, Combine combine) {
  const Prefixes<T> in_warp = scan_lanes(NarrowTile<32>(0, 1), value, combine);
  const unsigned earlier_warps = tile.thread_rank() / 32;
  const T before = tile.fold(in_warp.inclusive, combine, earlier_warps);
  if (earlier_warps == 0) return in_warp;
  return {combine(in_warp.inclusive, before),
          own_lane() == 0 ? before : T(combine(in_warp.exclusive, before))};
}

// The same, going on from an atomic total to which the group's own is added.
template <class Group, class Atomic, class T, class Combine>
CUDASIM_INTRINSIC Prefixes<T> scan_onto(const Group& group, Atomic& total, T value,
                                        Combine combine) {
  const Prefixes<T> own = scan(group, value, combine);
  const unsigned last = group.size() - 1;
  const T before =
      group.shfl(group.thread_rank() == last ? combine.update(total, own.inclusive) : T{}, last);
  return {combine(own.inclusive, before),
          group.thread_rank() == 0 ? before : combine(own.exclusive, before)};
}

}  // namespace cudasim

namespace cooperative_groups {

template <class Group, class T, class Combine = plus<T>>
CUDASIM_INTRINSIC T inclusive_scan(const Group& group, T value, Combine combine = {}) {
  return cudasim::scan(group, value, combine).inclusive;
}

// The first thread gets T{}, whatever the operator.
template <class Group, class T, class Combine = plus<T>>
CUDASIM_INTRINSIC T exclusive_scan(const Group& group, T value, Combine combine = {}) {
  const T before = cudasim::scan(group, value, combine).exclusive;
  return group.thread_rank() == 0 ? T{} : before;
}

template <class Group, class Atomic, class T, class Combine = plus<T>>
CUDASIM_INTRINSIC T inclusive_scan_update(const Group& group, Atomic&& total, T value,
                                          Combine combine = {}) {
  return cudasim::scan_onto(group, total, value, combine).inclusive;
}

template <class Group, class Atomic, class T, class Combine = plus<T>>
CUDASIM_INTRINSIC T exclusive_scan_update(const Group& group, Atomic&& total, T value,
                                          Combine combine = {}) {
  return cudasim::scan_onto(group, total, value, combine).exclusive;
}

}  // namespace cooperative_groups
#endif
