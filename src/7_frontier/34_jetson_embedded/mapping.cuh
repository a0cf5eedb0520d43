// Part 2: from disparities to points in space, and from those to a map of where a robot can drive.
// The camera's x points right, its y down and its z ahead.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <string>
#include <vector>

#include "../../common/lesson.cuh"
#include "pictures.cuh"
#include "reference.hpp"
#include "stereo.cuh"

namespace mapping {

using ladder::DeviceBuffer, ladder::format;

constexpr int block_threads = 256;

__device__ inline int thread_index() { return blockIdx.x * block_threads + threadIdx.x; }

// ---- Points -------------------------------------------------------------------------------------

// In pixels, but for the baseline. `offset` is the right centre's x less the left one's.
struct Camera {
  float focal_length, baseline_metres, centre_x, centre_y, offset;
};

// In whole millimetres: integer sums do not depend on the order in which atomics land.
struct Point {
  int x, y, z, grey;

  __host__ __device__ bool exists() const { return z > 0; }
  __host__ __device__ float3 metres() const { return {x / 1000.0f, y / 1000.0f, z / 1000.0f}; }
};

constexpr int range_mm = 20000;

// By similar triangles, depth = focal length * baseline / disparity.
__host__ __device__ inline Point locate(const Camera& camera, int x, int y, float disparity,
                                        int grey) {
  if (disparity < 0 || disparity + camera.offset <= 0) return {};
  const float mm_per_pixel = 1000 * camera.baseline_metres / (disparity + camera.offset);
  const float3 at{(x - camera.centre_x) * mm_per_pixel, (y - camera.centre_y) * mm_per_pixel,
                  camera.focal_length * mm_per_pixel};
  if (fmaxf(fmaxf(fabsf(at.x), fabsf(at.y)), at.z) >= range_mm) return {};
  return {static_cast<int>(at.x), static_cast<int>(at.y), static_cast<int>(at.z), grey};
}

__global__ void locate_pixels(const float* disparities, const uint8_t* picture, Point* points,
                              int width, int pixels, Camera camera) {
  const int i = thread_index();
  if (i < pixels) points[i] = locate(camera, i % width, i / width, disparities[i], picture[i]);
}

// ---- The voxel filter: one point for each small cube, the mean of those inside it ---------------

constexpr int voxel_mm = 40, voxels_across = 2 * range_mm / voxel_mm;

// Nearly all cubes are empty, so they live in a hash table. A key of zero marks a free slot.
struct Voxel {
  unsigned key, count, grey;
  unsigned x, y, z;  // sums of distances from the cube's corner
};

// The table has more slots than there are points, so a free one is always found.
__global__ void fill_voxels(const Point* points, int count, Voxel* table, unsigned slots) {
  if (thread_index() >= count) return;
  const Point point = points[thread_index()];
  if (!point.exists()) return;
  const unsigned x = point.x + range_mm, y = point.y + range_mm, z = point.z + range_mm;
  const unsigned key = (z / voxel_mm * voxels_across + y / voxel_mm) * voxels_across + x / voxel_mm;

  unsigned slot = __umulhi(key * 0x9e3779b1, slots);
  for (;; slot = (slot + 1) % slots) {
    const unsigned owner = atomicCAS(&table[slot].key, 0, key);
    if (owner == 0 || owner == key) break;
  }
  atomicAdd(&table[slot].count, 1);
  atomicAdd(&table[slot].grey, point.grey);
  atomicAdd(&table[slot].x, x % voxel_mm);
  atomicAdd(&table[slot].y, y % voxel_mm);
  atomicAdd(&table[slot].z, z % voxel_mm);
}

// A false match seldom has company, so cubes with fewer than `least_points` are dropped.
__global__ void collect_voxels(const Voxel* table, int slots, unsigned least_points, Point* kept,
                               int* kept_count) {
  if (thread_index() >= slots) return;
  const Voxel voxel = table[thread_index()];
  if (voxel.count < least_points) return;
  const auto mean = [&](unsigned cube, unsigned sum) {
    return static_cast<int>(cube % voxels_across * voxel_mm + sum / voxel.count) - range_mm;
  };
  kept[atomicAdd(kept_count, 1)] = {mean(voxel.key, voxel.x),
                                    mean(voxel.key / voxels_across, voxel.y),
                                    mean(voxel.key / voxels_across / voxels_across, voxel.z),
                                    static_cast<int>(voxel.grey / voxel.count)};
}

// ---- The ground, by RANSAC: guess planes through three points, and keep the most popular --------

constexpr int guesses = 256;
constexpr float ground_thickness = 0.02f;  // metres, on each side

__host__ __device__ inline float dot(float3 a, float3 b) {
  return a.x * b.x + a.y * b.y + a.z * b.z;
}
__host__ __device__ inline float3 minus(float3 a, float3 b) {
  return {a.x - b.x, a.y - b.y, a.z - b.z};
}
__host__ __device__ inline float3 cross(float3 a, float3 b) {
  return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}
__host__ __device__ inline float3 unit(float3 a) {
  const float length = sqrtf(dot(a, a));
  return {a.x / length, a.y / length, a.z / length};
}

struct Ground {
  float3 up;
  float camera_height;
  int votes;  // zero if no ground was found

  __host__ __device__ float height_of(float3 point) const { return dot(up, point) + camera_height; }
};

// A block for each guess. `picks` holds three pixels a guess, from the bottom of the picture.
__global__ void try_grounds(const Point* points, const int* picks, const Point* voxels,
                            const int* voxel_count, Ground* grounds) {
  const Point a = points[picks[3 * blockIdx.x]], b = points[picks[3 * blockIdx.x + 1]],
              c = points[picks[3 * blockIdx.x + 2]];
  float3 up = unit(cross(minus(b.metres(), a.metres()), minus(c.metres(), a.metres())));
  if (up.y > 0) up = {-up.x, -up.y, -up.z};
  Ground ground{up, -dot(up, a.metres()), 0};

  // A wall is a plane too, so the tilt must be under 45 degrees. Points in a line give NaN: false.
  if (a.exists() && b.exists() && c.exists() && up.y < -0.707f && ground.camera_height > 0) {
    const int count = *voxel_count;
    for (int first = 0; first < count; first += block_threads) {
      const int i = first + threadIdx.x;
      const bool on_it =
          i < count && fabsf(ground.height_of(voxels[i].metres())) < ground_thickness;
      ground.votes += __syncthreads_count(on_it);  // a barrier that also counts
    }
  }
  if (threadIdx.x == 0) grounds[blockIdx.x] = ground;
}

// One block, with a thread for each guess. Ties go to the last, so every run picks the same.
__global__ void choose_ground(const Ground* grounds, Ground* chosen) {
  __shared__ unsigned best;
  if (threadIdx.x == 0) best = 0;
  __syncthreads();
  atomicMax(&best, grounds[threadIdx.x].votes * guesses + threadIdx.x);
  __syncthreads();
  if (threadIdx.x == 0) *chosen = grounds[best % guesses];
}

// ---- The occupancy grid: the ground from above, with the camera halfway along the last row ------

constexpr int grid_width = 96, grid_height = 112, grid_cells = grid_width * grid_height;
constexpr float cell_metres = 0.05f;
constexpr float lowest_obstacle = 0.1f, robot_height = 1.0f;  // metres
constexpr int robot_radius = 4;                               // cells
constexpr int least_obstacle_voxels = 2;

// Returns -1 for a place that is off the grid.
__host__ __device__ inline int cell_at(float right, float ahead) {
  const int x = static_cast<int>(floorf(right / cell_metres)) + grid_width / 2;
  const int y = grid_height - 1 - static_cast<int>(floorf(ahead / cell_metres));
  return x >= 0 && x < grid_width && y >= 0 && y < grid_height ? y * grid_width + x : -1;
}

__host__ __device__ inline int cell_under(const Ground& ground, float3 point) {
  const float3 right = unit(cross({0, 0, 1}, ground.up)), ahead = cross(ground.up, right);
  return cell_at(dot(right, point), dot(ahead, point));
}

struct Evidence {
  int floor, obstacle;  // counts of voxels
};

__global__ void gather_evidence(const Point* voxels, const int* voxel_count, const Ground* found,
                                Evidence* evidence) {
  const Ground ground = *found;
  if (thread_index() >= *voxel_count || ground.votes == 0) return;
  const float3 point = voxels[thread_index()].metres();
  const int cell = cell_under(ground, point);
  const float height = ground.height_of(point);
  if (cell < 0 || height < -lowest_obstacle || height > robot_height) return;
  atomicAdd(height < lowest_obstacle ? &evidence[cell].floor : &evidence[cell].obstacle, 1);
}

// Growing obstacles by the robot's radius lets the planner treat the robot as a point. Unseen
// cells count as open, since the next frame will plan again. With no ground, nothing is open.
__global__ void grow_obstacles(const Evidence* evidence, const Ground* ground, uint8_t* blocked) {
  const int cell = thread_index(), x = cell % grid_width, y = cell / grid_width;
  if (cell >= grid_cells) return;
  bool near = ground->votes == 0;
  for (int v = max(y - robot_radius, 0); v <= min(y + robot_radius, grid_height - 1); ++v) {
    for (int u = max(x - robot_radius, 0); u <= min(x + robot_radius, grid_width - 1); ++u) {
      if ((u - x) * (u - x) + (v - y) * (v - y) > robot_radius * robot_radius) continue;
      near |= evidence[v * grid_width + u].obstacle >= least_obstacle_voxels;
    }
  }
  blocked[cell] = near;
}

// ---- The launches -------------------------------------------------------------------------------

inline unsigned blocks_for(size_t items) { return ladder::ceil_div(items, block_threads); }

// The number of voxels stays on the GPU, so grids are sized for the most that there can be.
struct Mapper {
  Mapper(const stereo::Geometry& g, const Camera& camera)
      : width(g.width), pixels(g.pixels()), camera(camera) {}

  // A voxel at 3 m should be a tenth full: few points in a small picture, more in a large one.
  unsigned least_voxel_points() const {
    const float pixels_across = camera.focal_length * voxel_mm / 3000;
    return std::clamp(0.1f * pixels_across * pixels_across, 2.0f, 1000.0f);
  }

  void locate_points(const float* disparities, const uint8_t* picture) {
    locate_pixels<<<blocks_for(pixels), block_threads>>>(disparities, picture, points.data(), width,
                                                         pixels, camera);
  }

  void filter_voxels() {
    CUDA_CHECK(cudaMemsetAsync(table.data(), 0, table.bytes()));
    CUDA_CHECK(cudaMemsetAsync(voxel_count.data(), 0, voxel_count.bytes()));
    fill_voxels<<<blocks_for(pixels), block_threads>>>(points.data(), pixels, table.data(),
                                                       table.size());
    collect_voxels<<<blocks_for(table.size()), block_threads>>>(
        table.data(), table.size(), least_voxel_points(), voxels.data(), voxel_count.data());
  }

  void find_ground() {
    try_grounds<<<guesses, block_threads>>>(points.data(), picks.data(), voxels.data(),
                                            voxel_count.data(), grounds.data());
    choose_ground<<<1, guesses>>>(grounds.data(), ground.data());
  }

  void map_obstacles() {
    CUDA_CHECK(cudaMemsetAsync(evidence.data(), 0, evidence.bytes()));
    gather_evidence<<<blocks_for(voxels.size()), block_threads>>>(voxels.data(), voxel_count.data(),
                                                                  ground.data(), evidence.data());
    grow_obstacles<<<blocks_for(grid_cells), block_threads>>>(evidence.data(), ground.data(),
                                                              blocked.data());
  }

  const int width;
  const size_t pixels;
  const Camera camera;
  DeviceBuffer<Point> points{pixels}, voxels{pixels};
  DeviceBuffer<Voxel> table{2 * pixels};
  DeviceBuffer<int> voxel_count{1};
  DeviceBuffer<int> picks{
      ladder::random_integers(3 * guesses, /*seed=*/1, pixels * 2 / 3, pixels - 1)};
  DeviceBuffer<Ground> grounds{guesses}, ground{1};
  DeviceBuffer<Evidence> evidence{grid_cells};
  DeviceBuffer<uint8_t> blocked{grid_cells};
};

// The camera as it would be if it took the shrunk pictures.
inline Camera read_camera(const ladder::Options& options, const stereo::Pair& pair) {
  const bool own = options.has("--left");
  if (options.has("--focal") != own || options.has("--baseline") != own) {
    throw ladder::BadInput("--left, --right, --focal and --baseline go together");
  }
  if (options.has("--offset") && !own) throw ladder::BadInput("--offset needs --left and --right");
  Camera camera{994.978f, 0.193001f, 311.193f, 254.877f, 31.086f};  // the shipped pair's
  if (own) {
    camera.focal_length = options.number("--focal", 1, 1e6);
    camera.baseline_metres = options.number("--baseline", 1e-3, 100);
    camera.centre_x = (pair.full_width - 1) / 2.0f;
    camera.centre_y = (pair.full_height - 1) / 2.0f;
    camera.offset = options.number("--offset", -1e4, 1e4);
  }
  const int factor = pair.shrunk_by;
  const auto shrunk = [=](float position) { return (position + 0.5f) / factor - 0.5f; };
  return {camera.focal_length / factor, camera.baseline_metres, shrunk(camera.centre_x),
          shrunk(camera.centre_y), camera.offset / factor};
}

// ---- Is it right? -------------------------------------------------------------------------------

inline std::vector<reference::Vertex> vertices_of(const DeviceBuffer<Point>& buffer, size_t count) {
  std::vector<Point> points(count);
  CUDA_CHECK(
      cudaMemcpy(points.data(), buffer.data(), count * sizeof(Point), cudaMemcpyDeviceToHost));
  std::vector<reference::Vertex> vertices;
  for (const Point& point : points) {
    if (point.exists()) vertices.push_back({point.x, point.y, point.z, point.grey});
  }
  return vertices;
}

inline void check_and_write_cloud(ladder::Lesson& lesson, const Mapper& mapper) {
  const auto points = vertices_of(mapper.points, mapper.pixels);
  auto voxels = vertices_of(mapper.voxels, mapper.voxel_count.download()[0]);
  std::sort(voxels.begin(), voxels.end());
  lesson.check(format("%zu points become %zu voxels, as on the CPU", points.size(), voxels.size()),
               voxels == reference::voxels(points, voxel_mm, mapper.least_voxel_points()));
  ladder::write_file(lesson.options().text("--cloud"), pictures::ply(voxels));
  lesson.print("  wrote " + lesson.options().text("--cloud"));
}

// The scene's points as its true disparities place them, in metres.
inline std::vector<float3> true_points(const stereo::Pair& pair, const Camera& camera) {
  const int width = pair.geometry.width;
  std::vector<float3> points;
  for (size_t i = 0; i < pair.truth.size(); ++i) {
    if (pair.truth[i] == stereo::no_disparity) continue;
    points.push_back(locate(camera, i % width, i / width, pair.truth[i], /*grey=*/0).metres());
  }
  return points;
}

inline void report(ladder::Lesson& lesson, const stereo::Pair& pair, const Mapper& mapper) {
  lesson.print("\nThe point cloud and the ground");
  check_and_write_cloud(lesson, mapper);
  const Ground ground = mapper.ground.download()[0];
  lesson.print(ground.votes == 0
                   ? "  no ground is in sight"
                   : format("  the camera is %.2f m above the ground, and looks %.0f degrees down",
                            ground.camera_height, std::asin(-ground.up.z) * 180 / M_PI));

  const std::vector<float3> truth = true_points(pair, mapper.camera);
  if (truth.empty()) return;
  const double on_ground = std::count_if(truth.begin(), truth.end(), [&](float3 point) {
    return ground.votes > 0 && std::abs(ground.height_of(point)) < ground_thickness;
  });
  const double share = on_ground / truth.size();
  lesson.check(format("%.1f%% of the true points lie on the ground plane", 100 * share),
               share > 0.25);
}

}  // namespace mapping
