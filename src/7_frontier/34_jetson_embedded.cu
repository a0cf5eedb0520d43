// Lesson 34: Jetson and embedded GPUs
//
// A robot has two cameras, a small GPU that shares the CPU's memory, and 33 ms for each frame.
// Can it see the room, find the floor and plan a way round the obstacles in that time?
//
//   1. stereo.cuh     depth from two pictures, by the census transform
//   2. mapping.cuh    a hash table of voxels, the ground by RANSAC, and an occupancy grid
//   3. planning.cuh   shortest paths, a whole wavefront at a time
//   4. loop.cuh       all three in one frame, with copies and with mapped memory
//
// Build: nvcc -O3 -arch=native 34_jetson_embedded.cu -lpng -ljpeg -o jetson_embedded
// Needs: sm_75

#include <cstdint>
#include <vector>

#include "../common/lesson.cuh"
#include "34_jetson_embedded/loop.cuh"
#include "34_jetson_embedded/mapping.cuh"
#include "34_jetson_embedded/planning.cuh"
#include "34_jetson_embedded/stereo.cuh"

// Each stage feeds the next, so a part launches those before it. It checks and writes only its own.
void run_stages(ladder::Lesson& lesson, const stereo::Pair& pair, const mapping::Camera& camera,
                planning::Query query) {
  ladder::DeviceBuffer<uint8_t> left(pair.left.pixels), right(pair.right.pixels);
  stereo::Matcher matcher(pair.geometry);
  matcher.match(left.data(), right.data());
  ladder::finish_kernels();
  if (lesson.runs("stereo")) stereo::report(lesson, pair, matcher);
  if (!lesson.runs("mapping") && !lesson.runs("planning")) return;

  mapping::Mapper mapper(pair.geometry, camera);
  mapper.locate_points(matcher.disparities.data(), left.data());
  mapper.filter_voxels();
  mapper.find_ground();
  mapper.map_obstacles();
  ladder::finish_kernels();
  if (lesson.runs("mapping")) mapping::report(lesson, pair, mapper);
  if (lesson.runs("planning")) planning::run(lesson, pair, mapper, query);
}

void run_lesson(ladder::Lesson& lesson, const ladder::Sizes& sizes) {
  const ladder::Options& options = lesson.options();
  if (options.has("--map") || options.has("--scenarios") || options.has("--every")) {
    return planning::run_scenarios(lesson);
  }
  const ladder::Shape& fallback = lesson.quick()  ? sizes.quick
                                  : lesson.full() ? sizes.full
                                                  : sizes.usual;
  const stereo::Pair pair = stereo::read_pair(options, options.size().value_or(fallback).side(0));
  const mapping::Camera camera =
      options.text("--part") == "stereo" ? mapping::Camera{} : mapping::read_camera(options, pair);
  const planning::Query query = planning::read_goal(options);
  const double budget_ms = options.number("--budget", 1e-3, 1e6);

  // The loop holds two robots at once.
  const stereo::Geometry& g = pair.geometry;
  lesson.require_memory((lesson.runs("loop") ? 2 : 1) * (3.0 * g.disparities + 100) * g.pixels(),
                        g.text());

  if (options.text("--part") != "loop") run_stages(lesson, pair, camera, query);
  if (lesson.runs("loop")) loop::run(lesson, pair, camera, query, budget_ms);
}

int main(int argc, char** argv) {
  using ladder::Option;
  const ladder::Sizes sizes{"the longest side that pictures are shrunk to fit", /*quick=*/{186},
                            /*usual=*/{1024}, /*full=*/{2048}, /*longest_side=*/4096};
  const std::vector<Option> options{
      Option::parts({"stereo", "mapping", "planning", "loop"})
          .uses("stereo", {"--depth"})
          .uses("mapping", {"--focal", "--baseline", "--offset", "--cloud"})
          .uses("planning", {"--focal", "--baseline", "--offset", "--goal-right", "--goal-ahead",
                             "--map", "--scenarios", "--every", "--path"})
          .uses("loop",
                {"--focal", "--baseline", "--offset", "--goal-right", "--goal-ahead", "--budget"}),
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
  return ladder::run({__FILE__, sizes, options}, argc, argv,
                     [&](ladder::Lesson& lesson) { run_lesson(lesson, sizes); });
}
