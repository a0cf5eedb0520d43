// Part 3: shortest paths on a grid. A straight step costs 1 and a diagonal one sqrt(2), and a
// diagonal may not cut the corner of a blocked cell.
//
// Dijkstra's algorithm settles one cell at a time, the nearest. But no step costs less than 1, so
// cells whose distances lie between k and k + 1 cannot improve each other: round k settles them all
// at once. Their neighbours fall in round k + 1 or k + 2, so three queues, reused in turn, suffice.
// This is delta-stepping, with a delta of 1.
#pragma once

#include <algorithm>
#include <climits>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "../../common/lesson.cuh"
#include "mapping.cuh"
#include "moving_ai.hpp"
#include "pictures.cuh"
#include "reference.hpp"

namespace planning {

using ladder::BadInput, ladder::DeviceBuffer, ladder::format, ladder::GridMap;

constexpr int block_threads = 256, directions = 8, queue_count = 3;

// Fixed point with 32 bits of fraction. Sums are exact, and atomicMin works on them.
using Distance = unsigned long long;
constexpr Distance straight = 1ull << 32, diagonal = 6'074'001'000, unreached = ~0ull;

inline double length_of(Distance distance) {
  return distance == unreached ? INFINITY : static_cast<double>(distance) / straight;
}

struct Step {
  int to;  // -1 if the step is not allowed
  Distance cost;
};

struct Grid {
  const uint8_t* blocked;
  int width, height;

  __host__ __device__ int cells() const { return width * height; }

  __device__ Step step(int from, int direction) const {
    const int place = direction + (direction >= 4);  // in a 3 x 3 square, without its centre
    const int x = from % width, y = from / width, u = x + place % 3 - 1, v = y + place / 3 - 1;
    if (u < 0 || u >= width || v < 0 || v >= height) return {-1, 0};
    if (blocked[v * width + u] | blocked[y * width + u] | blocked[v * width + x]) return {-1, 0};
    return {v * width + u, u != x && v != y ? diagonal : straight};
  }
};

struct Query {
  int start, goal;
};

// What a block needs for each cell: a distance, and a place in each queue.
constexpr size_t workspace_bytes_per_cell = sizeof(Distance) + queue_count * sizeof(int);

// One block searches, so a round ends in a barrier and not in another launch.
__device__ inline void search(Grid grid, Query query, Distance* distances, int* queues) {
  __shared__ int lengths[queue_count];
  const volatile Distance* const current = distances;  // for reading beside others' atomics
  const int cells = grid.cells();
  for (int cell = threadIdx.x; cell < cells; cell += block_threads) distances[cell] = unreached;
  __syncthreads();
  if (threadIdx.x == 0) {
    lengths[0] = lengths[1] = lengths[2] = 0;
    if (!grid.blocked[query.start]) {
      distances[query.start] = 0;
      queues[lengths[0]++] = query.start;
    }
  }

  for (Distance round = 0;; ++round) {
    __syncthreads();
    const int queue = round % queue_count, length = lengths[queue];
    const bool done = threadIdx.x == 0 && (lengths[0] + lengths[1] + lengths[2] == 0 ||
                                           current[query.goal] / straight <= round);
    if (__syncthreads_or(done)) return;
    if (threadIdx.x == 0) lengths[queue] = 0;

    for (int task = threadIdx.x; task < length * directions; task += block_threads) {
      const int from = queues[queue * cells + task / directions];
      const Distance so_far = current[from];
      if (so_far / straight != round) continue;  // it moved to an earlier round after joining
      const Step step = grid.step(from, task % directions);
      if (step.to < 0) continue;
      // Only the thread that brings a cell into a round queues it, so no queue can overflow.
      const Distance offer = so_far + step.cost, before = atomicMin(&distances[step.to], offer);
      if (offer / straight < before / straight) {
        const int later = offer / straight % queue_count;
        queues[later * cells + atomicAdd(&lengths[later], 1)] = step.to;
      }
    }
  }
}

// Blocks share out the queries. Each has its own part of `distances` and `queues`.
__global__ void shortest_paths(Grid grid, const Query* queries, int count, Distance* distances,
                               int* queues, Distance* answers) {
  const size_t mine = size_t{blockIdx.x} * grid.cells();
  for (int i = blockIdx.x; i < count; i += gridDim.x) {
    search(grid, queries[i], distances + mine, queues + mine * queue_count);
    if (threadIdx.x == 0) answers[i] = distances[mine + queries[i].goal];
    __syncthreads();
  }
}

// One warp walks back from the goal, a lane for each direction. The path ends with -1.
__global__ void trace_path(Grid grid, const Distance* distances, int goal, int* path) {
  const int lane = threadIdx.x;
  int cell = distances[goal] == unreached ? -1 : goal;
  for (int i = 0; i <= grid.cells(); ++i) {
    if (lane == 0) path[i] = cell;
    if (cell < 0) return;
    const Step step = lane < directions ? grid.step(cell, lane) : Step{-1, 0};
    const bool came_this_way = step.to >= 0 && distances[step.to] != unreached &&
                               distances[step.to] + step.cost == distances[cell];
    const unsigned ways = __ballot_sync(0xffffffff, came_this_way);
    cell = ways == 0 ? -1 : __shfl_sync(0xffffffff, step.to, __ffs(ways) - 1);
  }
}

// ---- Any map ------------------------------------------------------------------------------------

// A diagonal's cost is rounded, here and in the programs that wrote the benchmarks.
constexpr ladder::Tolerance length_tolerance{0, 1e-8};

inline ladder::Verdict judge_path(const GridMap& map, Query query, const std::vector<int>& path) {
  const double shortest = reference::shortest_length(map, query.start, query.goal);
  const double walked = reference::walked_length(map, path, query.start, query.goal);
  return {
      ladder::matches(walked, shortest, length_tolerance) && path.empty() == std::isinf(shortest),
      format("the path's length is %.6f, and the shortest is %.6f", walked, shortest)};
}

struct Plans {
  std::vector<double> lengths;
  std::vector<int> last_path;
};

// As many searches run at once as the GPU has room for.
inline Plans plan_all(ladder::Lesson& lesson, const GridMap& map, const std::vector<Query>& list) {
  const size_t cells = map.blocked.size(), block_bytes = cells * workspace_bytes_per_cell;
  const size_t blocks =
      std::min({list.size(), size_t{4} * lesson.gpu().multiprocessors(),
                std::max<size_t>(lesson.gpu().free_bytes() / 4 / block_bytes, 1)});
  DeviceBuffer<uint8_t> blocked(map.blocked);
  DeviceBuffer<Query> queries(list);
  DeviceBuffer<Distance> distances(blocks * cells), answers(list.size());
  DeviceBuffer<int> queues(blocks * cells * queue_count);
  DeviceBuffer<int> path(std::vector<int>(cells + 1));

  const Grid grid{blocked.data(), map.width, map.height};
  shortest_paths<<<blocks, block_threads>>>(grid, queries.data(), list.size(), distances.data(),
                                            queues.data(), answers.data());
  // The last query's distances are still in its block's workspace.
  const size_t last_block = (list.size() - 1) % blocks;
  trace_path<<<1, 32>>>(grid, distances.data() + last_block * cells, list.back().goal, path.data());
  ladder::finish_kernels();

  Plans plans{{}, path.download()};
  std::vector<int>& route = plans.last_path;
  route.erase(std::find(route.begin(), route.end(), -1), route.end());
  for (const auto answer : answers.download()) plans.lengths.push_back(length_of(answer));
  return plans;
}

// A quarter of the cells are walls, so some goals cannot be reached.
inline void check_random_map(ladder::Lesson& lesson, const ladder::Shape& shape) {
  ladder::Random random(/*seed=*/3);
  GridMap map{shape.side(0), shape.side(1), std::vector<uint8_t>(shape.count())};
  for (uint8_t& cell : map.blocked) cell = random.integer(0, 3) == 0;
  const auto any_cell = [&] { return static_cast<int>(random.integer(0, shape.count() - 1)); };
  std::vector<Query> queries(12);
  std::vector<double> expected;
  for (Query& query : queries) {
    query = {any_cell(), any_cell()};
    expected.push_back(reference::shortest_length(map, query.start, query.goal));
  }
  const Plans plans = plan_all(lesson, map, queries);
  lesson.check("lengths on " + shape.text(),
               ladder::compare(plans.lengths, expected, length_tolerance));
  lesson.check("a path on " + shape.text(), judge_path(map, queries.back(), plans.last_path));
}

inline void run_scenarios(ladder::Lesson& lesson) {
  const ladder::Options& options = lesson.options();
  if (!options.has("--map") || !options.has("--scenarios")) {
    throw BadInput("--map and --scenarios go together, and --every needs both");
  }
  for (const std::string name :
       {"--left", "--right", "--focal", "--baseline", "--offset", "--disparities", "--size",
        "--goal-right", "--goal-ahead", "--budget", "--depth", "--cloud"}) {
    if (options.has(name)) throw BadInput("pass --map or " + name + ", not both");
  }
  const size_t every = options.integer("--every", 1, INT_MAX);
  const GridMap map = ladder::read_grid_map(options.text("--map"));
  const std::vector<ladder::Scenario> all =
      ladder::read_scenarios(options.text("--scenarios"), map);
  std::vector<Query> queries;
  for (size_t i = 0; i < all.size(); i += every) queries.push_back({all[i].start, all[i].goal});
  lesson.require_memory((workspace_bytes_per_cell + 5.0) * map.blocked.size(),
                        options.text("--map"));

  const Plans plans = plan_all(lesson, map, queries);
  size_t right = 0;
  std::string first_mistake;
  for (size_t i = 0; i < queries.size(); ++i) {
    const ladder::Scenario& scenario = all[i * every];
    if (ladder::matches(plans.lengths[i], scenario.length,
                        {scenario.precision, length_tolerance.relative})) {
      ++right;
    } else if (first_mistake.empty()) {
      first_mistake = format("line %u says %.8f, and the search found %.8f", scenario.line,
                             scenario.length, plans.lengths[i]);
    }
  }
  lesson.check(format("%zu of %zu scenarios on a %dx%d map have the file's optimal length", right,
                      queries.size(), map.width, map.height),
               {right == queries.size(), first_mistake});
  lesson.check(format("the last one's path can be walked, and is %.8f long", plans.lengths.back()),
               judge_path(map, queries.back(), plans.last_path));

  std::vector<pictures::Colour> cells;
  cells.reserve(map.blocked.size());
  for (const uint8_t wall : map.blocked)
    cells.push_back(wall ? pictures::obstacle : pictures::open_floor);
  pictures::write(
      lesson, "--path",
      pictures::plan(cells, map.width, plans.last_path, queries.back().start, queries.back().goal));
}

// ---- The robot's own map ------------------------------------------------------------------------

inline Query read_goal(const ladder::Options& options) {
  return {mapping::cell_at(0, 0), mapping::cell_at(options.number("--goal-right", -2.35, 2.35),
                                                   options.number("--goal-ahead", 0, 5.55))};
}

inline GridMap occupancy_of(const mapping::Mapper& mapper) {
  return {mapping::grid_width, mapping::grid_height, mapper.blocked.download()};
}

inline ladder::Image draw_plan(const mapping::Mapper& mapper, Query query,
                               const std::vector<int>& path) {
  const std::vector<mapping::Evidence> evidence = mapper.evidence.download();
  const std::vector<uint8_t> blocked = mapper.blocked.download();
  std::vector<pictures::Colour> cells(mapping::grid_cells, pictures::unseen);
  for (int cell = 0; cell < mapping::grid_cells; ++cell) {
    if (evidence[cell].floor > 0) cells[cell] = pictures::open_floor;
    if (blocked[cell]) cells[cell] = pictures::margin;
    if (evidence[cell].obstacle >= mapping::least_obstacle_voxels) cells[cell] = pictures::obstacle;
  }
  return pictures::plan(cells, mapping::grid_width, path, query.start, query.goal);
}

inline bool crosses_true_obstacle(const stereo::Pair& pair, const mapping::Mapper& mapper,
                                  const std::vector<int>& path) {
  using namespace mapping;
  const Ground ground = mapper.ground.download()[0];
  std::vector<unsigned> in_the_way(grid_cells);
  for (const float3 point : true_points(pair, mapper.camera)) {
    const int cell = cell_under(ground, point);
    const float height = ground.height_of(point);
    if (cell >= 0 && height > lowest_obstacle && height < robot_height) ++in_the_way[cell];
  }
  // At an object's outline the truth blends near and far, which leaves stray points in mid-air.
  return std::any_of(path.begin(), path.end(), [&](int cell) {
    return in_the_way[cell] >= least_obstacle_voxels * mapper.least_voxel_points();
  });
}

inline void run(ladder::Lesson& lesson, const stereo::Pair& pair, const mapping::Mapper& mapper,
                Query query) {
  lesson.print("\nA path to the goal");
  const GridMap map = occupancy_of(mapper);
  const Plans plans = plan_all(lesson, map, {query});
  const std::vector<int>& path = plans.last_path;
  lesson.check(path.empty() ? "no path reaches the goal"
                            : format("the path is %.2f m long, the shortest",
                                     mapping::cell_metres * plans.lengths[0]),
               judge_path(map, query, path));

  // A goal of the user's own may be out of reach.
  const bool own_goal =
      lesson.options().has("--goal-right") || lesson.options().has("--goal-ahead");
  if (!pair.truth.empty() && !(own_goal && path.empty())) {
    lesson.check("a path exists, and crosses no true obstacle",
                 !path.empty() && !crosses_true_obstacle(pair, mapper, path));
  }
  pictures::write(lesson, "--path", draw_plan(mapper, query, path));

  lesson.print("\nThe planner on random maps, against Dijkstra's algorithm");
  lesson.check_shapes(check_random_map, {{1, 1}, {1, 9}, {257, 3}, {35, 79}});
}

}  // namespace planning
