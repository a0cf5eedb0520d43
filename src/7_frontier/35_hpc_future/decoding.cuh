// The part `decoding`: GPT-2 writes a text, step by faster step. Read decoding/ in this order:
//
//   reference.hpp          the whole model, on the CPU
//   chain.cuh              GEMV, and the gaps between launches
//   pass_kernels.cuh       a plain kernel for each operation, with epilogues.cuh
//   fused_gemv.cuh         the tuned kernels, with cached_attention.cuh and sampling.cuh
//   generator.cuh          prefill and decode, which launch them
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <optional>
#include <vector>

#include "../../common/lesson.cuh"
#include "decoding/chain.cuh"
#include "decoding/continuation.cuh"
#include "decoding/generator.cuh"
#include "decoding/judge.cuh"

inline void climb(ladder::Lesson& lesson, ladder::Experiment& experiment, Generator& generator,
                  const Request& request) {
  std::optional<double> fastest_ms;
  const auto step = [&](const char* name, Prefill prefill, Decoding decoding) {
    const auto timing = experiment.step(name, [&] { generator.generate(prefill, decoding); });
    if (timing) fastest_ms = std::min(timing->median_ms, fastest_ms.value_or(INFINITY));
  };
  step("plain kernels", Prefill::plain, Decoding::plain);
  if (!lesson.options().has("--plain")) {
    step("fused decoding", Prefill::plain, Decoding::fused);
    step("in a CUDA graph", Prefill::plain, Decoding::graph);
    step("overlapped launches", Prefill::plain, Decoding::overlapped_graph);
    step("attention joins project", Prefill::plain, Decoding::merged_graph);
    if (request.prompt.size() > 1) {
      step("prompt on Tensor Cores", Prefill::tensor_cores, Decoding::merged_graph);
    }
  }
  if (!fastest_ms) return;
  lesson.print(
      ladder::format("  at best %.0f tokens a second", 1e3 * request.new_tokens / *fastest_ms));
}

inline void continue_prompt(ladder::Lesson& lesson, const Continuation& continuation) {
  const Request& request = continuation.request;
  lesson.require_memory(continuation.bytes(), "the model");
  const Weights weights(continuation.model);
  Generator generator(lesson.gpu(), weights, request);
  Judge judge(continuation.model, request);
  auto generate = lesson.experiment(
      "generate",
      ladder::format("%.3gM weights, %zu + %d tokens", weights.config.parameters() / 1e6,
                     request.prompt.size(), request.new_tokens),
      {1.0 * request.new_tokens, "tokens/s", 0}, judge.check(generator));
  climb(lesson, generate, generator, request);
  continuation.show(lesson, judge);
}

constexpr int read_threads = 256, read_depth = 8;

// The ceiling: only reads the weights, once for each blockIdx.y, and sums their words as proof.
__global__ void read_weights(const uint4* chunks, size_t count, unsigned* checksum) {
  __shared__ unsigned block_sum;
  if (threadIdx.x == 0) block_sum = 0;
  unsigned sum = 0;
#pragma unroll
  for (int i = 0; i < read_depth; ++i) {
    const size_t at = (size_t{blockIdx.x} * read_depth + i) * read_threads + threadIdx.x;
    const uint4 chunk = at < count ? chunks[at] : uint4{};
    sum += chunk.x + chunk.y + chunk.z + chunk.w;
  }
  __syncthreads();
  atomicAdd(&block_sum, sum);
  __syncthreads();
  if (threadIdx.x == 0) atomicAdd(checksum, block_sum);
}

inline void read_weights_baseline(ladder::Experiment& experiment, const Weights& weights,
                                  int times) {
  const std::vector<half> halves = weights.matrices.download();
  std::vector<unsigned> expected{0};
  for (size_t i = 0; i < halves.size(); ++i) {
    expected[0] += (unsigned{__half_raw(halves[i]).x} << i % 2 * 16) * times;
  }
  ladder::DeviceBuffer<unsigned> checksum(1);
  const size_t count = halves.size() / 8;
  const dim3 grid(ladder::ceil_div(count, read_threads * read_depth), times);
  const auto read = [&] {
    CUDA_CHECK(cudaMemsetAsync(checksum.data(), 0, checksum.bytes()));
    read_weights<<<grid, read_threads>>>(reinterpret_cast<const uint4*>(weights.matrices.data()),
                                         count, checksum.data());
  };
  experiment.baseline("reading the weights once a token", read, ladder::expect(checksum, expected));
}

// GPT-2 124M's shape, with seeded weights.
inline void compare_decoding(ladder::Lesson& lesson) {
  const gpt2::Config real{/*vocabulary=*/50257, /*context=*/1024, /*width=*/768, /*layers=*/12};
  const gpt2::Config config = lesson.quick() ? gpt2::Config{64, 16, 64, 1} : real;
  const gpt2::Checkpoint model = seeded_checkpoint(config);
  // A step is many short launches, so it is the lesson's length that a slow GPU puts at risk.
  const ladder::LongestLaunch plain_step{/*h100_ms=*/57};
  const int usual_tokens = ladder::within_time({32}, plain_step, lesson.slowdown()).side(0);
  const int tokens = lesson.quick() ? 2 : lesson.full() ? 256 : usual_tokens;
  const int end_of_text = config.vocabulary - 1;
  const Request request{{end_of_text}, tokens, {/*temperature=*/1, /*seed=*/1}};
  const Weights weights(model);
  Generator generator(lesson.gpu(), weights, request);
  Judge judge(model, request);
  auto decode = lesson.experiment(
      "decode",
      ladder::format("GPT-2 %.3gM f16, batch 1, %d tokens", config.parameters() / 1e6, tokens),
      ladder::Work::bytes(1.0 * weights.matrices.bytes() * request.new_tokens),
      judge.check(generator));
  read_weights_baseline(decode, weights, request.new_tokens);
  climb(lesson, decode, generator, request);
}

inline void run_decoding(ladder::Lesson& lesson, const Continuation& continuation) {
  compare_chains(lesson);
  continue_prompt(lesson, continuation);
  compare_decoding(lesson);
}
