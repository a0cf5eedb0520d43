// One function for every shape. Rules list the plans that could win, and a stopwatch picks one.
#pragma once

#include <algorithm>
#include <functional>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "../../common/sweep.cuh"
#include "hopper.cuh"
#include "skinny.cuh"
#include "split_k.cuh"
#include "stream_k.cuh"

// A kernel that follows a Schedule.
struct TiledKernel {
  std::string instruction;
  int height, width, wave;
  void (*launch)(const ladder::Gpu&, const HalfProduct&, const Schedule&, float4*);
};

template <int side>
TiledKernel mma_kernel(const ladder::Gpu& gpu) {
  const int wave = wave_of(gpu, multiply_stream_k<side>, BlockProduct<side>::shared_bytes);
  return {"mma.sync", side, side, wave, launch_stream_k<side>};
}

template <class T>
TiledKernel wgmma_kernel(const ladder::Gpu& gpu) {
  return {ladder::format("wgmma in clusters of %d x %d", T::down, T::across), T::height * T::down,
          T::width * T::across, wave_on_hopper<T>(gpu), launch_on_hopper<T>};
}

inline std::vector<TiledKernel> ampere_kernels(const ladder::Gpu& gpu) {
  return {mma_kernel<128>(gpu), mma_kernel<64>(gpu), mma_kernel<32>(gpu)};
}

inline std::vector<TiledKernel> best_kernels(const ladder::Gpu& gpu) {
  if (!has_wgmma(gpu)) return ampere_kernels(gpu);
  return {
      // Large tiles, for several waves.
      wgmma_kernel<Tiling<128, 256, 2, 1>>(gpu),
      wgmma_kernel<Tiling<128, 256, 1, 1>>(gpu),
      wgmma_kernel<Tiling<192, 192, 2, 1>>(gpu),
      wgmma_kernel<Tiling<128, 192, 2, 1>>(gpu),
      wgmma_kernel<Tiling<128, 192, 1, 1>>(gpu),
      // Small ones, for less than a wave.
      wgmma_kernel<Tiling<128, 128, 1, 1>>(gpu),
      wgmma_kernel<Tiling<128, 64, 1, 1>>(gpu),
      wgmma_kernel<Tiling<64, 128, 1, 1>>(gpu),
      wgmma_kernel<Tiling<64, 64, 1, 1>>(gpu),
      // The same in large clusters, which win back the traffic.
      wgmma_kernel<Tiling<128, 128, 2, 2>>(gpu),
      wgmma_kernel<Tiling<64, 128, 4, 2>>(gpu),
      wgmma_kernel<Tiling<64, 128, 4, 1>>(gpu),
      wgmma_kernel<Tiling<64, 64, 1, 4>>(gpu),
      // For tiny products.
      mma_kernel<64>(gpu),
      mma_kernel<32>(gpu),
  };
}

// Whole tiles; stream-K over the whole wave; and split-K, which is stream-K with a whole number of
// sharers for each tile, so that every block writes one piece and not two.
inline std::vector<Schedule> schedules_for(const TiledKernel& kernel, const HalfProduct& product) {
  const TileOrder order(product.c, kernel.height, kernel.width,
                        /*band_tiles=*/2048 / kernel.height);
  const int slices = tiles_in(product.a.cols, 64), left = order.count() % kernel.wave;
  std::vector<Schedule> schedules{Schedule::data_parallel(order, slices, kernel.wave)};
  if (left == 0) return schedules;

  const int most = std::min(kernel.wave, left * slices / 2), splits = most / left;
  for (const int sharers :
       std::set<int>{most, splits * left, splits / 2 * left, splits / 4 * left}) {
    if (sharers > left)
      schedules.push_back(Schedule::stream_k(order, slices, kernel.wave, sharers));
  }
  return schedules;
}

struct Plan {
  std::string name;
  ladder::Action multiply;
};

inline std::string name_of(const TiledKernel& kernel, const Schedule& schedule) {
  std::string tiles =
      ladder::format("%s, %d x %d tiles", kernel.instruction.c_str(), kernel.height, kernel.width);
  if (schedule.sharers == 0) return tiles;
  return tiles +
         ladder::format(", the last %d shared by %d", schedule.shared_tiles(), schedule.sharers);
}

inline std::vector<Plan> plans_for(const ladder::Gpu& gpu, const std::vector<TiledKernel>& kernels,
                                   const HalfProduct& product) {
  // The plans never run at once, so they share one workspace, and the last to go frees it.
  const auto workspace = std::make_shared<ladder::DeviceBuffer<float4>>(0);
  size_t quads = 0;
  std::vector<Plan> plans;
  for (const TiledKernel& kernel : kernels) {
    if (kernel.wave == 0) continue;  // a slice of a GPU may have no room for a large cluster
    for (const Schedule& schedule : schedules_for(kernel, product)) {
      quads = std::max(quads, schedule.workspace_quads());
      plans.push_back({name_of(kernel, schedule),
                       [=, &gpu] { kernel.launch(gpu, product, schedule, workspace->data()); }});
    }
  }
  *workspace = ladder::DeviceBuffer<float4>(quads);

  // With more rows and columns than this, a tile that small fetches each value too many times.
  if (std::min(product.c.rows, product.c.cols) <= 256) {
    for (const int warps : {4, 8, 16}) {
      const auto name = [&](int width) {
        return ladder::format("skinny, 16 x %d, %d warps", width, warps);
      };
      plans.push_back({name(16), [=] { launch_skinny<2>(product, warps); }});
      plans.push_back({name(32), [=] { launch_skinny<4>(product, warps); }});
    }
  }
  return plans;
}

// Call it once for a shape, and keep the plan. It overwrites c.
inline Plan choose(const ladder::Gpu& gpu, const std::vector<TiledKernel>& kernels,
                   const HalfProduct& product) {
  const std::vector<Plan> plans = plans_for(gpu, kernels, product);
  std::vector<ladder::Action> ways;
  for (const Plan& plan : plans) ways.push_back(plan.multiply);
  return plans[ladder::fastest_of(ways)];
}
