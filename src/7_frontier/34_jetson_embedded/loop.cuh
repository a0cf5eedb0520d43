// Part 4: one turn of the perception loop, the two ways for its data to reach the GPU and come
// back, and whether it is in time.
#pragma once

#include <algorithm>
#include <array>
#include <vector>

#include "../../common/lesson.cuh"
#include "mapping.cuh"
#include "planning.cuh"
#include "stereo.cuh"

namespace loop {

using ladder::DeviceBuffer, ladder::format;

// A discrete GPU has memory of its own, and works best on a copy there. A Jetson's CPU and GPU
// share one memory, so a copy only moves bytes from one part of it to another.
enum class Transfer { copied, mapped };

// An array that both the CPU and the GPU use. When it is mapped, the copies do nothing.
template <class T>
class Exchange {
 public:
  Exchange(size_t size, Transfer transfer)
      : size_(size), copy_(transfer == Transfer::copied ? size : 0) {
    const unsigned flags = copied() ? cudaHostAllocDefault : cudaHostAllocMapped;
    CUDA_CHECK(cudaHostAlloc(host_.receive(), size * sizeof(T), flags));
    if (copied()) {
      device_ = copy_.data();
      CUDA_CHECK(cudaMemset(device_, 0, copy_.bytes()));
    } else {
      CUDA_CHECK(cudaHostGetDevicePointer(&device_, host_, 0));
    }
  }

  T* host() const { return static_cast<T*>(host_.get()); }
  T* device() const { return static_cast<T*>(device_); }

  void to_gpu() const { copy(device(), host(), cudaMemcpyHostToDevice); }
  void to_cpu() const { copy(host(), device(), cudaMemcpyDeviceToHost); }

 private:
  bool copied() const { return copy_.size() > 0; }
  void copy(T* to, const T* from, cudaMemcpyKind kind) const {
    if (copied()) CUDA_CHECK(cudaMemcpyAsync(to, from, size_ * sizeof(T), kind));
  }

  size_t size_;
  ladder::Owner<void*, cudaFreeHost> host_;
  DeviceBuffer<T> copy_;
  void* device_ = nullptr;
};

constexpr std::array stage_names{"pictures in",  "disparity",      "point cloud", "voxel filter",
                                 "ground plane", "occupancy grid", "path",        "path out"};

// Everything is allocated once. A frame allocates nothing, and waits for the GPU only at its end.
struct Robot {
  Robot(const stereo::Pair& pair, const mapping::Camera& camera, planning::Query query,
        Transfer transfer)
      : left(pair.geometry.pixels(), transfer),
        right(pair.geometry.pixels(), transfer),
        path(mapping::grid_cells + 1, transfer),
        matcher(pair.geometry),
        mapper(pair.geometry, camera),
        query(query) {
    // A camera's driver would write each frame here.
    std::copy(pair.left.pixels.begin(), pair.left.pixels.end(), left.host());
    std::copy(pair.right.pixels.begin(), pair.right.pixels.end(), right.host());
  }

  void process_frame() {
    size_t stage = 0;
    const auto mark = [&] { CUDA_CHECK(cudaEventRecord(marks[stage++])); };
    mark();
    left.to_gpu();
    right.to_gpu();
    mark();
    matcher.match(left.device(), right.device());
    mark();
    mapper.locate_points(matcher.disparities.data(), left.device());
    mark();
    mapper.filter_voxels();
    mark();
    mapper.find_ground();
    mark();
    mapper.map_obstacles();
    mark();
    plan_path();
    mark();
    path.to_cpu();
    mark();
    // Mapped memory needs this wait as much as a copy does.
    ladder::finish_kernels();
  }

  void plan_path() {
    const planning::Grid grid{mapper.blocked.data(), mapping::grid_width, mapping::grid_height};
    planning::shortest_paths<<<1, planning::block_threads>>>(
        grid, queries.data(), 1, distances.data(), queues.data(), answer.data());
    planning::trace_path<<<1, 32>>>(grid, distances.data(), query.goal, path.device());
  }

  // The last frame's path, from the goal to the start.
  std::vector<int> route() const {
    return {path.host(), std::find(path.host(), path.host() + mapping::grid_cells, -1)};
  }

  Exchange<uint8_t> left, right;
  Exchange<int> path;
  std::vector<ladder::Event> marks = std::vector<ladder::Event>(stage_names.size() + 1);

  // What the CPU never touches stays in global memory, on a Jetson too.
  stereo::Matcher matcher;
  mapping::Mapper mapper;
  const planning::Query query;
  DeviceBuffer<planning::Query> queries{std::vector<planning::Query>{query}};
  DeviceBuffer<planning::Distance> distances{mapping::grid_cells}, answer{1};
  DeviceBuffer<int> queues{planning::queue_count * mapping::grid_cells};
};

// ---- The experiment -----------------------------------------------------------------------------

// A robot is hurt by its slowest frame, so that is reported beside the medians.
inline void report_budget(ladder::Lesson& lesson, Robot& robot, const char* name,
                          double budget_ms) {
  const int frames = lesson.quick() ? 3 : 100;
  std::vector<std::vector<double>> stage_ms(stage_names.size());
  std::vector<double> frame_ms;
  for (int frame = 0; frame < frames; ++frame) {
    frame_ms.push_back(ladder::host_ms([&] { robot.process_frame(); }));
    for (size_t stage = 0; stage < stage_ms.size(); ++stage) {
      stage_ms[stage].push_back(ladder::elapsed_ms(robot.marks[stage], robot.marks[stage + 1]));
    }
  }

  const auto print_row = [&](const char* what, double ms) {
    lesson.print(format("  %-16s %8.3f ms %6.1f%%", what, ms, 100 * ms / budget_ms));
  };
  lesson.print(format("\nShares of a %g ms budget, %s", budget_ms, name));
  for (size_t stage = 0; stage < stage_ms.size(); ++stage) {
    print_row(stage_names[stage], ladder::Timing::of(stage_ms[stage]).median_ms);
  }
  print_row("whole frame", ladder::Timing::of(frame_ms).median_ms);
  print_row("slowest frame", *std::max_element(frame_ms.begin(), frame_ms.end()));
  const int late =
      std::count_if(frame_ms.begin(), frame_ms.end(), [&](double ms) { return ms > budget_ms; });
  lesson.print(format("  %d of %d frames were late", late, frames));
}

inline void run(ladder::Lesson& lesson, const stereo::Pair& pair, const mapping::Camera& camera,
                planning::Query query, double budget_ms) {
  ladder::require(lesson.gpu().attribute(cudaDevAttrCanMapHostMemory),
                  "this GPU cannot map host memory");
  Robot copied(pair, camera, query, Transfer::copied),
      mapped(pair, camera, query, Transfer::mapped);
  const auto check_of = [&](Robot& robot) {
    return ladder::Check{[&] { std::fill_n(robot.path.host(), mapping::grid_cells, 0); },
                         [&] {
                           return planning::judge_path(planning::occupancy_of(robot.mapper), query,
                                                       robot.route());
                         }};
  };
  auto perception =
      lesson.experiment("perception", pair.geometry.text(), {1, "frames/s", 0}, check_of(copied));
  perception.clock = ladder::Clock::host;
  perception.step("copies", [&] { copied.process_frame(); });
  perception.step("mapped memory", [&] { mapped.process_frame(); }, check_of(mapped));
  lesson.check("both ways give the same disparities and path",
               copied.matcher.disparities.download() == mapped.matcher.disparities.download() &&
                   copied.route() == mapped.route());
  lesson.print(lesson.gpu().attribute(cudaDevAttrIntegrated)
                   ? "  this GPU is integrated, so a robot should use mapped memory"
                   : "  this GPU is discrete, so a robot should use copies");

  if (!lesson.timed()) return;
  report_budget(lesson, copied, "with copies", budget_ms);
  report_budget(lesson, mapped, "with mapped memory", budget_ms);
}

}  // namespace loop
