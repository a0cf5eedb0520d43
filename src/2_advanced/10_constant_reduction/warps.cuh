// Part 2: the warp primitives. Lanes exchange registers, with no memory between them.
#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "../../common/lesson.cuh"
#include "reduction.cuh"

// What one lane learns. Each call's mask names the lanes that take part, and waits for them.
struct LaneView {
  unsigned from_lane_3, from_below, from_above, from_partner;
  unsigned odd_lanes, any_zero, all_positive;
  unsigned first_odd, reversed, equal_lanes;
};

__global__ void exchange_in_warps(const unsigned* values, LaneView* views) {
  const unsigned value = values[threadIdx.x], lane = threadIdx.x % warp_size;
  LaneView view{};

  // A lane whose source would lie outside the warp gets its own value back.
  view.from_lane_3 = __shfl_sync(all_lanes, value, 3);
  view.from_below = __shfl_up_sync(all_lanes, value, 1);
  view.from_above = __shfl_down_sync(all_lanes, value, 2);
  view.from_partner = __shfl_xor_sync(all_lanes, value, 1);

  view.odd_lanes = __ballot_sync(all_lanes, value % 2);
  view.any_zero = __any_sync(all_lanes, value == 0) != 0;
  view.all_positive = __all_sync(all_lanes, value > 0) != 0;

  // Inside a branch, the mask is the lanes that took it. A ballot before the branch finds them.
  // __ffs gives the place of the lowest set bit, counting from 1.
  if (value % 2) view.first_odd = __shfl_sync(view.odd_lanes, value, __ffs(view.odd_lanes) - 1);

  // Lanes need not run in step, so even one warp needs a barrier between a write and a read.
  __shared__ unsigned slots[block_threads];
  slots[threadIdx.x] = value;
  __syncwarp();
  view.reversed = slots[threadIdx.x - lane + (warp_size - 1 - lane)];

  // Kernels are compiled once for each GPU generation in the build. This macro says which.
#if __CUDA_ARCH__ >= 700
  view.equal_lanes = __match_any_sync(all_lanes, value);
#endif
  views[threadIdx.x] = view;
}

inline LaneView view_on_cpu(const unsigned* warp, int lane) {
  LaneView view{};
  view.from_lane_3 = warp[3];
  view.from_below = warp[lane >= 1 ? lane - 1 : lane];
  view.from_above = warp[lane + 2 < warp_size ? lane + 2 : lane];
  view.from_partner = warp[lane % 2 ? lane - 1 : lane + 1];
  view.any_zero = std::count(warp, warp + warp_size, 0u) > 0;
  view.all_positive = !view.any_zero;
  view.reversed = warp[warp_size - 1 - lane];
  for (int other = warp_size - 1; other >= 0; --other) {
    if (warp[other] % 2) view.odd_lanes |= 1u << other;
    if (warp[other] % 2 && warp[lane] % 2) view.first_odd = warp[other];
    if (warp[other] == warp[lane]) view.equal_lanes |= 1u << other;
  }
  return view;
}

// Checks every lane of eight warps, and shows how the first warp begins.
inline void show_warp_primitives(ladder::Lesson& lesson) {
  const auto values = ladder::random_integers<unsigned>(block_threads, /*seed=*/3, 0, 31);
  ladder::DeviceBuffer<unsigned> in(values);
  ladder::DeviceBuffer<LaneView> out(block_threads);
  CUDA_CHECK(cudaMemset(out.data(), 0xff, out.bytes()));
  exchange_in_warps<<<1, block_threads>>>(in.data(), out.data());
  const std::vector<LaneView> views = out.download();

  const auto row = [](const char* name, const std::vector<unsigned>& lanes, bool masks) {
    std::string line = ladder::format("%-30s", name);
    for (int lane = 0; lane < (masks ? 4 : 12); ++lane) {
      line += masks ? ladder::format(" %08x", lanes[lane]) : ladder::format(" %2u", lanes[lane]);
    }
    return line + " ...";
  };
  const auto check = [&](const char* name, unsigned LaneView::* field, bool masks = false) {
    std::vector<unsigned> got, expected;
    for (int i = 0; i < block_threads; ++i) {
      got.push_back(views[i].*field);
      expected.push_back(view_on_cpu(&values[i - i % warp_size], i % warp_size).*field);
    }
    lesson.check(row(name, got, masks), ladder::compare(got, expected));
  };
  lesson.print("  " + row("each lane's value", values, false));
  check("__shfl_sync from lane 3", &LaneView::from_lane_3);
  check("__shfl_up_sync by 1", &LaneView::from_below);
  check("__shfl_down_sync by 2", &LaneView::from_above);
  check("__shfl_xor_sync with 1", &LaneView::from_partner);
  check("__ballot_sync on odd", &LaneView::odd_lanes, /*masks=*/true);
  check("__any_sync on zero", &LaneView::any_zero);
  check("__all_sync on positive", &LaneView::all_positive);
  check("first odd value, with a mask", &LaneView::first_odd);
  check("reversed, with __syncwarp", &LaneView::reversed);
  lesson.gpu().require_sm(70, "__match_any_sync");
  check("__match_any_sync", &LaneView::equal_lanes, /*masks=*/true);
}
