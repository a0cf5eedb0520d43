// The user's model and prompt, and the text that comes of them.
#pragma once

#include <algorithm>
#include <climits>
#include <cstdint>
#include <string>
#include <vector>

#include "../../../common/lesson.cuh"
#include "judge.cuh"

inline Request read_request(const ladder::Lesson& lesson, const gpt2::Folder& folder) {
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
  throw ladder::BadInput(
      ladder::format("the prompt's %d tokens and %d new ones are beyond the context of %d", used,
                     request.new_tokens, context));
}

inline std::string listed(const std::vector<int>& tokens) {
  std::string list;
  for (const int token : tokens) list += ladder::format(" %d", token);
  return list;
}

struct Continuation {
  // Reads every file, and needs no GPU.
  explicit Continuation(const ladder::Lesson& lesson)
      : folder(lesson.options().folder("--model")),
        request(read_request(lesson, folder)),
        model(gpt2::read_weights(folder.config, folder.weights)) {}

  // What one of `ranks` needs on its GPU: its share of the weights and the KV cache, and the
  // logits.
  double bytes(int ranks = 1) const {
    const gpt2::Config& config = model.config;
    const double cache_halves = 2.0 * config.layers * config.width * config.context;
    return sizeof(half) * (config.parameters() + cache_halves) / ranks +
           sizeof(float) * config.vocabulary * request.new_tokens;
  }

  void show(const ladder::Lesson& lesson, const Judge& judge) const {
    if (judge.new_tokens.empty()) return;
    lesson.print("\nprompt tokens:" + listed(request.prompt));
    lesson.print("new tokens:" + listed(judge.new_tokens));
    lesson.print("\n" + lesson.options().text("--prompt") + folder.decode(judge.new_tokens));
    if (!lesson.options().has("--logits")) return;
    ladder::write_file(
        lesson.options().text("--logits"),
        {reinterpret_cast<const char*>(judge.logits.data()), judge.logits.size() * sizeof(float)});
  }

  const gpt2::Folder folder;
  const Request request;
  const gpt2::Checkpoint model;
};
