// Lesson 34: Jetson and embedded GPUs
//
// A robot has two cameras, a small GPU that shares the CPU's memory, and 33 ms for each frame.
// Can it see the room, find the floor and plan a way round the obstacles in that time?
//
// Build: nvcc -O3 -arch=native 34_jetson_embedded.cu -lpng -ljpeg -o jetson_embedded
// Needs: sm_75

#include <algorithm>
#include <cmath>
#include <string>
#include <vector>

#include "../common/formats/image.hpp"
#include "34_jetson_embedded/moving_ai.hpp"
#include "../common/lesson.cuh"
#include "34_jetson_embedded/pictures.hpp"
#include "34_jetson_embedded/reference.hpp"
#include "34_jetson_embedded/robot.cuh"

using ladder::BadInput, ladder::ceil_div, ladder::DeviceBuffer, ladder::format;
using ladder::GridMap, ladder::Image;
using robot::Robot, robot::Scene, robot::Transfer;

// A diagonal's cost is rounded, here and in the programs that wrote the benchmarks.
constexpr ladder::Tolerance length_tolerance{0, 1e-8};

void write_picture(ladder::Lesson& lesson, const char* option, const Image& image) {
  ladder::write_png(lesson.options().text(option), image);
  lesson.print("  wrote " + lesson.options().text(option));
}

// ---- The input ----------------------------------------------------------------------------------

struct Recording {
  Scene scene;
  std::vector<float> truth;  // true disparities, for the shipped pair only
  int shrunk_by;
};

// The file holds four times each disparity, and zero where that is unknown.
std::vector<float> true_disparities(const stereo::Geometry& g, int factor) {
  const Image file = ladder::read_image(ladder::shipped_file("motorcycle_disparity.png"), 1);
  std::vector<float> truth;
  for (int y = 0; y < g.height; ++y) {
    for (int x = 0; x < g.width; ++x) {
      const int level =
          file.pixels[(y * factor + factor / 2) * file.width + x * factor + factor / 2];
      truth.push_back(level == 0 ? stereo::no_disparity : level / 4.0f / factor);
    }
  }
  return truth;
}

cloud::Camera read_camera(const ladder::Options& options, const Image& left, int factor) {
  cloud::Camera camera{994.978f, 0.193001f, 311.193f, 254.877f, 31.086f};  // the shipped pair's
  if (options.has("--left")) {
    camera.focal_length = options.number("--focal", 1, 1e6);
    camera.baseline_metres = options.number("--baseline", 1e-3, 100);
    camera.centre_x = (left.width - 1) / 2.0f;
    camera.centre_y = (left.height - 1) / 2.0f;
    camera.offset = options.number("--offset", -1e4, 1e4);
  }
  const auto shrunk = [=](float position) { return (position + 0.5f) / factor - 0.5f; };
  return {camera.focal_length / factor, camera.baseline_metres, shrunk(camera.centre_x),
          shrunk(camera.centre_y), camera.offset / factor};
}

Recording read_recording(ladder::Lesson& lesson, const ladder::Sizes& sizes) {
  const ladder::Options& options = lesson.options();
  const bool own = options.has("--left");
  for (const char* name : {"--right", "--focal", "--baseline"}) {
    if (options.has(name) != own)
      throw BadInput("--left, --right, --focal and --baseline go together");
  }
  if (options.has("--offset") && !own) throw BadInput("--offset needs --left and --right");
  const auto read = [&](const char* option, const char* shipped) {
    return ladder::read_image(own ? options.text(option) : ladder::shipped_file(shipped), 1);
  };
  const Image left = read("--left", "motorcycle_left.png");
  const Image right = read("--right", "motorcycle_right.png");
  if (left.width != right.width || left.height != right.height) {
    throw BadInput(format("the left picture is %dx%d, but the right one is %dx%d", left.width,
                          left.height, right.width, right.height));
  }

  const ladder::Shape& fallback = lesson.quick()  ? sizes.quick
                                  : lesson.full() ? sizes.full
                                                  : sizes.usual;
  const int longest = options.size().value_or(fallback).side(0);
  const int factor = ceil_div(std::max(left.width, left.height), longest);
  if (std::min(left.width, left.height) < factor) {
    throw BadInput(
        format("a %dx%d picture shrinks to nothing; raise --size", left.width, left.height));
  }
  Recording recording{{pictures::shrink(left, factor),
                       pictures::shrink(right, factor),
                       {},
                       read_camera(options, left, factor),
                       {}},
                      {},
                      factor};
  Scene& scene = recording.scene;
  scene.geometry = {scene.left.width, scene.left.height,
                    ceil_div(options.integer("--disparities", 3, 1024), factor),
                    std::clamp(scene.left.width / 120, 2, stereo::largest_window_radius)};
  scene.query = {cloud::cell_at(0, 0), cloud::cell_at(options.number("--goal-right", -2.35, 2.35),
                                                      options.number("--goal-ahead", 0, 5.55))};
  if (!own) recording.truth = true_disparities(scene.geometry, factor);
  return recording;
}

// ---- Is each stage right? -----------------------------------------------------------------------

GridMap occupancy_of(const Robot& robot) {
  return {cloud::grid_width, cloud::grid_height, robot.blocked.download()};
}

ladder::Verdict judge_path(const GridMap& map, planner::Query query, const std::vector<int>& path) {
  const double shortest = reference::shortest_length(map, query.start, query.goal);
  const double walked = reference::walked_length(map, path, query.start, query.goal);
  return {
      ladder::matches(walked, shortest, length_tolerance) && path.empty() == std::isinf(shortest),
      format("the path's length is %.6f, and the shortest is %.6f", walked, shortest)};
}

void check_disparities(ladder::Lesson& lesson, const Scene& scene,
                       const std::vector<float>& found) {
  const stereo::Geometry& g = scene.geometry;
  std::vector<float> sample;
  std::vector<int> expected;
  for (const int i : ladder::random_integers(/*count=*/200, /*seed=*/2, 0, g.pixels() - 1)) {
    if (found[i] == stereo::no_disparity) continue;
    sample.push_back(found[i]);
    expected.push_back(reference::disparity(scene.left, scene.right, i % g.width, i / g.width,
                                            g.disparities, g.window_radius, stereo::census_radius));
  }
  if (sample.empty()) return lesson.print("  hardly any pixels match; are left and right swapped?");
  lesson.check(format("%zu sampled disparities agree with a direct search", sample.size()),
               ladder::compare(sample, expected, {0.5, 0}));
}

std::vector<reference::Vertex> vertices_of(const DeviceBuffer<cloud::Point>& buffer, size_t count) {
  std::vector<cloud::Point> points(count);
  CUDA_CHECK(cudaMemcpy(points.data(), buffer.data(), count * sizeof(cloud::Point),
                        cudaMemcpyDeviceToHost));
  std::vector<reference::Vertex> vertices;
  for (const cloud::Point& point : points) {
    if (point.exists()) vertices.push_back({point.x, point.y, point.z, point.grey});
  }
  return vertices;
}

void check_and_write_cloud(ladder::Lesson& lesson, const Robot& robot) {
  const auto points = vertices_of(robot.points, robot.pixels);
  auto voxels = vertices_of(robot.voxels, robot.voxel_count.download()[0]);
  std::sort(voxels.begin(), voxels.end());
  lesson.check(
      format("%zu points become %zu voxels, as on the CPU", points.size(), voxels.size()),
      voxels == reference::voxels(points, cloud::voxel_mm, robot.scene.least_voxel_points()));
  ladder::write_file(lesson.options().text("--cloud"), pictures::ply(voxels));
  lesson.print("  wrote " + lesson.options().text("--cloud"));
}

// The shipped scene was also measured with structured light, so the results can meet the real room.
void score_against_truth(ladder::Lesson& lesson, const Recording& recording, const Robot& robot) {
  const Scene& scene = recording.scene;
  const std::vector<float> found = robot.disparities.download();
  const cloud::Ground ground = robot.ground.download()[0];
  const float allowed = std::max(1.0f, 2.0f / recording.shrunk_by);
  double known = 0, answered = 0, close = 0, on_ground = 0;
  std::vector<unsigned> true_points(cloud::grid_cells);  // at an obstacle's height
  for (size_t i = 0; i < found.size(); ++i) {
    const float truth = recording.truth[i];
    if (truth == stereo::no_disparity) continue;
    ++known;
    answered += found[i] != stereo::no_disparity;
    close += found[i] != stereo::no_disparity && std::abs(found[i] - truth) <= allowed;
    if (ground.votes == 0) continue;
    const float3 point =
        cloud::locate(scene.camera, i % scene.left.width, i / scene.left.width, truth, 0).metres();
    const float height = ground.height_of(point);
    on_ground += std::abs(height) < cloud::ground_thickness;
    const int cell = cloud::cell_under(ground, point);
    if (cell >= 0 && height > cloud::lowest_obstacle && height < cloud::robot_height) {
      ++true_points[cell];
    }
  }
  lesson.check(
      format("%.1f%% of pixels get a disparity, and %.1f%% of those are within %g of the truth",
             100 * answered / known, 100 * close / answered, allowed),
      answered > 0.75 * known && close > 0.85 * answered);
  lesson.check(format("%.1f%% of the true points lie on the ground plane", 100 * on_ground / known),
               on_ground > 0.25 * known);
  const std::vector<int> route = robot.route();
  if (route.empty() &&
      (lesson.options().has("--goal-right") || lesson.options().has("--goal-ahead"))) {
    return;
  }
  // At an object's outline the truth blends near and far, which leaves stray points in mid-air.
  const auto occupied = [&](int cell) {
    return true_points[cell] >= cloud::least_obstacle_voxels * scene.least_voxel_points();
  };
  lesson.check("a path exists, and crosses no true obstacle",
               !route.empty() && std::none_of(route.begin(), route.end(), occupied));
}

void report_plan(ladder::Lesson& lesson, const Robot& robot) {
  const cloud::Ground ground = robot.ground.download()[0];
  const double metres = cloud::cell_metres * planner::length_of(robot.answer.download()[0]);
  lesson.print(ground.votes == 0
                   ? "  no ground is in sight"
                   : format("  the camera is %.2f m above the ground, and looks %.0f degrees down",
                            ground.camera_height, std::asin(-ground.up.z) * 180 / M_PI));
  lesson.print(std::isinf(metres) ? "  no path reaches the goal"
                                  : format("  the path is %.2f m long", metres));

  const std::vector<cloud::Evidence> evidence = robot.evidence.download();
  const std::vector<uint8_t> blocked = robot.blocked.download();
  std::vector<pictures::Colour> cells(cloud::grid_cells, pictures::unseen);
  for (int cell = 0; cell < cloud::grid_cells; ++cell) {
    if (evidence[cell].floor > 0) cells[cell] = pictures::open_floor;
    if (blocked[cell]) cells[cell] = pictures::margin;
    if (evidence[cell].obstacle >= cloud::least_obstacle_voxels) cells[cell] = pictures::obstacle;
  }
  const auto [start, goal] = robot.scene.query;
  write_picture(lesson, "--path",
                pictures::plan(cells, cloud::grid_width, robot.route(), start, goal));
}

// ---- Is it in time? -----------------------------------------------------------------------------

// A robot is hurt by its slowest frame, so that is reported beside the medians.
void report_budget(ladder::Lesson& lesson, Robot& robot, const char* name, double budget_ms) {
  const int frames = lesson.quick() ? 3 : 100;
  std::vector<std::vector<double>> stage_ms(robot::stage_names.size());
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
    print_row(robot::stage_names[stage], ladder::Timing::of(stage_ms[stage]).median_ms);
  }
  print_row("whole frame", ladder::Timing::of(frame_ms).median_ms);
  print_row("slowest frame", *std::max_element(frame_ms.begin(), frame_ms.end()));
  const int late =
      std::count_if(frame_ms.begin(), frame_ms.end(), [&](double ms) { return ms > budget_ms; });
  lesson.print(format("  %d of %d frames were late", late, frames));
}

void perceive(ladder::Lesson& lesson, const Recording& recording) {
  const Scene& scene = recording.scene;
  const stereo::Geometry& g = scene.geometry;
  const double budget_ms = lesson.options().number("--budget", 1e-3, 1e6);
  const std::string size = format("%dx%d, %d disparities", g.width, g.height, g.disparities);
  lesson.require_memory(2 * Robot::bytes_needed(g), size);
  ladder::require(lesson.gpu().attribute(cudaDevAttrCanMapHostMemory),
                  "this GPU cannot map host memory");

  Robot copied(scene, Transfer::copied), mapped(scene, Transfer::mapped);
  const auto check_of = [&](Robot& robot) {
    return ladder::Check{
        [&] { std::fill_n(robot.path.host(), cloud::grid_cells, 0); },
        [&] { return judge_path(occupancy_of(robot), scene.query, robot.route()); }};
  };
  auto perception = lesson.experiment("perception", size, {1, "frames/s", 0}, check_of(copied));
  perception.clock = ladder::Clock::host;
  perception.step("copies", [&] { copied.process_frame(); });
  perception.step("mapped memory", [&] { mapped.process_frame(); }, check_of(mapped));

  const bool integrated = lesson.gpu().attribute(cudaDevAttrIntegrated);
  const Robot& robot = integrated ? mapped : copied;
  lesson.print(integrated ? "\nThis GPU is integrated, so the robot uses mapped memory"
                          : "\nThis GPU is discrete, so the robot uses copies");
  const std::vector<float> disparities = robot.disparities.download();
  lesson.check("both ways give the same disparities and path",
               copied.disparities.download() == mapped.disparities.download() &&
                   copied.route() == mapped.route());
  check_disparities(lesson, scene, disparities);
  write_picture(lesson, "--depth", pictures::depth(disparities, g.width, g.disparities));
  check_and_write_cloud(lesson, robot);
  report_plan(lesson, robot);
  // Smaller pictures, or too few disparities for the nearest things, have lost the detail.
  if (!recording.truth.empty() && recording.shrunk_by <= 4 &&
      g.disparities * recording.shrunk_by >= 64) {
    score_against_truth(lesson, recording, robot);
  }

  if (!lesson.timed()) return;
  report_budget(lesson, copied, "with copies", budget_ms);
  report_budget(lesson, mapped, "with mapped memory", budget_ms);
}

// ---- The planner alone --------------------------------------------------------------------------

struct Plans {
  std::vector<double> lengths;
  std::vector<int> last_path;
};

// As many searches run at once as the GPU has room for.
Plans plan_all(ladder::Lesson& lesson, const GridMap& map,
               const std::vector<planner::Query>& list) {
  const size_t cells = map.blocked.size(), block_bytes = cells * planner::workspace_bytes_per_cell;
  const size_t blocks =
      std::min({list.size(), size_t{4} * lesson.gpu().multiprocessors(),
                std::max<size_t>(lesson.gpu().free_bytes() / 4 / block_bytes, 1)});
  DeviceBuffer<uint8_t> blocked(map.blocked);
  DeviceBuffer<planner::Query> queries(list);
  DeviceBuffer<planner::Distance> distances(blocks * cells), answers(list.size());
  DeviceBuffer<int> queues(blocks * cells * planner::queue_count);
  DeviceBuffer<int> path(std::vector<int>(cells + 1));

  const planner::Grid grid{blocked.data(), map.width, map.height};
  planner::shortest_paths<<<blocks, planner::block_threads>>>(
      grid, queries.data(), list.size(), distances.data(), queues.data(), answers.data());
  // The last query's distances are still in its block's workspace.
  const size_t last_block = (list.size() - 1) % blocks;
  planner::trace_path<<<1, 32>>>(grid, distances.data() + last_block * cells, list.back().goal,
                                 path.data());
  ladder::finish_kernels();

  Plans plans{{}, path.download()};
  std::vector<int>& route = plans.last_path;
  route.erase(std::find(route.begin(), route.end(), -1), route.end());
  for (const auto answer : answers.download()) plans.lengths.push_back(planner::length_of(answer));
  return plans;
}

// A quarter of the cells are walls, so some goals cannot be reached.
void check_random_map(ladder::Lesson& lesson, const ladder::Shape& shape) {
  ladder::Random random(/*seed=*/3);
  GridMap map{shape.side(0), shape.side(1), std::vector<uint8_t>(shape.count())};
  for (uint8_t& cell : map.blocked) cell = random.integer(0, 3) == 0;
  const auto any_cell = [&] { return static_cast<int>(random.integer(0, shape.count() - 1)); };
  std::vector<planner::Query> queries(12);
  std::vector<double> expected;
  for (planner::Query& query : queries) {
    query = {any_cell(), any_cell()};
    expected.push_back(reference::shortest_length(map, query.start, query.goal));
  }
  const Plans plans = plan_all(lesson, map, queries);
  lesson.check("lengths on " + shape.text(),
               ladder::compare(plans.lengths, expected, length_tolerance));
  lesson.check("a path on " + shape.text(), judge_path(map, queries.back(), plans.last_path));
}

void run_scenarios(ladder::Lesson& lesson) {
  const ladder::Options& options = lesson.options();
  if (!options.has("--map") || !options.has("--scenarios") || options.has("--left")) {
    throw BadInput("--map and --scenarios go together, and without --left");
  }
  const size_t every = options.integer("--every", 1, INT_MAX);
  const GridMap map = ladder::read_grid_map(options.text("--map"));
  const std::vector<ladder::Scenario> all =
      ladder::read_scenarios(options.text("--scenarios"), map);
  std::vector<planner::Query> queries;
  for (size_t i = 0; i < all.size(); i += every) queries.push_back({all[i].start, all[i].goal});
  lesson.require_memory((planner::workspace_bytes_per_cell + 5.0) * map.blocked.size(),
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
  write_picture(
      lesson, "--path",
      pictures::plan(cells, map.width, plans.last_path, queries.back().start, queries.back().goal));
}

int main(int argc, char** argv) {
  using ladder::Option;
  const ladder::Sizes sizes{"the longest side that pictures are shrunk to fit", /*quick=*/{186},
                            /*usual=*/{1024}, /*full=*/{2048}, /*longest_side=*/4096};
  const std::vector<Option> options{
      {"--left", Option::input_file, "the left picture of your own rectified pair"},
      {"--right", Option::input_file, "its right picture"},
      {"--focal", Option::value, "its focal length, in pixels"},
      {"--baseline", Option::value, "the distance between its cameras, in metres"},
      {"--offset", Option::value, "pixels to add to a disparity (Middlebury's doffs)", "0"},
      {"--disparities", Option::value, "how many pixels of shift to search", "64"},
      {"--goal-right", Option::value, "metres to the right of the camera", "0.2"},
      {"--goal-ahead", Option::value, "metres ahead of the camera", "3"},
      {"--budget", Option::value, "milliseconds for a frame", "33.3"},
      {"--map", Option::input_file, "only plan paths, on this Moving AI map"},
      {"--scenarios", Option::input_file, "the map's .scen file"},
      {"--every", Option::value, "take only every Nth scenario", "1"},
      {"--depth", Option::output_file, "the depth map", "depth.png"},
      {"--cloud", Option::output_file, "the filtered point cloud", "cloud.ply"},
      {"--path", Option::output_file, "the occupancy grid and the path", "path.png"}};
  return ladder::run({__FILE__, sizes, options}, argc, argv, [&](ladder::Lesson& lesson) {
    if (lesson.options().has("--map") || lesson.options().has("--scenarios"))
      return run_scenarios(lesson);
    perceive(lesson, read_recording(lesson, sizes));
    lesson.print("\nThe planner on random maps, against Dijkstra's algorithm");
    lesson.check_shapes(check_random_map, {{1, 1}, {1, 9}, {257, 3}, {35, 79}});
  });
}
