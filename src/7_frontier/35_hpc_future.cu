// Lesson 35: GPT-2, from one GPU to many
//
// A language model reads all of its weights for every token that it writes.
// How close to the speed of memory can it get, and what changes on several GPUs?
//
// Build: nvcc -O3 -arch=native 35_hpc_future.cu -o hpc_future
// Needs: json, sm_75
// Optional: mpi, nccl

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstring>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "35_hpc_future/model/gpt2.hpp"
#include "../common/lesson.cuh"
#include "35_hpc_future/attention.cuh"
#include "35_hpc_future/generator.cuh"
#include "35_hpc_future/hopper_attention.cuh"
#include "35_hpc_future/ranks.cuh"
#include "35_hpc_future/reference.hpp"

using ladder::BadInput;
using ladder::format;

// ---- Attention on its own -----------------------------------------------------------------------

// The shape is batch x heads x tokens.
template <int size>
void compare_attention(ladder::Lesson& lesson, const ladder::Shape& shape) {
  const int heads = shape.side(1), tokens = shape.side(2);
  const size_t rows = shape.count(), stride = heads * size;
  // Wide queries make each softmax favour a few keys, so that a wrong key shows in the result.
  const auto q = ladder::random_reals<half>(rows * size, /*seed=*/1, -8, 8);
  const auto k = ladder::random_reals<half>(rows * size, /*seed=*/2);
  const auto v = ladder::random_reals<half>(rows * size, /*seed=*/3);
  ladder::DeviceBuffer<half> queries(q), keys(k), values(v), out(q.size());
  const Attention job{queries.data(), keys.data(), values.data(), out.data(),
                      shape.side(0),  heads,       tokens,        /*past=*/0};

  // The CPU works out every row of a small problem, and some hundreds of a large one.
  const size_t gap = rows / 256 | 1;
  on_cpu::Rows expected(ladder::ceil_div(rows, gap));
  on_cpu::for_each_in_parallel(expected.size(), [&](size_t sample) {
    const size_t row = sample * gap, token = row / heads % tokens;
    const size_t start = row * size - token * stride;
    expected[sample] = on_cpu::attend(
        std::vector<float>(&q[row * size], &q[row * size] + size), token + 1,
        [&](size_t t, size_t i) { return __half2float(k[start + t * stride + i]); },
        [&](size_t t, size_t i) { return __half2float(v[start + t * stride + i]); });
  });
  // The first step to match those rows then vouches for all the others.
  std::vector<half> proven;
  const auto verify = [&]() -> ladder::Verdict {
    const ladder::Tolerance rounding{/*absolute=*/2e-3};  // weights and results are FP16
    const std::vector<half> got = out.download();
    for (size_t sample = 0; sample < expected.size(); ++sample) {
      const half* row = &got[sample * gap * size];
      const auto verdict = compare(std::vector<half>(row, row + size), expected[sample], rounding);
      if (!verdict.right) return {false, format("row %zu: ", sample * gap) + verdict.mistake};
    }
    if (proven.empty()) proven = got;
    return compare(got, proven, rounding);
  };
  const auto poison = [&] { CUDA_CHECK(cudaMemset(out.data(), 0xff, out.bytes())); };

  // Two products, of which the causal mask leaves half.
  auto attention = lesson.experiment(
      "attention", format("%dx%dx%dx%d f16 causal", job.batch, heads, tokens, size),
      ladder::Work::flops(2.0 * rows * tokens * size), {poison, verify});
  attention.step("online softmax, a warp a query", [&] { launch_plain_attention<size>(job); });
  attention.step("flash, 16 queries a warp",
                 [&] { launch_flash_attention<Flash<size, 1>>(lesson.gpu(), job); });
  attention.step("flash, 32 queries a warp",
                 [&] { launch_flash_attention<Flash<size, 2>>(lesson.gpu(), job); });
  if constexpr (size == hopper_head_size) {
    const auto hopper_step = [&](const char* name, auto config) {
      ladder::Action launch;
      attention.step(name, [&] {
        if (!launch) launch = prepare_hopper_attention<decltype(config)>(lesson.gpu(), job);
        launch();
      });
    };
    hopper_step("wgmma, fed by TMA", HopperFlash<Overlap::none>{});
    hopper_step("softmax during a product", HopperFlash<Overlap::within>{});
    hopper_step("warpgroups take turns", HopperFlash<Overlap::turns>{});
  }
}

// ---- Judging a text -----------------------------------------------------------------------------

// Rounding can tip a near tie, and then two right texts differ from there on. So the CPU reads the
// text that the GPU wrote: every logit must match, and every token must be the one they choose.
class Judge {
 public:
  Judge(const gpt2::Checkpoint& model, const Request& request) : model_(model), request_(request) {}

  ladder::Check check(Generator& generator) {
    return {[&] { generator.forget(); },
            [this, &generator] { return verify(generator.tokens(), generator.logits()); }};
  }

  std::vector<int> new_tokens;  // of the last run that passed
  std::vector<float> logits;

 private:
  ladder::Verdict verify(const std::vector<int>& text, const std::vector<float>& got) {
    const int vocabulary = model_.config.vocabulary, count = request_.new_tokens;
    for (const int token : text) {
      if (token < 0 || token >= vocabulary) return {false, format("%d is not a token", token)};
    }
    on_cpu::Rows& expected = references_[text];
    if (expected.empty()) expected = on_cpu::logits(model_, {text.begin(), text.end() - 1}, count);

    for (int i = 0; i < count; ++i) {
      const float* first = &got[static_cast<size_t>(i) * vocabulary];
      const std::vector<float> row(first, first + vocabulary);
      const int position = static_cast<int>(request_.prompt.size()) - 1 + i;
      const auto score = [&](int token) {
        return request_.sampling.score(row[token], position, token);
      };
      float largest = 0, best = -INFINITY;
      for (int token = 0; token < vocabulary; ++token) {
        largest = std::max(largest, std::abs(expected[i][token]));
        best = std::max(best, score(token));
      }
      // FP16 rounds to 1 part in 2000, in every layer.
      const auto verdict = ladder::compare(row, expected[i], {0.01 + 0.004 * largest});
      if (!verdict.right) return {false, format("logits of new token %d: ", i) + verdict.mistake};
      if (score(text[position + 1]) < best - 1e-3f) {
        return {false, format("new token %d does not have the highest score", i)};
      }
    }
    new_tokens.assign(text.end() - count, text.end());
    logits = got;
    return {};
  }

  const gpt2::Checkpoint& model_;
  const Request& request_;
  std::map<std::vector<int>, on_cpu::Rows> references_;
};

// ---- Generating ---------------------------------------------------------------------------------

void climb(ladder::Lesson& lesson, ladder::Experiment& experiment, Generator& generator,
           const Request& request) {
  std::optional<double> fastest_ms;
  const auto step = [&](const char* name, Prompt prompt, Decoding decoding) {
    const auto timing = experiment.step(name, [&] { generator.generate(prompt, decoding); });
    if (timing) fastest_ms = std::min(timing->median_ms, fastest_ms.value_or(INFINITY));
  };
  step("plain kernels", Prompt::plain, Decoding::plain);
  if (!lesson.options().has("--plain")) {
    step("fused decoding", Prompt::plain, Decoding::fused);
    step("in a CUDA graph", Prompt::plain, Decoding::graph);
    step("overlapped launches", Prompt::plain, Decoding::overlapped_graph);
    step("attention joins project", Prompt::plain, Decoding::merged_graph);
    if (request.prompt.size() > 1) {
      step("prompt on Tensor Cores", Prompt::tensor_cores, Decoding::merged_graph);
    }
  }
  if (!fastest_ms) return;
  lesson.print(format("  at best %.0f tokens a second", 1e3 * request.new_tokens / *fastest_ms));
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

void read_weights_baseline(ladder::Experiment& experiment, const Weights& weights, int times) {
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

void compare_decoding(ladder::Lesson& lesson) {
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
      "decode", format("GPT-2 %.3gM f16, batch 1, %d tokens", config.parameters() / 1e6, tokens),
      ladder::Work::bytes(1.0 * weights.matrices.bytes() * request.new_tokens),
      judge.check(generator));
  read_weights_baseline(decode, weights, request.new_tokens);
  climb(lesson, decode, generator, request);
}

// ---- The user's model and prompt ----------------------------------------------------------------

Request read_request(const ladder::Lesson& lesson, const gpt2::Folder& folder) {
  const ladder::Options& options = lesson.options();
  Request request{folder.encode(options.text("--prompt")),
                  lesson.quick() ? 8 : 48,
                  {static_cast<float>(options.number("--temperature", 0, 10)),
                   static_cast<uint32_t>(options.integer("--seed", 0, INT_MAX))}};
  gpt2::check_generation(folder.generation, /*sampling=*/request.sampling.temperature > 0);
  const int context = folder.config.context, used = static_cast<int>(request.prompt.size());
  request.new_tokens = options.has("--tokens") ? options.integer("--tokens", 1, 1 << 20)
                                               : std::clamp(context - used, 1, request.new_tokens);
  if (used + request.new_tokens <= context) return request;
  throw BadInput(format("the prompt's %d tokens and %d new ones are beyond the context of %d", used,
                        request.new_tokens, context));
}

std::string listed(const std::vector<int>& tokens) {
  std::string list;
  for (const int token : tokens) list += format(" %d", token);
  return list;
}

void continue_prompt(ladder::Lesson& lesson, Ranks& ranks) {
  const gpt2::Folder folder(lesson.options().folder("--model"));
  const gpt2::Config& config = folder.config;
  const Request request = read_request(lesson, folder);
  const bool split = started_as_several_ranks();
  if (split && lesson.options().has("--json")) throw BadInput("--json needs a single process");
  if (ranks.share.ranks > config.heads()) {
    throw BadInput(format("%d ranks cannot share %d heads", ranks.share.ranks, config.heads()));
  }
  const gpt2::Checkpoint model = gpt2::read_weights(config, folder.weights);

  if (split) ranks.connect();
  std::vector<int> job = request.prompt;
  job.insert(job.end(), {request.new_tokens, config.width, config.layers});
  if (split && !ranks.agree_on(job)) throw BadInput("the ranks' models or prompts differ");
  const double cache_halves = 2.0 * config.layers * config.width * config.context;
  lesson.require_memory(sizeof(half) * (config.parameters() + cache_halves) / ranks.share.ranks +
                            sizeof(float) * config.vocabulary * request.new_tokens,
                        "the model");
  const Weights weights(model, ranks.share);
  Generator generator(lesson.gpu(), weights, request);
  Judge judge(model, request);

  if (split) {
    lesson.print(format("\nThe model split across %d ranks", ranks.share.ranks));
    generator.add_up_ranks = [&](float* values, size_t count, cudaStream_t stream) {
      ranks.add_up(values, count, stream);
    };
    const ladder::Check check = judge.check(generator);
    check.poison();
    generator.generate(Prompt::plain,
                       lesson.options().has("--plain") ? Decoding::plain : Decoding::fused);
    lesson.check("the logits match those of the whole model on the CPU", check.verify());
    lesson.check("every rank chose the same tokens", ranks.agree_on(generator.tokens()));
  } else {
    auto generate =
        lesson.experiment("generate",
                          format("%.3gM weights, %zu + %d tokens", config.parameters() / 1e6,
                                 request.prompt.size(), request.new_tokens),
                          {1.0 * request.new_tokens, "tokens/s", 0}, judge.check(generator));
    climb(lesson, generate, generator, request);
  }

  if (judge.new_tokens.empty() || ranks.share.rank != 0) return;
  lesson.print("\nprompt tokens:" + listed(request.prompt));
  lesson.print("new tokens:" + listed(judge.new_tokens));
  lesson.print("\n" + lesson.options().text("--prompt") + folder.decode(judge.new_tokens));
  if (!lesson.options().has("--logits")) return;
  ladder::write_file(
      lesson.options().text("--logits"),
      {reinterpret_cast<const char*>(judge.logits.data()), judge.logits.size() * sizeof(float)});
}

void run_lesson(ladder::Lesson& lesson, Ranks& ranks) {
  continue_prompt(lesson, ranks);
  const ladder::Options& options = lesson.options();
  if (started_as_several_ranks() || options.has("--model") || options.has("--prompt")) return;

  const size_t batch = lesson.quick() ? 1 : 4, heads = lesson.quick() ? 2 : 16;
  const ladder::Shape tokens = lesson.size(4.0 * sizeof(half) * batch * heads * 128);
  compare_attention<128>(lesson, {batch, heads, tokens.count()});
  lesson.check_shapes(compare_attention<128>, {{1, 1, 1}, {1, 1, 129}});
  // More tiles than multiprocessors, and an odd number of them to a head.
  if (!lesson.quick()) lesson.check_shapes(compare_attention<128>, {{3, 17, 515}});
  lesson.check_shapes(compare_attention<head_size>, {{2, 3, 17}, {1, 1, 65}});

  compare_decoding(lesson);
}

int main(int argc, char** argv) {
  using ladder::Option;
  const ladder::Sizes sizes{"the tokens in the attention experiment", /*quick=*/{80},
                            /*usual=*/{1024}, /*full=*/{4096}, /*longest_side=*/16384};
  const std::vector<Option> options = {
      Option::folder("--model", "a GPT-2 folder from Hugging Face", "tiny_gpt2",
                     {"config.json", "model.safetensors", "generation_config.json", "vocab.json",
                      "merges.txt", "tokenizer.json", "tokenizer_config.json",
                      "special_tokens_map.json", "added_tokens.json"}),
      {"--prompt", Option::value, "the text to continue", "And the king said unto"},
      {"--tokens", Option::value, "how many tokens to add (default 48; 8 with --quick)"},
      {"--temperature", Option::value, "0 takes the likeliest token; 1 samples freely", "0"},
      {"--seed", Option::value, "which sample to draw", "1"},
      {"--plain", Option::flag, "generate with the plain kernels only"},
      {"--logits", Option::output_file, "write each new token's logits, as raw FP32"}};
  Ranks ranks;
  return ranks.finish(ladder::run({__FILE__, sizes, options}, argc, argv,
                                  [&](ladder::Lesson& lesson) { run_lesson(lesson, ranks); }));
}
