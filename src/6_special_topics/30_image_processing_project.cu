// Lesson 30: Image processing project
//
// A photo goes in, and six come out: grey, blurred, despeckled, its gradient, its edges, equalised.
// A blur reads 25 pixels for each one that it writes. How close can it come to a plain copy?
//
// Build: nvcc -O3 -arch=native 30_image_processing_project.cu -lpng -ljpeg -o image_processing_project

#include <string>
#include <utility>
#include <vector>

#include "../common/formats/alpha.hpp"
#include "../common/formats/image.hpp"
#include "../common/lesson.cuh"
#include "30_image_processing_project/canny.cuh"
#include "30_image_processing_project/filters.cuh"
#include "30_image_processing_project/gaussian.cuh"
#include "30_image_processing_project/pictures.hpp"
#include "30_image_processing_project/plane.cuh"
#include "30_image_processing_project/reference.hpp"

using ladder::ceil_div;
using ladder::DeviceBuffer;
using ladder::Image;

// Owns an image on the GPU, and turns into a Plane when it is passed to a kernel.
template <class T>
struct DeviceImage {
  DeviceImage(int width, int height)
      : width(width), height(height), bytes(sizeof(T) * width * height) {}
  explicit DeviceImage(const Image& image) : DeviceImage(image.width, image.height) {
    bytes.upload(image.pixels);
  }

  operator Plane<T>() { return {reinterpret_cast<T*>(bytes.data()), width, height}; }
  Image download() const { return {width, height, sizeof(T), bytes.download()}; }

  int width, height;
  DeviceBuffer<uint8_t> bytes;
};

// An experiment that reads `in` and must leave `expected` in `out`.
template <class In, class Out>
ladder::Experiment filter_experiment(ladder::Lesson& lesson, const char* name, const char* detail,
                                     const DeviceImage<In>& in, DeviceImage<Out>& out,
                                     const Image& expected) {
  return lesson.experiment(name, ladder::format("%dx%d %s", in.width, in.height, detail),
                           ladder::Work::bytes(in.bytes.size() + out.bytes.size()),
                           ladder::expect(out.bytes, expected.pixels));
}

// ---- The stages that take more than a line to launch --------------------------------------------

void blur_sliding(Plane<Rgba> in, Plane<Rgba> out) {
  ladder::require(in.width % 4 == 0, "16-byte accesses need a width that is a multiple of 4");
  const int quads = in.width / 4, strips = ceil_div(in.height, strip_rows);
  const dim3 block(64, 2), grid(ceil_div(quads, block.x), ceil_div(strips, block.y));
  gaussian_sliding<strip_rows><<<grid, block>>>(reinterpret_cast<const uint4*>(in.pixels),
                                                reinterpret_cast<uint4*>(out.pixels), quads,
                                                in.height);
}

enum class Method { naive, tiled };

class Hysteresis {
 public:
  Hysteresis(int width, int height) : even_(width, height), odd_(width, height) {}

  // Nobody knows beforehand how long the longest ridge is, so the host asks after every launch.
  // The loop ends, because each launch but the last turns some weak pixel strong.
  void run(Method method, Plane<Grey> ridges, Plane<Grey> edges) {
    const Grids grids(ridges.width, ridges.height);
    Plane<Grey> from = ridges;
    launches = 0;
    do {
      const Plane<Grey> to = launches++ % 2 == 0 ? even_ : odd_;
      CUDA_CHECK(cudaMemsetAsync(changed_.data(), 0, changed_.bytes()));
      if (method == Method::naive) {
        spread_one_pixel<<<grids.pixels, grids.block>>>(from, to, changed_.data());
      } else {
        spread_through_tile<<<grids.tiles, grids.block>>>(from, to, changed_.data());
      }
      from = to;
    } while (changed_.download()[0] != 0);
    drop_weak_edges<<<grids.pixels, grids.block>>>(from, edges);
  }

  int launches = 0;

 private:
  DeviceImage<Grey> even_, odd_;
  DeviceBuffer<int> changed_{1};
};

class Equaliser {
 public:
  void run(Method method, Plane<Grey> in, Plane<Grey> out) {
    const Grids grids(in.width, in.height);
    CUDA_CHECK(cudaMemsetAsync(counts_.data(), 0, counts_.bytes()));
    if (method == Method::naive) {
      count_global<<<grids.pixels, grids.block>>>(in, counts_.data());
    } else {
      count_tiled<<<grids.tiles, grids.block>>>(in, counts_.data());
    }
    rank_levels<<<1, levels>>>(counts_.data(), in.width * in.height, table_.data());
    look_up<<<grids.pixels, grids.block>>>(in, table_.data(), out);
  }

 private:
  DeviceBuffer<unsigned> counts_{levels};
  DeviceBuffer<Grey> table_{levels};
};

// ---- Each filter, from naive to tuned -----------------------------------------------------------

Image noise(const ladder::Shape& shape) {
  return {shape.side(0), shape.side(1), 4,
          ladder::random_integers<uint8_t>(4 * shape.count(), /*seed=*/1, 0, 255)};
}

void compare_blurs(ladder::Lesson& lesson, const ladder::Shape& shape) {
  const Image image = noise(shape), expected = reference::gaussian(image);
  DeviceImage<Rgba> in(image), out(in.width, in.height);
  DeviceImage<Sums> across(in.width, in.height);
  const Grids grids(in.width, in.height);

  auto blur = filter_experiment(lesson, "gaussian", "RGBA8, 5x5", in, out, expected);
  ladder::copy_baseline(blur, in.bytes);
  blur.step("naive", [&] { gaussian_naive<<<grids.pixels, grids.block>>>(in, out); });
  blur.step("two channels a word",
            [&] { gaussian_packed<<<grids.pixels, grids.block>>>(in, out); });
  blur.step("separable, two kernels", [&] {
    gaussian_across<<<grids.pixels, grids.block>>>(in, across);
    gaussian_down<<<grids.pixels, grids.block>>>(across, out);
  });
  blur.step("fused in a shared tile",
            [&] { gaussian_tiled<<<grids.tiles, grids.block>>>(in, out); });
  blur.step("sliding window in registers", [&] { blur_sliding(in, out); });
}

void compare_medians(ladder::Lesson& lesson, const Image& grey) {
  const Image expected = reference::median(grey);
  DeviceImage<Grey> in(grey), out(in.width, in.height);
  const Grids grids(in.width, in.height);

  auto median = filter_experiment(lesson, "median", "grey, 3x3", in, out, expected);
  median.step("insertion sort", [&] { median_sorting<<<grids.pixels, grids.block>>>(in, out); });
  median.step("min and max", [&] { median_min_max<<<grids.pixels, grids.block>>>(in, out); });
  median.step("shared tile", [&] { median_tiled<<<grids.tiles, grids.block>>>(in, out); });
}

void compare_ridges(ladder::Lesson& lesson, const Image& rgba, const Image& expected,
                    Thresholds thresholds) {
  DeviceImage<Rgba> in(rgba);
  DeviceImage<Grey> grey(in.width, in.height), out(in.width, in.height);
  DeviceImage<Gradient> gradients(in.width, in.height);
  const Grids grids(in.width, in.height);

  auto ridges = filter_experiment(lesson, "canny_ridges", "RGBA8", in, out, expected);
  ridges.step("grey, Sobel, ridges", [&] {
    to_grey<<<grids.pixels, grids.block>>>(in, grey);
    sobel<<<grids.pixels, grids.block>>>(grey, gradients);
    find_ridges<<<grids.pixels, grids.block>>>(gradients, out, thresholds);
  });
  ridges.step("fused in shared tiles",
              [&] { find_ridges_fused<<<grids.tiles, grids.block>>>(in, out, thresholds); });
}

void compare_hysteresis(ladder::Lesson& lesson, const Image& ridges) {
  const Image expected = reference::hysteresis(ridges);
  DeviceImage<Grey> in(ridges), out(in.width, in.height);
  Hysteresis hysteresis(in.width, in.height);

  auto spread = filter_experiment(lesson, "canny_hysteresis", "grey", in, out, expected);
  spread.step("a pixel a launch", [&] { hysteresis.run(Method::naive, in, out); });
  const int naive_launches = hysteresis.launches;
  spread.step("a tile a launch", [&] { hysteresis.run(Method::tiled, in, out); });
  lesson.print(ladder::format("  launches: %d and %d", naive_launches, hysteresis.launches));
}

void compare_equalisers(ladder::Lesson& lesson, const Image& grey) {
  const Image expected = reference::equalised(grey);
  DeviceImage<Grey> in(grey), out(in.width, in.height);
  Equaliser equaliser;

  auto equalise = filter_experiment(lesson, "equalise", "grey", in, out, expected);
  equalise.step("global atomics", [&] { equaliser.run(Method::naive, in, out); });
  equalise.step("a histogram a tile", [&] { equaliser.run(Method::tiled, in, out); });
}

// Unlike the blur, these take a time that depends on what the image shows.
void compare_filters(ladder::Lesson& lesson, const Image& rgba, Thresholds thresholds) {
  const Image grey = reference::grey(rgba), ridges = reference::ridges(grey, thresholds);
  compare_medians(lesson, grey);
  compare_ridges(lesson, rgba, ridges, thresholds);
  compare_hysteresis(lesson, ridges);
  compare_equalisers(lesson, grey);
}

void filter_noise(ladder::Lesson& lesson, const ladder::Shape& shape) {
  compare_blurs(lesson, shape);
  compare_filters(lesson, ladder::multiplied_by_alpha(noise(shape)), {/*low=*/100, /*high=*/450});
}

// ---- The project: one upload, every filter, and a PNG of each result ----------------------------

void process_photo(ladder::Lesson& lesson, const Image& photo, Thresholds thresholds) {
  const int width = photo.width, height = photo.height;
  const Grids grids(width, height);
  std::vector<Image> results;
  const auto save = [&](const char* option, const auto& on_gpu, const Image& expected) {
    Image result = on_gpu.download();
    const ladder::Verdict verdict = ladder::compare(result.pixels, expected.pixels);
    const std::string path = lesson.options().text(option);
    lesson.check(ladder::format("%-32s", path.c_str()), verdict);
    if (result.channels == 4) result = ladder::divided_by_alpha(std::move(result));
    if (verdict.right) ladder::write_png(path, result);
    results.push_back(std::move(result));
  };

  DeviceImage<Rgba> in(photo), blurred(width, height);
  DeviceImage<Grey> grey(width, height), ridges(width, height), out(width, height);
  DeviceImage<Gradient> gradients(width, height);
  const Image grey_on_cpu = reference::grey(photo), blurred_on_cpu = reference::gaussian(photo);

  if (width % 4 == 0) {
    blur_sliding(in, blurred);
  } else {
    gaussian_tiled<<<grids.tiles, grids.block>>>(in, blurred);
  }
  save("--blurred", blurred, blurred_on_cpu);

  to_grey<<<grids.pixels, grids.block>>>(in, grey);
  save("--grey", grey, grey_on_cpu);

  median_tiled<<<grids.tiles, grids.block>>>(grey, out);
  save("--median", out, reference::median(grey_on_cpu));

  Equaliser equaliser;
  equaliser.run(Method::tiled, grey, out);
  save("--equalised", out, reference::equalised(grey_on_cpu));

  sobel<<<grids.pixels, grids.block>>>(grey, gradients);
  draw_strength<<<grids.pixels, grids.block>>>(gradients, out);
  save("--sobel", out, reference::sobel(grey_on_cpu));

  // Canny starts from the blurred photo, or every grain of noise would be a ridge.
  find_ridges_fused<<<grids.tiles, grids.block>>>(blurred, ridges, thresholds);
  Hysteresis hysteresis(width, height);
  hysteresis.run(Method::tiled, ridges, out);
  save("--edges", out,
       reference::hysteresis(reference::ridges(reference::grey(blurred_on_cpu), thresholds)));

  const std::string overview = lesson.options().text("--overview");
  ladder::write_png(overview, contact_sheet(results));
  lesson.print("  all six side by side: " + overview);
}

void run_lesson(ladder::Lesson& lesson) {
  const ladder::Options& options = lesson.options();
  constexpr int strongest = 2 * 4 * 255;
  const Thresholds thresholds{options.integer("--low", 0, strongest),
                              options.integer("--high", 0, strongest)};
  if (thresholds.low > thresholds.high) {
    throw ladder::BadInput(
        ladder::format("--low %d is above --high %d", thresholds.low, thresholds.high));
  }
  if (const auto& size = options.size()) ladder::check_image_size(size->side(0), size->side(1));
  const std::string path =
      options.has("--input") ? options.text("--input") : ladder::shipped_file("coffee.png");
  const Image photo = ladder::multiplied_by_alpha(ladder::read_image(path, /*channels=*/4));

  constexpr double bytes_per_pixel = 20;
  lesson.require_memory(bytes_per_pixel * photo.width * photo.height, path);
  const ladder::Shape shape = lesson.size(bytes_per_pixel);

  compare_blurs(lesson, shape);
  compare_filters(lesson, wallpaper(photo, shape.side(0), shape.side(1)), thresholds);
  lesson.check_shapes(filter_noise, {{1, 1}, {3, 2}, {4, 35}, {33, 37}, {260, 9}});

  lesson.section(ladder::format("%s, %dx%d", path.c_str(), photo.width, photo.height),
                 [&] { process_photo(lesson, photo, thresholds); });
}

int main(int argc, char** argv) {
  using ladder::Option;
  const ladder::Sizes sizes{"the timed image's WIDTHxHEIGHT", /*quick=*/{128, 72},
                            /*usual=*/{3840, 2160}, /*full=*/{7680, 4320},
                            ladder::longest_image_side};
  const std::vector<Option> options{
      {"--input", Option::input_file, "a PNG, JPEG or PNM image in place of data/coffee.png"},
      {"--low", Option::value, "a weaker gradient is never an edge", "40"},
      {"--high", Option::value, "a stronger ridge is always an edge", "120"},
      {"--blurred", Option::output_file, "the Gaussian blur", "blurred.png"},
      {"--grey", Option::output_file, "the photo in grey", "grey.png"},
      {"--median", Option::output_file, "the 3 x 3 median", "median.png"},
      {"--equalised", Option::output_file, "the equalised histogram", "equalised.png"},
      {"--sobel", Option::output_file, "the gradient's strength", "sobel.png"},
      {"--edges", Option::output_file, "Canny's edges", "edges.png"},
      {"--overview", Option::output_file, "small copies of all six", "overview.png"}};
  return ladder::run({__FILE__, sizes, options}, argc, argv, run_lesson);
}
