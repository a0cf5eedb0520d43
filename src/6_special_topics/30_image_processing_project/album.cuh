// What the parts share on the host: images on the GPU, experiments on them, and the saved results.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "../../common/formats/alpha.hpp"
#include "../../common/formats/image.hpp"
#include "../../common/lesson.cuh"
#include "plane.cuh"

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

inline Image noise(const ladder::Shape& shape) {
  return {shape.side(0), shape.side(1), 4,
          ladder::random_integers<uint8_t>(4 * shape.count(), /*seed=*/1, 0, 255)};
}

inline std::vector<ladder::Shape> awkward_shapes() {
  return {{1, 1}, {3, 2}, {4, 35}, {33, 37}, {260, 9}};
}

// The photo, with its colours multiplied by alpha, and the pictures that have been made of it.
struct Album {
  std::string title() const {
    return ladder::format("%s, %dx%d", path.c_str(), photo.width, photo.height);
  }

  // Writes a result to the file that `option` names, unless it is wrong.
  template <class T>
  void save(ladder::Lesson& lesson, const char* option, const DeviceImage<T>& on_gpu,
            const Image& expected) {
    Image result = on_gpu.download();
    const ladder::Verdict verdict = ladder::compare(result.pixels, expected.pixels);
    const std::string file = lesson.options().text(option);
    lesson.check(ladder::format("%-32s", file.c_str()), verdict);
    if (result.channels == 4) result = ladder::divided_by_alpha(std::move(result));
    if (verdict.right) ladder::write_png(file, result);
    results.push_back(std::move(result));
  }

  std::string path;
  Image photo;
  std::vector<Image> results;
};
