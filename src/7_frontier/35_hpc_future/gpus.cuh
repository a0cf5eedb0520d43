// The part `gpus`: tensor parallelism. Each rank holds a slice of every layer's matrices, which
// decoding/weights.cuh cuts out, and an all-reduce adds up what the slices give.
#pragma once

#include <cstddef>
#include <vector>

#include "../../common/lesson.cuh"
#include "decoding/continuation.cuh"
#include "gpus/ranks.cuh"

// What one rank makes of a token's state in the first layer's MLP. Only rank 0 keeps the old state.
inline std::vector<float> share_of_mlp(const gpt2::Checkpoint& model, Share share,
                                       const std::vector<float>& old_state) {
  const Weights weights(model, share);
  const Layer& layer = weights.layers[0];
  const int width = model.config.width, own_hidden = layer.expand.outputs;
  ladder::DeviceBuffer<float> state(old_state);
  ladder::DeviceBuffer<half> normalised(width), hidden(own_hidden);
  normalise_rows<<<1, 32>>>(state.data(), layer.mlp_norm, normalised.data(), width);
  launch_plain_gemv(normalised.data(), /*first=*/0, /*rows=*/1, layer.expand,
                    StoreGelu{hidden.data(), own_hidden});
  launch_plain_gemv(hidden.data(), /*first=*/0, /*rows=*/1, layer.contract,
                    AddToState{state.data(), width, /*keep_old=*/share.rank == 0});
  return state.download();
}

// The idea, on any GPU: the ranks take turns, and the host stands in for the all-reduce.
inline void split_an_mlp(ladder::Lesson& lesson) {
  const int width = 3 * head_size;  // two ranks get unequal shares
  const gpt2::Checkpoint model =
      seeded_checkpoint({/*vocabulary=*/1, /*context=*/1, width, /*layers=*/1});
  const std::vector<float> state = ladder::random_reals(width, /*seed=*/1);
  on_cpu::Rows expected{state};
  on_cpu::add_mlp(expected, model.layers[0], model.config.epsilon);

  for (const int ranks : {2, 3}) {
    std::vector<float> sum(width);
    for (int rank = 0; rank < ranks; ++rank) {
      const std::vector<float> share = share_of_mlp(model, {rank, ranks}, state);
      for (int i = 0; i < width; ++i) sum[i] += share[i];
    }
    lesson.check(ladder::format("the shares of %d ranks add up to the whole MLP", ranks),
                 ladder::compare(sum, expected[0], {/*absolute=*/5e-3}));
  }
}

inline void run_gpus(ladder::Lesson& lesson) {
  lesson.section("Tensor parallelism, with the ranks in turn on one GPU",
                 [&] { split_an_mlp(lesson); });
  lesson.print("  to split the whole model, start the lesson with mpirun -n 2");
}

// The whole model, with a process for each rank. All of them run this.
inline void continue_prompt_on_ranks(ladder::Lesson& lesson, Ranks& ranks) {
  if (!lesson.runs("gpus")) throw ladder::BadInput("several ranks run only --part gpus");
  if (lesson.options().has("--json")) throw ladder::BadInput("--json needs a single process");
  const Continuation continuation(lesson);
  const Request& request = continuation.request;
  const gpt2::Config& config = continuation.model.config;
  const Share share = ranks.share;
  if (share.ranks > config.heads()) {
    throw ladder::BadInput(
        ladder::format("%d ranks cannot share %d heads", share.ranks, config.heads()));
  }

  ranks.connect();
  std::vector<int> job = request.prompt;
  job.insert(job.end(), {request.new_tokens, config.width, config.layers});
  if (!ranks.agree_on(job)) throw ladder::BadInput("the ranks' models or prompts differ");
  lesson.require_memory(continuation.bytes(share.ranks), "the model");
  const Weights weights(continuation.model, share);
  Generator generator(lesson.gpu(), weights, request);
  generator.add_up_ranks = [&](float* values, size_t count, cudaStream_t stream) {
    ranks.add_up(values, count, stream);
  };

  lesson.print(ladder::format("\nThe model split across %d ranks", share.ranks));
  Judge judge(continuation.model, request);
  const ladder::Check check = judge.check(generator);
  check.poison();
  generator.generate(Prefill::plain,
                     lesson.options().has("--plain") ? Decoding::plain : Decoding::fused);
  lesson.check("the logits match those of the whole model on the CPU", check.verify());
  lesson.check("every rank chose the same tokens", ranks.agree_on(generator.tokens()));
  if (share.rank == 0) continuation.show(lesson, judge);
}
