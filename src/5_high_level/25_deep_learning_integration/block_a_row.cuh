// Part 2: softmax and layer norm with a block for each row. The kernels are in softmax.cuh and
// layernorm.cuh, away from the kit, so that the PyTorch operator can include them.
#pragma once

#include <type_traits>
#include <vector>

#include "../../common/lesson.cuh"
#include "fusion.cuh"
#include "layernorm.cuh"
#include "references.cuh"
#include "softmax.cuh"

void require_held_row(int cols) {
  require_chunks(cols, 8);
  ladder::require(cols <= widest_held_row<__half>, "the row is too wide for a block's registers");
}

template <class T>
void compare_softmaxes(ladder::Lesson& lesson, const ladder::Shape& shape) {
  const int rows = shape.side(0), cols = shape.side(1);
  const std::vector<T> logits = test_matrix<T>(shape, /*with_masks=*/true);
  const std::vector<float> expected = each_row_on_cpu(logits, cols, softmax_on_cpu);
  ladder::DeviceBuffer<T> in(logits), out(logits.size());

  constexpr bool is_fp16 = std::is_same_v<T, __half>;
  auto softmax = lesson.experiment("softmax", shape.text() + (is_fp16 ? " f16" : " bf16"),
                                   ladder::Work::bytes(2 * in.bytes()),
                                   ladder::expect(out, expected, softmax_tolerance<T>));
  ladder::copy_baseline(softmax, in);
  softmax.step("three passes",
               [&] { softmax_three_passes<<<rows, row_threads>>>(in.data(), out.data(), cols); });
  softmax.step("online",
               [&] { softmax_online<T, 1><<<rows, row_threads>>>(in.data(), out.data(), cols); });
  softmax.step("online, 16 bytes an access", [&] {
    require_chunks(cols, full_chunk<T>);
    softmax_online<T, full_chunk<T>><<<rows, row_threads>>>(in.data(), out.data(), cols);
  });
  softmax.step("row in registers", [&] {
    require_held_row(cols);
    softmax_in_registers<<<rows, threads_to_hold<T>(cols)>>>(in.data(), out.data(), cols);
  });
}

void compare_layernorms(ladder::Lesson& lesson, const ladder::Shape& shape) {
  const int rows = shape.side(0), cols = shape.side(1);
  const auto values = test_matrix<__half>(shape, /*with_masks=*/false);
  const LayerNormOnCpu reference(cols);
  const std::vector<float> expected = each_row_on_cpu(values, cols, reference);
  ladder::DeviceBuffer<__half> in(values), out(values.size());
  ladder::DeviceBuffer<__half> gain(reference.gains), bias(reference.biases);

  auto layernorm =
      lesson.experiment("layernorm", shape.text() + " f16", ladder::Work::bytes(2 * in.bytes()),
                        ladder::expect(out, expected, layernorm_tolerance));
  ladder::copy_baseline(layernorm, in);
  layernorm.step("three passes", [&] {
    layernorm_three_passes<1>
        <<<rows, row_threads>>>(in.data(), gain.data(), bias.data(), out.data(), cols);
  });
  layernorm.step("16 bytes an access", [&] {
    require_chunks(cols, 8);
    layernorm_three_passes<8>
        <<<rows, row_threads>>>(in.data(), gain.data(), bias.data(), out.data(), cols);
  });
  layernorm.step("row in registers", [&] {
    require_held_row(cols);
    layernorm_in_registers<<<rows, threads_to_hold<__half>(cols)>>>(in.data(), gain.data(),
                                                                    bias.data(), out.data(), cols);
  });
}

void run_softmax(ladder::Lesson& lesson, const ladder::Shape& shape) {
  // Six rows include every hard one. The last width is just too much for registers.
  const std::vector<ladder::Shape> awkward{{1, 1},    {6, 3},    {6, 8},
                                           {6, 1023}, {6, 2056}, {6, widest_held_row<__half> + 8}};
  compare_softmaxes<__half>(lesson, shape);
  lesson.check_shapes(compare_softmaxes<__half>, awkward);

  compare_layernorms(lesson, shape);
  lesson.check_shapes(compare_layernorms, awkward);

  lesson.section("Softmax in BF16", [&] {
    lesson.check_shapes(compare_softmaxes<__nv_bfloat16>, {{6, 257}, {6, 1032}});
  });
}
