// torch.ops.ladder.softmax: checks its tensors, then launches the lesson's kernels on them.
// ladder_softmax.py builds this file. <torch/extension.h> would do too, but compiles far slower.

#include <ATen/core/Tensor.h>
#include <ATen/ops/empty.h>
#include <c10/cuda/CUDAException.h>
#include <c10/cuda/CUDAGuard.h>
#include <c10/cuda/CUDAStream.h>
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <torch/library.h>

#include <cstdint>

// Defined in operator.cuh, and compiled by torch_kernels.cu.
template <class T>
void launch_softmax(const T* in, T* out, int rows, int cols, cudaStream_t stream);
template <class T>
void launch_softmax_backward(const T* out, const T* out_grad, T* in_grad, int rows, int cols,
                             cudaStream_t stream);

namespace {

// A kernel sees only an address, so whatever it assumes of a tensor must be checked here.
void check_rows(const at::Tensor& tensor) {
  constexpr int64_t longest_side = 1 << 30;  // the kernels count in int
  const at::ScalarType type = tensor.scalar_type();
  TORCH_CHECK(tensor.is_cuda(), "ladder::softmax needs a CUDA tensor, but got one on ",
              tensor.device());
  TORCH_CHECK(
      type == at::kHalf || type == at::kBFloat16 || type == at::kFloat || type == at::kDouble,
      "ladder::softmax needs float16, bfloat16, float32 or float64, but got ", type);
  TORCH_CHECK(tensor.dim() > 0, "ladder::softmax needs at least one dimension");
  TORCH_CHECK(tensor.is_contiguous(), "ladder::softmax needs a contiguous tensor, but got strides ",
              tensor.strides(), "; call .contiguous() first");
  const int64_t cols = tensor.size(-1);
  TORCH_CHECK(cols <= longest_side && tensor.numel() <= cols * longest_side,
              "ladder::softmax takes at most 2^30 rows and 2^30 columns, but got ", tensor.sizes());
}

// Makes a result like `tensor`, and calls launch(result, rows, cols, stream) with a pointer of the
// right CUDA type.
template <class Launch>
at::Tensor launch_over_rows(const at::Tensor& tensor, Launch launch) {
  const c10::cuda::CUDAGuard on_the_tensors_gpu(tensor.device());
  at::Tensor result = at::empty(tensor.sizes(), tensor.options());
  if (result.numel() == 0) return result;  // a grid of no blocks is an error

  const int cols = static_cast<int>(tensor.size(-1));
  const int rows = static_cast<int>(tensor.numel() / cols);
  // The work that produces `tensor` was queued on this stream, and may not have run yet.
  const cudaStream_t stream = c10::cuda::getCurrentCUDAStream();
  void* const data = result.mutable_data_ptr();
  const at::ScalarType type = tensor.scalar_type();
  if (type == at::kHalf) launch(static_cast<__half*>(data), rows, cols, stream);
  if (type == at::kBFloat16) launch(static_cast<__nv_bfloat16*>(data), rows, cols, stream);
  if (type == at::kFloat) launch(static_cast<float*>(data), rows, cols, stream);
  if (type == at::kDouble) launch(static_cast<double*>(data), rows, cols, stream);
  C10_CUDA_KERNEL_LAUNCH_CHECK();
  return result;
}

// The values of `tensor`, which has the same type as `result`.
template <class T>
const T* values_like(T* /*result*/, const at::Tensor& tensor) {
  return static_cast<const T*>(tensor.const_data_ptr());
}

at::Tensor forward(const at::Tensor& logits) {
  check_rows(logits);
  return launch_over_rows(logits, [&](auto* out, int rows, int cols, cudaStream_t stream) {
    launch_softmax(values_like(out, logits), out, rows, cols, stream);
  });
}

at::Tensor backward(const at::Tensor& out, const at::Tensor& out_grad) {
  check_rows(out);
  check_rows(out_grad);
  TORCH_CHECK(out.sizes() == out_grad.sizes() && out.scalar_type() == out_grad.scalar_type() &&
                  out.device() == out_grad.device(),
              "ladder::softmax_backward needs two tensors of one shape, dtype and device");
  return launch_over_rows(out, [&](auto* in_grad, int rows, int cols, cudaStream_t stream) {
    launch_softmax_backward(values_like(in_grad, out), values_like(in_grad, out_grad), in_grad,
                            rows, cols, stream);
  });
}

}  // namespace

TORCH_LIBRARY(ladder, library) {
  library.def("softmax(Tensor logits) -> Tensor");
  library.def("softmax_backward(Tensor out, Tensor out_grad) -> Tensor");
  // CPU tensors come here only to be refused in one line, not in a page from the dispatcher.
  for (const c10::DispatchKey key : {c10::DispatchKey::CUDA, c10::DispatchKey::CPU}) {
    library.impl("softmax", torch::dispatch(key, &forward));
    library.impl("softmax_backward", torch::dispatch(key, &backward));
  }
}
