// Lesson 30: Image processing project
//
// A photo goes in, and six come out: grey, blurred, despeckled, its gradient, its edges, equalised.
// A blur reads 25 pixels for each one that it writes. How close can it come to a plain copy?
//
//   1. blur.cuh      a separable filter, from naive to a sliding window in registers
//   2. filters.cuh   a median with no branches, and histogram equalisation
//   3. edges.cuh     Canny's edges: fused stencils, and a loop that runs until nothing changes
//
// Build: nvcc -O3 -arch=native 30_image_processing_project.cu -lpng -ljpeg -o image_processing_project

#include <string>
#include <vector>

#include "../common/lesson.cuh"
#include "30_image_processing_project/album.cuh"
#include "30_image_processing_project/blur.cuh"
#include "30_image_processing_project/edges.cuh"
#include "30_image_processing_project/filters.cuh"
#include "30_image_processing_project/pictures.hpp"

void run_lesson(ladder::Lesson& lesson) {
  const ladder::Options& options = lesson.options();
  const Thresholds thresholds = read_thresholds(options);
  if (const auto& size = options.size()) ladder::check_image_size(size->side(0), size->side(1));
  const std::string path =
      options.has("--input") ? options.text("--input") : ladder::shipped_file("coffee.png");
  Album album{path, ladder::multiplied_by_alpha(ladder::read_image(path, /*channels=*/4)), {}};

  constexpr double bytes_per_pixel = 20;
  lesson.require_memory(bytes_per_pixel * album.photo.width * album.photo.height, path);
  const ladder::Shape shape = lesson.size(bytes_per_pixel);

  if (lesson.runs("blur")) run_blur(lesson, shape, album);
  if (lesson.runs("filters")) run_filters(lesson, shape, album);
  if (lesson.runs("edges")) run_edges(lesson, shape, album, thresholds);

  ladder::write_png(options.text("--overview"), contact_sheet(album.results));
  lesson.print("\nSmall copies of the results: " + options.text("--overview"));
}

int main(int argc, char** argv) {
  using ladder::Option;
  const ladder::Sizes sizes{"the timed image's WIDTHxHEIGHT", /*quick=*/{128, 72},
                            /*usual=*/{3840, 2160}, /*full=*/{7680, 4320},
                            ladder::longest_image_side};
  const std::vector<Option> options{
      Option::parts({"blur", "filters", "edges"})
          .uses("blur", {"--blurred"})
          .uses("filters", {"--grey", "--median", "--equalised"})
          .uses("edges", {"--low", "--high", "--sobel", "--edges"}),
      {"--input", Option::input_file, "a PNG, JPEG or PNM image in place of data/coffee.png"},
      {"--low", Option::value, "a weaker gradient is never an edge", "40"},
      {"--high", Option::value, "a stronger ridge is always an edge", "120"},
      {"--blurred", Option::output_file, "the Gaussian blur", "blurred.png"},
      {"--grey", Option::output_file, "the photo in grey", "grey.png"},
      {"--median", Option::output_file, "the 3 x 3 median", "median.png"},
      {"--equalised", Option::output_file, "the equalised histogram", "equalised.png"},
      {"--sobel", Option::output_file, "the gradient's strength", "sobel.png"},
      {"--edges", Option::output_file, "Canny's edges", "edges.png"},
      {"--overview", Option::output_file, "small copies of the results", "overview.png"}};
  return ladder::run({__FILE__, sizes, options}, argc, argv, run_lesson);
}
