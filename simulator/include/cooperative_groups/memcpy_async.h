// Copies that a whole group makes. Those from global to shared memory are asynchronous, if they are
// aligned to at least four bytes.
#pragma once

#ifdef __CUDA__
#include "../cooperative_groups.h"
#include "../cuda_pipeline_primitives.h"

namespace cudasim {

// Copies as many whole pieces as there are, and returns their bytes.
template <size_t piece, class Group>
CUDASIM_INTRINSIC size_t copy_pieces(const Group& group, char* to, const char* from, size_t bytes) {
  for (size_t at = group.thread_rank() * piece; at + piece <= bytes; at += group.size() * piece) {
    __pipeline_memcpy_async(to + at, from + at, piece);
  }
  return bytes / piece * piece;
}

template <class Group>
CUDASIM_INTRINSIC void copy_in_group(const Group& group, char* to, const char* from, size_t bytes) {
  size_t done = 0;
  if (__isShared(to) && __isGlobal(from)) {
    const size_t both = reinterpret_cast<size_t>(to) | reinterpret_cast<size_t>(from);
    if (both % 16 == 0) {
      done = copy_pieces<16>(group, to, from, bytes);
    } else if (both % 8 == 0) {
      done = copy_pieces<8>(group, to, from, bytes);
    }
    if (both % 4 == 0) done += copy_pieces<4>(group, to + done, from + done, bytes - done);
  }
  for (size_t at = done + group.thread_rank(); at < bytes; at += group.size()) to[at] = from[at];
  __pipeline_commit();
}

}  // namespace cudasim

namespace cooperative_groups {

template <class Group, class T, class Size>
CUDASIM_INTRINSIC void memcpy_async(const Group& group, T* to, const T* from, const Size& bytes) {
  cudasim::copy_in_group(group, reinterpret_cast<char*>(to), reinterpret_cast<const char*>(from),
                         bytes);
}

// These two sizes count elements, and the smaller is copied.
template <class Group, class T, class Room, class Count>
CUDASIM_INTRINSIC void memcpy_async(const Group& group, T* to, const Room& room, const T* from,
                                    const Count& count) {
  memcpy_async(group, to, from, min(size_t(room), size_t(count)) * sizeof(T));
}

// Waits for all but the newest `pending` copies, and then for the group.
template <unsigned pending, class Group>
CUDASIM_INTRINSIC void wait_prior(const Group& group) {
  __pipeline_wait_prior(pending);
  group.sync();
}

template <class Group>
CUDASIM_INTRINSIC void wait(const Group& group) {
  wait_prior<0>(group);
}

}  // namespace cooperative_groups
#endif
