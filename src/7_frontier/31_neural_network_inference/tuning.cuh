// Part 3: the whole network as one CUDA graph, and autotuning: each layer gets the tiling that is
// timed to be fastest for it.
#pragma once

#include <algorithm>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "checks.cuh"
#include "engine.cuh"
#include "implicit_gemm.cuh"

using Executable = ladder::Owner<cudaGraphExec_t, cudaGraphExecDestroy>;

// Steps 5 and 6 repeat 3 and 4. The kernels are now about as short as their launches, so a graph
// launches them all.
inline Executable capture(const std::function<void(cudaStream_t)>& launches) {
  const ladder::Stream stream;
  ladder::Owner<cudaGraph_t, cudaGraphDestroy> graph;
  CUDA_CHECK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  launches(stream);
  CUDA_CHECK(cudaStreamEndCapture(stream, graph.receive()));
  Executable executable;
  CUDA_CHECK(cudaGraphInstantiate(executable.receive(), graph, 0));
  return executable;
}

inline void graph_step(ladder::Experiment& experiment, const std::string& name, Engine& engine,
                       const Convolve& convolve) {
  const Executable graph = capture([&](cudaStream_t stream) { engine.run(convolve, stream); });
  experiment.step(name, [&] { CUDA_CHECK(cudaGraphLaunch(graph, nullptr)); });
}

// ---- Step 7: early layers have many short sums, and late ones a few long ones -------------------

constexpr int slice_octets = 4;
constexpr int most_warps = 12;
constexpr int sums_padding = 8;  // floats after each row of sums, against bank conflicts

// convolve_split with its sizes set free. `depth` is the slices in a turn. The launch chooses the
// number of warps, and gives each room for a tile of sums in shared memory.
template <int tile_pixels, int tile_channels, int depth>
__global__ void __launch_bounds__(most_warps* warp_size, 1) convolve_tunable(Convolution layer) {
  constexpr int a_rows = tile_pixels / 8, b_rows = tile_channels / 8;  // rows that a lane loads
  constexpr int pitch = tile_channels + sums_padding;
  extern __shared__ float4 warp_sums[];  // floats: [warp][tile_pixels][pitch]

  const int warp = threadIdx.x / warp_size, warps = blockDim.x / warp_size;
  const int row = threadIdx.x % warp_size / slice_octets, column = threadIdx.x % slice_octets;
  const int first_pixel = blockIdx.x * tile_pixels, first_channel = blockIdx.y * tile_channels;
  Patch patches[a_rows];
#pragma unroll
  for (int i = 0; i < a_rows; ++i) patches[i] = patch_or_nothing(layer, first_pixel + 8 * i + row);

  float sums[a_rows / 2][b_rows][4] = {};
  constexpr int turn_octets = depth * slice_octets;
  for (int turn = warp * turn_octets; turn < layer.octets; turn += warps * turn_octets) {
    uint4 a[depth][a_rows], b[depth][b_rows];
#pragma unroll
    for (int slice = 0; slice < depth; ++slice) {
      const int octet = turn + slice * slice_octets + column;
#pragma unroll
      for (int j = 0; j < b_rows; ++j) {
        b[slice][j] = weight_octet(layer, first_channel + 8 * j + row, octet);
      }
#pragma unroll
      for (int i = 0; i < a_rows; ++i) a[slice][i] = window_octet(layer, patches[i], octet);
    }
#pragma unroll
    for (int slice = 0; slice < depth; ++slice) {
#pragma unroll
      for (int i = 0; i < a_rows / 2; ++i) {
#pragma unroll
        for (int j = 0; j < b_rows; ++j) {
          mma_16x8x32(sums[i][j], a[slice][2 * i], a[slice][2 * i + 1], b[slice][j]);
        }
      }
    }
  }

  // Of each 8 x 8 square of sums, a lane holds two neighbours.
#pragma unroll
  for (int i = 0; i < a_rows; ++i) {
#pragma unroll
    for (int j = 0; j < b_rows; ++j) {
      const int at = (warp * tile_pixels + 8 * i + row) * pitch + 8 * j + 2 * column;
      reinterpret_cast<float2*>(warp_sums)[at / 2] = {sums[i / 2][j][i % 2 * 2],
                                                      sums[i / 2][j][i % 2 * 2 + 1]};
    }
  }
  __syncthreads();

  for (int octet = threadIdx.x; octet < tile_pixels * b_rows; octet += blockDim.x) {
    const int pixel = octet / b_rows, channel = octet % b_rows * octet_size;
    float totals[octet_size] = {};
    for (int other = 0; other < warps; ++other) {
      const float4* part = &warp_sums[((other * tile_pixels + pixel) * pitch + channel) / 4];
      const float4 low = part[0], high = part[1];
      const float terms[] = {low.x, low.y, low.z, low.w, high.x, high.y, high.z, high.w};
      for (int c = 0; c < octet_size; ++c) totals[c] += terms[c];
    }
    store_octet(layer, first_pixel + pixel, first_channel + channel, totals);
  }
}

struct Tiling {
  template <int pixels, int channels, int depth>
  static Tiling of(int warps) {
    return {convolve_tunable<pixels, channels, depth>, pixels, channels, depth, warps};
  }

  size_t shared_bytes() const { return sizeof(float) * warps * pixels * (channels + sums_padding); }
  std::string text() const {
    return format("%dx%d, depth %d, %d warps", pixels, channels, depth, warps);
  }
  void operator()(const Convolution& layer, int /*index*/, cudaStream_t stream) const {
    kernel<<<tiles_of(layer, pixels, channels), warps * warp_size, shared_bytes(), stream>>>(layer);
  }

  void (*kernel)(Convolution);
  int pixels, channels, depth, warps;
};

inline std::vector<Tiling> tilings(int warps) {
  std::vector<Tiling> fitting;
  for (const Tiling& tiling :
       {Tiling::of<16, 16, 6>(warps), Tiling::of<16, 16, 2>(warps), Tiling::of<16, 32, 3>(warps),
        Tiling::of<32, 16, 3>(warps), Tiling::of<32, 32, 3>(warps), Tiling::of<32, 32, 1>(warps),
        Tiling::of<32, 64, 1>(warps), Tiling::of<64, 32, 1>(warps)}) {
    if (tiling.shared_bytes() <= 48 * 1024) fitting.push_back(tiling);
  }
  return fitting;
}

struct Choice {
  Tiling tiling;
  double microseconds;
};

// Each tiling is timed in a graph of its own, or we would be timing the launches.
inline Choice fastest_tiling(const Convolution& layer, int index, int repeats) {
  constexpr int samples = 3;
  std::optional<Choice> best;
  for (const int warps : {1, 2, 3, 6, 9, most_warps}) {
    for (const Tiling& tiling : tilings(warps)) {
      const Executable graph = capture([&](cudaStream_t stream) {
        for (int i = 0; i < repeats; ++i) tiling(layer, index, stream);
      });
      const auto replay = [&] { CUDA_CHECK(cudaGraphLaunch(graph, nullptr)); };
      const std::vector<double> ms =
          ladder::take_samples(samples, replay, {}, ladder::Clock::events);
      const double microseconds = 1000 * *std::min_element(ms.begin(), ms.end()) / repeats;
      if (!best || microseconds < best->microseconds) best = {tiling, microseconds};
    }
  }
  return *best;
}

// Returns the table of what was chosen.
inline std::string tuned_step(ladder::Lesson& lesson, ladder::Experiment& experiment,
                              Engine& engine) {
  // On a slow GPU, fewer kernels are enough to outlast the launch of their graph.
  const int repeats = static_cast<int>(std::clamp(16 / lesson.slowdown(), 1.0, 8.0));
  std::vector<Convolve> chosen(engine.layers.size());
  std::string table = format("\n  %-22s %7s %8s %6s %7s  fastest tiling", "layer", "pixels",
                             "channels", "terms", "us");
  for (int i = 0; i < engine.net.last_tensor(); ++i) {
    const Layer& layer = engine.net.layers[i];
    if (layer.is_pooling()) continue;
    const Convolution convolution = engine.convolution(i);
    const Choice choice = fastest_tiling(convolution, i, repeats);
    chosen[i] = choice.tiling;
    table += format("\n  %-22s %7d %8d %6d %7.1f  %s", layer.name.c_str(), convolution.pixels,
                    layer.window.out.channels, layer.terms(), choice.microseconds,
                    choice.tiling.text().c_str());
  }
  graph_step(
      experiment, "graph, each layer tuned", engine,
      [&](const Convolution& layer, int i, cudaStream_t stream) { chosen[i](layer, i, stream); });
  return table;
}

inline void tuning_steps(ladder::Lesson& lesson, ladder::Experiment& inference, Engine& engine) {
  graph_step(inference, "graph, WMMA", engine, launch_wmma);
  graph_step(inference, "graph, split sums", engine, launch_split);
  if (lesson.timed() && !lesson.quick()) lesson.print(tuned_step(lesson, inference, engine));
}

// The timing could choose any tiling, so all must be right.
inline void check_tilings(ladder::Lesson& lesson, Engine& engine, const Reference& reference) {
  auto all_tilings = experiment_on(lesson, "tilings", engine, reference);
  for (const int warps : {1, 3, most_warps}) {
    for (const Tiling& tiling : tilings(warps)) {
      all_tilings.step(tiling.text(), [&] { engine.run(tiling); });
    }
  }
}
