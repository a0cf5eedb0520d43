// Lesson 09: Texture memory
//
// A rotated photo is read along slanted lines, between its pixels and beyond its edges.
// How much of that work can the GPU's texture units do, and how exactly?
//
// Build: nvcc -O3 -arch=native 09_texture_memory.cu -lpng -ljpeg -o texture_memory

#include <algorithm>
#include <array>
#include <cmath>
#include <complex>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "../common/formats/alpha.hpp"
#include "../common/formats/image.hpp"
#include "../common/lesson.cuh"

using ladder::ceil_div;
using ladder::Image;

// ---- A texture object: where the texels are, and how to read them -------------------------------

using Array = ladder::Owner<cudaArray_t, cudaFreeArray>;
using Texture = ladder::Owner<cudaTextureObject_t, cudaDestroyTextureObject>;

// A CUDA array has no pointer. Its layout is the GPU's own, and keeps 2-D neighbours close.
Array upload_to_array(const Image& rgba) {
  const cudaChannelFormatDesc texel = cudaCreateChannelDesc<uchar4>();
  const size_t row_bytes = rgba.width * sizeof(uchar4);
  Array array;
  CUDA_CHECK(cudaMallocArray(array.receive(), &texel, rgba.width, rgba.height));
  CUDA_CHECK(cudaMemcpy2DToArray(array, 0, 0, rgba.pixels.data(), row_bytes, row_bytes, rgba.height,
                                 cudaMemcpyHostToDevice));
  return array;
}

Texture make_texture(cudaArray_t array, cudaTextureAddressMode edge, cudaTextureFilterMode filter) {
  cudaResourceDesc where{};
  where.resType = cudaResourceTypeArray;
  where.res.array.array = array;

  cudaTextureDesc how{};
  how.addressMode[0] = how.addressMode[1] = edge;
  how.filterMode = filter;
  how.readMode = cudaReadModeNormalizedFloat;  // bytes arrive as 0 to 1; only floats are filtered
  how.normalizedCoords = 1;  // each side runs from 0 to 1, as wrap and mirror need

  Texture texture;
  CUDA_CHECK(cudaCreateTextureObject(texture.receive(), &where, &how, nullptr));
  return texture;
}

struct Edge {
  const char* name;
  cudaTextureAddressMode mode;
};
constexpr Edge edges[] = {{"border", cudaAddressModeBorder},
                          {"clamp", cudaAddressModeClamp},
                          {"wrap", cudaAddressModeWrap},
                          {"mirror", cudaAddressModeMirror}};

// ---- What a texture should return, worked out on the CPU ----------------------------------------

using Colour = std::array<double, 4>;

// Moves the centre of a texel into [0, size], unless the mode is border.
double fold_inside(double centre, int size, cudaTextureAddressMode edge) {
  if (edge == cudaAddressModeBorder || (centre > 0 && centre < size)) return centre;
  if (edge == cudaAddressModeClamp) return std::clamp(centre, 0.5, size - 0.5);
  if (edge == cudaAddressModeWrap) return centre - size * std::floor(centre / size);
  return std::abs(std::remainder(centre, 2.0 * size));
}

// Texel i covers [i, i + 1), so its centre is at i + 0.5. The four nearest centres each count for
// more the nearer they are.
Colour sample_on_cpu(const Image& image, double x, double y, cudaTextureAddressMode edge) {
  Colour colour{};
  for (const double centre_y : {std::round(y) - 0.5, std::round(y) + 0.5}) {
    for (const double centre_x : {std::round(x) - 0.5, std::round(x) + 0.5}) {
      const double col = fold_inside(centre_x, image.width, edge);
      const double row = fold_inside(centre_y, image.height, edge);
      if (col < 0 || col > image.width || row < 0 || row > image.height) continue;
      const double weight = (1 - std::abs(x - centre_x)) * (1 - std::abs(y - centre_y));
      const size_t texel = static_cast<size_t>(row) * image.width + static_cast<size_t>(col);
      for (int c = 0; c < 4; ++c) colour[c] += weight * image.pixels[4 * texel + c];
    }
  }
  return colour;
}

// ---- Address and filter modes, on a row of four texels ------------------------------------------

__global__ void sample_row(cudaTextureObject_t texture, const float* xs, int width, float* reds) {
  reds[threadIdx.x] = 255 * tex2D<float4>(texture, xs[threadIdx.x] / width, 0.5f).x;
}

void show_modes(ladder::Lesson& lesson) {
  const Image row = ladder::with_channels({4, 1, 1, {40, 80, 160, 240}}, 4);
  const Array array = upload_to_array(row);
  const std::vector<float> xs{-1.75, -0.75, 0.25, 0.5, 1.25, 1.5, 2.75, 3.75, 4.25, 5.75};
  ladder::DeviceBuffer<float> positions(xs), reds(xs.size());

  std::string heading = ladder::format("  %-14s", "x, in texels");
  for (const float x : xs) heading += ladder::format(" %5.2f", x);
  lesson.print(heading);

  for (const cudaTextureFilterMode filter : {cudaFilterModePoint, cudaFilterModeLinear}) {
    for (const Edge& edge : edges) {
      const Texture texture = make_texture(array, edge.mode, filter);
      CUDA_CHECK(cudaMemset(reds.data(), 0xff, reds.bytes()));
      sample_row<<<1, xs.size()>>>(texture.get(), positions.data(), row.width, reds.data());
      const std::vector<float> got = reds.download();

      const bool point = filter == cudaFilterModePoint;
      std::string line = ladder::format("%-6s %-7s", point ? "point" : "linear", edge.name);
      std::vector<double> expected;
      for (size_t i = 0; i < xs.size(); ++i) {
        const double x = point ? std::floor(xs[i]) + 0.5 : xs[i];
        expected.push_back(sample_on_cpu(row, x, 0.5, edge.mode)[0]);
        line += ladder::format(" %5.0f", got[i]);
      }
      lesson.check(line, ladder::compare(got, expected, {/*absolute=*/1}));
    }
  }
}

// ---- Rotating and scaling: each output pixel asks where in the photo it came from ---------------

// The photo turns anticlockwise about its centre, which lands on the centre of the canvas.
struct View {
  int width, height;  // of the canvas
  double radians, scale;
  cudaTextureAddressMode edge;
};

// The same, as a kernel needs it.
struct Mapping {
  Mapping(const Image& photo, const View& view)
      : canvas(make_int2(view.width, view.height)),
        source(make_int2(photo.width, photo.height)),
        cosine(static_cast<float>(std::cos(view.radians) / view.scale)),
        sine(static_cast<float>(std::sin(view.radians) / view.scale)) {}

  __device__ float2 source_of(int x, int y) const {
    const float dx = x + 0.5f - 0.5f * canvas.x, dy = y + 0.5f - 0.5f * canvas.y;
    return make_float2(cosine * dx - sine * dy + 0.5f * source.x,
                       sine * dx + cosine * dy + 0.5f * source.y);
  }

  int2 canvas, source;
  float cosine, sine;
};

__device__ float4 mix(float4 a, float4 b, float t) {
  return make_float4(a.x + t * (b.x - a.x), a.y + t * (b.y - a.y), a.z + t * (b.z - a.z),
                     a.w + t * (b.w - a.w));
}

// Bilinear interpolation written out, over anything that can fetch one texel.
template <class Texels>
struct FilterByHand {
  Texels texels;

  __device__ float4 at(float2 point) const {
    const float x = point.x - 0.5f, y = point.y - 0.5f;  // measured from the first texel's centre
    const int col = __float2int_rd(x), row = __float2int_rd(y);
    const float4 upper = mix(texels.at(col, row), texels.at(col + 1, row), x - col);
    const float4 lower = mix(texels.at(col, row + 1), texels.at(col + 1, row + 1), x - col);
    return mix(upper, lower, y - row);
  }
};

// Step 1: plain memory. The kernel handles the edges, converts the bytes and interpolates.
struct GlobalTexels {
  const uchar4* texels;
  int2 size;
  cudaTextureAddressMode edge;

  // The index to read in place of `i`, or -1 for the border.
  __device__ int address(int i, int length) const {
    if (i >= 0 && i < length) return i;
    if (edge == cudaAddressModeBorder) return -1;
    if (edge == cudaAddressModeClamp) return i < 0 ? 0 : length - 1;
    const int period = edge == cudaAddressModeWrap ? length : 2 * length;
    const int phase = (i % period + period) % period;
    return phase < length ? phase : period - 1 - phase;
  }

  __device__ float4 at(int col, int row) const {
    col = address(col, size.x);
    row = address(row, size.y);
    if (col < 0 || row < 0) return make_float4(0, 0, 0, 0);
    const uchar4 texel = texels[row * size.x + col];
    constexpr float unit = 1.0f / 255;
    return make_float4(texel.x * unit, texel.y * unit, texel.z * unit, texel.w * unit);
  }
};

// Step 2: a texture with the point filter handles the edges and converts the bytes.
struct TextureTexels {
  cudaTextureObject_t texture;
  float2 texel_size;

  __device__ float4 at(int col, int row) const {
    return tex2D<float4>(texture, (col + 0.5f) * texel_size.x, (row + 0.5f) * texel_size.y);
  }
};

// Step 3: the linear filter interpolates too. One fetch does all the work of step 1.
struct FilterByTexture {
  cudaTextureObject_t texture;
  float2 texel_size;

  __device__ float4 at(float2 point) const {
    return tex2D<float4>(texture, point.x * texel_size.x, point.y * texel_size.y);
  }
};

__device__ uint8_t to_byte(float level) {
  return static_cast<uint8_t>(__float2int_rn(255 * level));
}

template <class Filter>
__global__ void rotate(Filter photo, Mapping mapping, uchar4* out) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= mapping.canvas.x || y >= mapping.canvas.y) return;
  const float4 colour = photo.at(mapping.source_of(x, y));
  out[static_cast<size_t>(y) * mapping.canvas.x + x] =
      make_uchar4(to_byte(colour.x), to_byte(colour.y), to_byte(colour.z), to_byte(colour.w));
}

template <class Filter>
void launch_rotate(Filter photo, const Mapping& mapping, ladder::DeviceBuffer<uint8_t>& out) {
  const dim3 block(16, 16);  // a square of the canvas reads a square of the photo, at any angle
  const dim3 grid(ceil_div(mapping.canvas.x, block.x), ceil_div(mapping.canvas.y, block.y));
  rotate<<<grid, block>>>(photo, mapping, reinterpret_cast<uchar4*>(out.data()));
}

// Multiplying by a complex number turns and scales a point.
std::vector<uint8_t> rotate_on_cpu(const Image& photo, const View& view) {
  using Point = std::complex<double>;
  const Point turn = std::polar(1 / view.scale, view.radians);
  const Point canvas_centre = Point(view.width, view.height) / 2.0;
  const Point photo_centre = Point(photo.width, photo.height) / 2.0;
  std::vector<uint8_t> out;
  out.reserve(size_t{4} * view.width * view.height);
  for (int y = 0; y < view.height; ++y) {
    for (int x = 0; x < view.width; ++x) {
      const Point from = (Point(x + 0.5, y + 0.5) - canvas_centre) * turn + photo_centre;
      for (const double level : sample_on_cpu(photo, from.real(), from.imag(), view.edge)) {
        out.push_back(static_cast<uint8_t>(std::lrint(level)));
      }
    }
  }
  return out;
}

// A position is off by the rounding of its coordinates, and the linear filter keeps only 8 bits of
// its fraction. Along each axis a whole texel can be worth 255 levels; rounding to a byte adds one.
ladder::Tolerance allowed_levels(const Image& photo, const View& view,
                                 cudaTextureFilterMode filter) {
  const double reach =
      std::max(photo.width, photo.height) + std::hypot(view.width, view.height) / view.scale;
  const double texels_off = reach * 0x1p-21 + (filter == cudaFilterModeLinear ? 0x1p-8 : 0);
  return {1 + 2 * 255 * texels_off};
}

float2 texel_size_of(const Image& photo) {
  return make_float2(1.0f / photo.width, 1.0f / photo.height);
}

void compare_rotations(ladder::Lesson& lesson, const Image& photo, const View& view) {
  const std::vector<uint8_t> expected = rotate_on_cpu(photo, view);
  ladder::DeviceBuffer<uint8_t> plain(photo.pixels), out(expected.size());
  const Array array = upload_to_array(photo);  // it must outlive its textures
  const Texture point = make_texture(array, view.edge, cudaFilterModePoint);
  const Texture linear = make_texture(array, view.edge, cudaFilterModeLinear);
  const Mapping mapping(photo, view);

  auto rotation = lesson.experiment(
      "rotate", ladder::format("%dx%d RGBA8", view.width, view.height),
      ladder::Work::bytes(plain.bytes() + out.bytes()),
      ladder::expect(out, expected, allowed_levels(photo, view, cudaFilterModePoint)));
  rotation.step("global memory", [&] {
    const GlobalTexels texels{reinterpret_cast<uchar4*>(plain.data()), mapping.source, view.edge};
    launch_rotate(FilterByHand<GlobalTexels>{texels}, mapping, out);
  });
  rotation.step("texture, four point fetches", [&] {
    launch_rotate(FilterByHand<TextureTexels>{{point, texel_size_of(photo)}}, mapping, out);
  });
  rotation.step(
      "texture, one linear fetch",
      [&] { launch_rotate(FilterByTexture{linear, texel_size_of(photo)}, mapping, out); },
      ladder::expect(out, expected, allowed_levels(photo, view, cudaFilterModeLinear)));
}

// Noise shows a shift of half a texel, which a smooth photo can hide.
void rotate_noise(ladder::Lesson& lesson, const ladder::Shape& shape) {
  const Image noise{shape.side(0), shape.side(1), 4,
                    ladder::random_integers<uint8_t>(4 * shape.count(), /*seed=*/1, 0, 255)};
  for (const Edge& edge : edges) {
    compare_rotations(lesson, noise, {35, 19, /*radians=*/-2, /*scale=*/1.3, edge.mode});
  }
}

// ---- From a file to a file ----------------------------------------------------------------------

void save_rotation(ladder::Lesson& lesson, const Image& photo, const View& view) {
  const std::vector<uint8_t> expected = rotate_on_cpu(photo, view);
  ladder::DeviceBuffer<uint8_t> out(expected.size());
  const Array array = upload_to_array(photo);
  const Texture linear = make_texture(array, view.edge, cudaFilterModeLinear);

  const ladder::Check check =
      ladder::expect(out, expected, allowed_levels(photo, view, cudaFilterModeLinear));
  check.poison();
  launch_rotate(FilterByTexture{linear, texel_size_of(photo)}, Mapping(photo, view), out);
  const ladder::Verdict verdict = check.verify();
  lesson.check("every pixel matches the CPU's interpolation", verdict);
  if (!verdict.right) return;

  const Image picture = ladder::divided_by_alpha({view.width, view.height, 4, out.download()});
  const std::string path = lesson.options().text("--output");
  ladder::write_png(path, picture);
  lesson.print(ladder::format("  wrote %s, %dx%d", path.c_str(), view.width, view.height));
}

cudaTextureAddressMode edge_named(const std::string& name) {
  for (const Edge& edge : edges) {
    if (name == edge.name) return edge.mode;
  }
  throw ladder::BadInput("--edge " + name + " is not border, clamp, wrap or mirror");
}

// The options' view, on the smallest canvas that holds the whole photo.
View chosen_view(const ladder::Options& options, const Image& photo) {
  const double radians = options.number("--angle", -360, 360) * M_PI / 180;
  const double scale = options.number("--scale", 0.01, 100);
  const auto span = [&](int along, int across) {
    const double exact = along * std::abs(std::cos(radians)) + across * std::abs(std::sin(radians));
    return static_cast<int>(std::ceil(scale * exact - 1e-6));  // cos(90 degrees) is not quite 0
  };
  const View view{span(photo.width, photo.height), span(photo.height, photo.width), radians, scale,
                  edge_named(options.text("--edge"))};
  try {
    ladder::check_image_size(view.width, view.height);
  } catch (const ladder::BadInput& refusal) {
    throw ladder::BadInput(std::string("pass a smaller --scale, since ") + refusal.what());
  }
  return view;
}

void run_lesson(ladder::Lesson& lesson) {
  const ladder::Options& options = lesson.options();
  const std::string path =
      options.has("--input") ? options.text("--input") : ladder::shipped_file("coffee.png");
  // Interpolate colours that are multiplied by their alpha, or clear texels tint their neighbours.
  const Image photo = ladder::multiplied_by_alpha(ladder::read_image(path, /*channels=*/4));
  const View view = chosen_view(options, photo);

  const double photo_bytes = 2.0 * photo.pixels.size();  // in plain memory and in an array
  lesson.require_memory(photo_bytes + 4.0 * view.width * view.height, path);
  const int* longest = lesson.gpu().properties.maxTexture2D;
  if (photo.width > longest[0] || photo.height > longest[1]) {
    throw ladder::BadInput(ladder::format("%s is too large: this GPU's textures end at %dx%d",
                                          path.c_str(), longest[0], longest[1]));
  }
  const ladder::Shape canvas =
      lesson.size([&](const ladder::Shape& size) { return photo_bytes + 4.0 * size.count(); });

  lesson.section("Reading the texels 40 80 160 240", [&] { show_modes(lesson); });

  // For timing, the photo is scaled to the size of the canvas.
  const int width = canvas.side(0), height = canvas.side(1);
  const double scale = std::max(1.0 * width / photo.width, 1.0 * height / photo.height);
  compare_rotations(lesson, photo, {width, height, view.radians, scale, view.edge});
  lesson.check_shapes(rotate_noise, {{1, 1}, {3, 2}, {257, 5}});

  lesson.section("The photo", [&] { save_rotation(lesson, photo, view); });
}

int main(int argc, char** argv) {
  using ladder::Option;
  const ladder::Sizes sizes{"the timed canvas's WIDTHxHEIGHT", /*quick=*/{160, 90},
                            /*usual=*/{3840, 2160}, /*full=*/{7680, 4320},
                            ladder::longest_image_side};
  const std::vector<Option> options{
      {"--input", Option::input_file, "a PNG, JPEG or PNM image in place of data/coffee.png"},
      {"--output", Option::output_file, "the PNG to write", "rotated.png"},
      {"--angle", Option::value, "degrees anticlockwise", "30"},
      {"--scale", Option::value, "how much to enlarge the photo", "0.75"},
      {"--edge", Option::value, "beyond the photo: border, clamp, wrap or mirror", "border"}};
  return ladder::run({__FILE__, sizes, options}, argc, argv, run_lesson);
}
