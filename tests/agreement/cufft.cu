// cuFFT against the definition of the transform: complex and real, packed, in place and strided.

#include <cufft.h>

#include <complex>

#include "library_data.cuh"

using Complex = std::complex<double>;

// A bin of the forward transform of value(row, column).
template <class Value>
Complex bin(int rows, int columns, int row, int column, Value value) {
  Complex sum = 0;
  for (int y = 0; y < rows; ++y) {
    for (int x = 0; x < columns; ++x) {
      sum += Complex(value(y, x)) *
             std::polar(1.0, -2 * M_PI * (1.0 * y * row / rows + 1.0 * x * column / columns));
    }
  }
  return sum;
}

// Two signals whose values alternate in memory, and whose spectra come one after the other.
void interleaved_doubles(int n) {
  const auto values = small_numbers<double>(4 * n);
  const OnDevice<double> in(values);
  const OnDevice<cufftDoubleComplex> out(2 * n);
  cufftHandle plan;
  EXPECT_SUCCESS(cufftPlanMany(&plan, 1, &n, &n, 2, 1, &n, 1, n, CUFFT_Z2Z, 2));
  EXPECT_SUCCESS(
      cufftExecZ2Z(plan, reinterpret_cast<cufftDoubleComplex*>(&in[0]), out, CUFFT_FORWARD));
  const std::vector<cufftDoubleComplex> got = out.download();
  for (int i = 0; i < 2 * n; ++i) {
    const Complex wanted = bin(1, n, 0, i % n, [&](int, int x) {
      const double* pair = &values[4 * x + i / n * 2];
      return Complex(pair[0], pair[1]);
    });
    EXPECT(std::abs(Complex(cuCreal(got[i]), cuCimag(got[i])) - wanted) < 1e-9);
  }
  EXPECT_SUCCESS(cufftDestroy(plan));
}

void real_image(int rows, int columns, bool in_place) {
  const int half = columns / 2 + 1, pitch = in_place ? 2 * half : columns;
  const auto values = small_numbers<float>(rows * pitch);
  const OnDevice<float> image(values), apart(2 * rows * half);
  const OnDevice<float>& spectrum = in_place ? image : apart;
  auto* bins = reinterpret_cast<cufftComplex*>(&spectrum[0]);
  cufftHandle forward, inverse;
  EXPECT_SUCCESS(cufftPlan2d(&forward, rows, columns, CUFFT_R2C));
  EXPECT_SUCCESS(cufftPlan2d(&inverse, rows, columns, CUFFT_C2R));

  EXPECT_SUCCESS(cufftExecR2C(forward, image, bins));
  const std::vector<float> got = spectrum.download();
  for (int i = 0; i < rows * half; ++i) {
    const Complex wanted =
        bin(rows, columns, i / half, i % half, [&](int y, int x) { return values[y * pitch + x]; });
    EXPECT(std::abs(Complex(got[2 * i], got[2 * i + 1]) - wanted) < 1e-3);
  }

  EXPECT_SUCCESS(cufftExecC2R(inverse, bins, image));
  const std::vector<float> back = image.download();
  for (int i = 0; i < rows * pitch; ++i) {
    EXPECT(i % pitch >= columns || std::abs(back[i] / (rows * columns) - values[i]) < 1e-4f);
  }
  EXPECT_SUCCESS(cufftDestroy(forward));
  EXPECT_SUCCESS(cufftDestroy(inverse));
}

int main() {
  require_gpu();
  for (const int n : {2, 12, 31, 64}) interleaved_doubles(n);
  for (const bool in_place : {false, true}) {
    real_image(6, 10, in_place);
    real_image(5, 9, in_place);
  }
  cufftHandle plan;
  EXPECT(cufftPlan1d(&plan, 0, CUFFT_C2C, 1) == CUFFT_INVALID_SIZE);
  return exit_status();
}
