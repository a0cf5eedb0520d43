// cuBLAS: layouts, strides, types, pointer modes and refusals.

#include <cublas_v2.h>

#include <cmath>

#include "library_data.cuh"

constexpr cublasOperation_t as_is = CUBLAS_OP_N, transposed = CUBLAS_OP_T;
constexpr int m = 5, n = 7, k = 8, leading = 12, size = leading * leading;
cublasHandle_t handle;

template <class T>
float at(const std::vector<T>& matrix, cublasOperation_t op, int row, int column, int problem = 0) {
  return float(
      matrix[problem * size + (op == as_is ? row + column * leading : column + row * leading)]);
}

// `multiply` is to work out c = 2 a b - c for each problem, and to leave the padding alone.
template <class In, class Out, class Multiply>
bool multiplies(cublasOperation_t op_a, cublasOperation_t op_b, int batch, Multiply multiply) {
  const auto a = small_numbers<In>(batch * size), b = small_numbers<In>(batch * size);
  auto c = small_numbers<Out>(batch * size);
  const OnDevice<In> device_a(a), device_b(b);
  const OnDevice<Out> device_c(c);
  if (multiply(device_a, device_b, device_c) != CUBLAS_STATUS_SUCCESS) return false;
  for (int problem = 0; problem < batch; ++problem) {
    for (int i = 0; i < m * n; ++i) {
      float sum = -at(c, as_is, i % m, i / m, problem);
      for (int p = 0; p < k; ++p)
        sum += 2 * at(a, op_a, i % m, p, problem) * at(b, op_b, p, i / m, problem);
      c[problem * size + i % m + i / m * leading] = Out(sum);
    }
  }
  const std::vector<Out> got = device_c.download();
  return std::equal(c.begin(), c.end(), got.begin(),
                    [](Out x, Out y) { return float(x) == float(y); });
}

template <class In, class Out, class Sum>
bool multiplies_mixed(cudaDataType in, cudaDataType out, cublasComputeType_t compute) {
  const Sum alpha = 2, beta = -1;
  return multiplies<In, Out>(transposed, as_is, 1, [&](In* a, In* b, Out* c) {
    return cublasGemmEx(handle, transposed, as_is, m, n, k, &alpha, a, in, leading, b, in, leading,
                        &beta, c, out, leading, compute, CUBLAS_GEMM_DEFAULT);
  });
}

void products() {
  const float alpha = 2, beta = -1;
  for (const cublasOperation_t op_a : {as_is, transposed}) {
    for (const cublasOperation_t op_b : {as_is, transposed}) {
      EXPECT(multiplies<float, float>(op_a, op_b, 1, [&](float* a, float* b, float* c) {
        return cublasSgemm(handle, op_a, op_b, m, n, k, &alpha, a, leading, b, leading, &beta, c,
                           leading);
      }));
    }
  }
  EXPECT(multiplies<float, float>(as_is, as_is, 3, [&](float* a, float* b, float* c) {
    return cublasSgemmStridedBatched(handle, as_is, as_is, m, n, k, &alpha, a, leading, size, b,
                                     leading, size, &beta, c, leading, size, 3);
  }));
  EXPECT(multiplies<float, float>(as_is, as_is, 2, [&](float* a, float* b, float* c) {
    const OnDevice<float*> list({a, a + size, b, b + size, c, c + size});
    return cublasSgemmBatched(handle, as_is, as_is, m, n, k, &alpha, list, leading, list + 2,
                              leading, &beta, list + 4, leading, 2);
  }));
  EXPECT(multiplies_mixed<half, half, float>(CUDA_R_16F, CUDA_R_16F, CUBLAS_COMPUTE_32F));
  EXPECT(multiplies_mixed<nv_bfloat16, float, float>(CUDA_R_16BF, CUDA_R_32F, CUBLAS_COMPUTE_32F));
  EXPECT(multiplies_mixed<signed char, int, int>(CUDA_R_8I, CUDA_R_32I, CUBLAS_COMPUTE_32I));
  EXPECT(multiplies_mixed<double, double, double>(CUDA_R_64F, CUDA_R_64F, CUBLAS_COMPUTE_64F));
}

using Floats = std::vector<float>;

void matrices_and_vectors() {
  const float one = 1, two = 2, zero = 0;
  const OnDevice<float> a(Floats{1, 2, 3, 4, 5, 6}), x(Floats{1, 10, 100});
  const OnDevice<float> y(Floats(3, NAN)), c(Floats(6, NAN));  // a beta of 0 does not read them
  EXPECT_SUCCESS(cublasSgemv(handle, transposed, 2, 3, &two, a, 2, x, 2, &zero, y, 1));
  EXPECT(y.download() == Floats{402, 806, 1210});
  EXPECT_SUCCESS(cublasSgeam(handle, transposed, as_is, 3, 2, &one, a, 2, &zero, c, 3, c, 3));
  EXPECT(c.download() == Floats{1, 3, 5, 2, 4, 6});
  EXPECT_SUCCESS(cublasSger(handle, 3, 2, &one, x, 1, a, 1, c, 3));
  EXPECT(c.download() == Floats{2, 13, 105, 4, 24, 206});
}

void vectors() {
  const float two = 2;
  const OnDevice<float> x(Floats{3, -4, 0, 4}), y(4);
  EXPECT_SUCCESS(cublasScopy(handle, 4, x, 1, y, -1));
  EXPECT_SUCCESS(cublasSaxpy(handle, 2, &two, x, 1, y, 2));
  EXPECT_SUCCESS(cublasSscal(handle, 3, &two, y, 1));
  EXPECT(y.download() == Floats{20, 0, -24, 3});
  float result = 0;
  int place = 0;
  EXPECT(!cublasSdot(handle, 4, x, 1, y, 1, &result) && result == 72);
  EXPECT(!cublasSasum(handle, 4, x, 1, &result) && result == 11);
  EXPECT(!cublasSnrm2(handle, 2, x, 1, &result) && std::abs(result - 5) < 1e-5f);
  EXPECT(!cublasIsamax(handle, 4, x, 1, &place) && place == 2);
  EXPECT(!cublasIsamin(handle, 4, x, 1, &place) && place == 3);
  EXPECT_SUCCESS(cublasSswap(handle, 2, x, 1, y, 1));
  float ends[2];
  EXPECT(!cublasGetVector(2, sizeof(float), x, 3, ends, 1) && ends[0] == 20 && ends[1] == 4);
}

// A factor on the device is read each time that the graph runs.
void in_a_graph() {
  const OnDevice<float> x(Floats{1, 2});
  const OnDevice<char> workspace(1 << 20);
  const OnDevice<float> factor(1);
  cudaStream_t stream;
  cudaGraph_t graph;
  cudaGraphExec_t runnable;
  EXPECT_OK(cudaStreamCreate(&stream));
  EXPECT_SUCCESS(cublasSetStream(handle, stream));
  EXPECT_SUCCESS(cublasSetWorkspace(handle, workspace, 1 << 20));
  EXPECT_SUCCESS(cublasSetPointerMode(handle, CUBLAS_POINTER_MODE_DEVICE));
  EXPECT_OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  EXPECT_SUCCESS(cublasSasum(handle, 2, x, 1, factor));
  EXPECT_SUCCESS(cublasSscal(handle, 2, factor, x, 1));
  EXPECT_OK(cudaStreamEndCapture(stream, &graph));
  EXPECT_OK(cudaGraphInstantiate(&runnable, graph, 0));
  for (int run = 0; run < 2; ++run) EXPECT_OK(cudaGraphLaunch(runnable, stream));
  EXPECT(x.download() == Floats{27, 54});
  EXPECT_OK(cudaGraphExecDestroy(runnable));
  EXPECT_OK(cudaGraphDestroy(graph));
  EXPECT_SUCCESS(cublasSetStream(handle, nullptr));
  EXPECT_OK(cudaStreamDestroy(stream));
}

void refusals() {
  const float one = 1;
  const OnDevice<float> a(size), c(size);
  EXPECT(cublasSgemm(handle, as_is, as_is, m, n, k, &one, a, m - 1, a, k, &one, c, m) ==
         CUBLAS_STATUS_INVALID_VALUE);
  EXPECT(cublasSgemm(handle, as_is, as_is, -1, n, k, &one, a, m, a, k, &one, c, m) ==
         CUBLAS_STATUS_INVALID_VALUE);
  EXPECT(cublasSgeam(handle, transposed, as_is, m, m, &one, c, m, &one, a, m, c, m) ==
         CUBLAS_STATUS_INVALID_VALUE);
  EXPECT(cublasSscal(nullptr, 1, &one, c, 1) == CUBLAS_STATUS_NOT_INITIALIZED);
  EXPECT(cublasGemmEx(handle, as_is, as_is, m, n, k, &one, a, CUDA_R_32F, m, a, CUDA_R_32F, k, &one,
                      c, CUDA_R_16F, m, CUBLAS_COMPUTE_32F,
                      CUBLAS_GEMM_DEFAULT) == CUBLAS_STATUS_NOT_SUPPORTED);
}

int main() {
  require_gpu();
  EXPECT_SUCCESS(cublasCreate(&handle));
  products();
  matrices_and_vectors();
  vectors();
  refusals();
  in_a_graph();
  EXPECT_SUCCESS(cublasDestroy(handle));
  return exit_status();
}
