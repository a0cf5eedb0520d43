// The part `attention`: proves and times the kernels of attention/. Read them in this order:
//
//   plain.cuh      the online softmax, a key at a time
//   tiled.cuh      FlashAttention in FP32
//   mma.cuh        the same on Tensor Cores; flash.cuh tunes it
//   hopper.cuh     the same on the TMA and wgmma; ping_pong.cuh tunes it
#pragma once

#include <cstddef>
#include <vector>

#include "../../common/lesson.cuh"
#include "attention/flash.cuh"
#include "attention/hopper.cuh"
#include "attention/mma.cuh"
#include "attention/ping_pong.cuh"
#include "attention/plain.cuh"
#include "attention/reference.hpp"
#include "attention/tiled.cuh"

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
      if (!verdict.right)
        return {false, ladder::format("row %zu: ", sample * gap) + verdict.mistake};
    }
    if (proven.empty()) proven = got;
    return compare(got, proven, rounding);
  };
  const auto poison = [&] { CUDA_CHECK(cudaMemset(out.data(), 0xff, out.bytes())); };

  // Two products, of which the causal mask leaves half.
  auto attention = lesson.experiment(
      "attention", ladder::format("%dx%dx%dx%d f16 causal", job.batch, heads, tokens, size),
      ladder::Work::flops(2.0 * rows * tokens * size), {poison, verify});
  const ladder::Gpu& gpu = lesson.gpu();
  attention.step("online softmax, a warp a query", [&] { launch_plain_attention<size>(job); });
  if constexpr (size == 128) {
    attention.step("tiles in FP32", [&] { launch_tiled_attention(job); });
    attention.step("tiles on mma.sync", [&] { launch_mma_attention(gpu, job); });
  }
  attention.step("flash, 16 queries a warp",
                 [&] { launch_flash_attention<Flash<size, 1>>(gpu, job); });
  attention.step("flash, 32 queries a warp",
                 [&] { launch_flash_attention<Flash<size, 2>>(gpu, job); });
  if constexpr (size == 128) {
    attention.step("wgmma, fed by TMA", [&] { launch_wgmma_attention(gpu, job); });
    attention.step("warp specialisation",
                   [&] { launch_specialised_attention<Overlap::none>(gpu, job); });
    attention.step("softmax during a product",
                   [&] { launch_specialised_attention<Overlap::within>(gpu, job); });
    attention.step("warpgroups take turns",
                   [&] { launch_specialised_attention<Overlap::turns>(gpu, job); });
  }
}

inline void run_attention(ladder::Lesson& lesson) {
  const size_t batch = lesson.quick() ? 1 : 4, heads = lesson.quick() ? 2 : 16;
  const ladder::Shape tokens = lesson.size(4.0 * sizeof(half) * batch * heads * 128);
  compare_attention<128>(lesson, {batch, heads, tokens.count()});
  lesson.check_shapes(compare_attention<128>, {{1, 1, 1}, {1, 1, 129}});
  // More tiles than multiprocessors, and an odd number of them to a head.
  if (!lesson.quick()) lesson.check_shapes(compare_attention<128>, {{3, 17, 515}});
  lesson.check_shapes(compare_attention<64>, {{2, 3, 17}, {1, 1, 65}});  // GPT-2's heads
}
