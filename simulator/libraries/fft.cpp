// cuFFT's transforms.

#include <algorithm>
#include <complex>

#include "cufft.h"
#include "libraries/handles.h"
#include "libraries/work.h"

namespace cudasim::fft {
namespace {

using Complex = std::complex<double>;

// Without the search for infinities that makes std::complex's own product slow.
Complex times(Complex a, Complex b) {
  return {a.real() * b.real() - a.imag() * b.imag(), a.real() * b.imag() + a.imag() * b.real()};
}

// Cooley and Tukey's recursion on the smallest factor of n. roots[i * step] is the ith nth root.
void transform(const Complex* in, long stride, long n, Complex* out, const Complex* roots,
               long step, Complex* scratch) {
  if (n == 1) {
    *out = *in;
    return;
  }
  long parts = 2;
  while (n % parts != 0) ++parts;
  const long length = n / parts;
  for (long part = 0; part < parts; ++part) {
    transform(in + part * stride, stride * parts, length, out + part * length, roots, step * parts,
              scratch);
  }
  for (long k = 0; k < length; ++k) {
    for (long part = 0; part < parts; ++part) scratch[part] = out[part * length + k];
    for (long bin = k; bin < n; bin += length) {
      Complex sum = scratch[0];
      for (long part = 1, turn = bin; part < parts;
           ++part, turn += turn + bin < n ? bin : bin - n) {
        sum += times(scratch[part], roots[turn * step]);
      }
      out[bin] = sum;
    }
  }
}

// Transforms every line of n values that lie `stride` apart.
void transform_lines(std::vector<Complex>& data, long n, long stride, int direction) {
  std::vector<Complex> roots(n), line(n), scratch(n);
  for (long i = 0; i < n; ++i)
    roots[i] = std::polar(1.0, direction * 2 * M_PI * double(i) / double(n));
  for (long block = 0; block < long(data.size()); block += n * stride) {
    for (long start = block; start < block + stride; ++start) {
      transform(&data[start], stride, n, line.data(), roots.data(), 1, scratch.data());
      for (long i = 0; i < n; ++i) data[start + i * stride] = line[i];
    }
  }
}

// Where the elements of a batch lie. With no `embed` they are packed.
struct Layout {
  std::vector<int> embed;
  long stride, distance;
};

struct Plan {
  std::vector<int> sides;  // none until it has been made
  Layout in, out;
  cufftType type;
  long batch;
  cudaStream_t stream;

  bool has_real_input() const { return type == CUFFT_R2C || type == CUFFT_D2Z; }
  bool has_real_output() const { return type == CUFFT_C2R || type == CUFFT_Z2D; }
  long rows_of_one() const {
    long product = 1;
    for (std::size_t axis = 0; axis + 1 < sides.size(); ++axis) product *= sides[axis];
    return product;
  }
};

using Plans = LibraryHandles<Plan>;

// The input or the output of a transform: rows of real numbers, or of pairs of them.
class Signal {
 public:
  Signal(const Plan& plan, bool is_input, const void* data, bool is_in_place)
      : plan_(plan),
        layout_(is_input ? plan.in : plan.out),
        first_{is_input ? "idata" : "odata", data, plan.type >= CUFFT_Z2Z ? CUDA_R_64F : CUDA_R_32F,
               1},
        parts_((is_input ? plan.has_real_input() : plan.has_real_output()) ? 1 : 2) {
    const long length = plan.sides.back(), half = length / 2 + 1;
    kept_ = (is_input ? plan.has_real_output() : plan.has_real_input()) ? half : length;
    // In place, a real row is padded to the bytes of its half spectrum.
    pitch_ = is_in_place && parts_ == 1 ? 2 * half : kept_;
  }

  std::vector<Complex> read(LibraryWork& work) const {
    std::vector<Complex> data(plan_.batch * plan_.rows_of_one() * plan_.sides.back());
    long count = 0;
    for (const Strided& piece : pieces()) {
      const Numbers numbers = work.read(piece);
      for (std::size_t i = 0; i < numbers.size(); i += parts_)
        data[place_of(count++)] = {numbers[i], parts_ == 2 ? numbers[i + 1] : 0};
    }
    return data;
  }

  void write(LibraryWork& work, const std::vector<Complex>& data) const {
    long count = 0;
    for (const Strided& piece : pieces()) {
      Numbers numbers(piece.rows * piece.columns);
      for (std::size_t i = 0; i < numbers.size(); i += parts_) {
        const Complex value = data[place_of(count++)];
        numbers[i] = value.real();
        if (parts_ == 2) numbers[i + 1] = value.imag();
      }
      work.write(piece, numbers);
    }
  }

 private:
  long place_of(long element) const {
    return element / kept_ * plan_.sides.back() + element % kept_;
  }

  // One piece if its rows are whole and evenly spaced, and otherwise one for each row.
  std::vector<Strided> pieces() const {
    const std::vector<int>& sides = plan_.sides;
    const long rows = plan_.rows_of_one();
    const auto piece = [&](long start, long count, long width, long step) {
      return Strided{first_.name, first_.data, first_.type, count, width * parts_, step * parts_}
          .moved_by(start * parts_);
    };
    if (layout_.embed.empty()) return {piece(0, plan_.batch * rows, kept_, pitch_)};
    if (rows == 1 && layout_.stride == 1) return {piece(0, plan_.batch, kept_, layout_.distance)};
    std::vector<Strided> all;
    for (long row = 0; row < plan_.batch * rows; ++row) {
      long start = row / rows * layout_.distance, rest = row % rows, span = layout_.stride;
      for (std::size_t axis = sides.size() - 1; axis > 0; rest /= sides[--axis]) {
        span *= layout_.embed[axis];
        start += rest % sides[axis - 1] * span;
      }
      all.push_back(piece(start, kept_, 1, layout_.stride));
    }
    return all;
  }

  const Plan& plan_;
  const Layout& layout_;
  Strided first_;
  long parts_, kept_, pitch_;
};

void transform_all(const Plan& plan, std::vector<Complex>& data, int direction) {
  const long length = plan.sides.back();
  long stride = plan.rows_of_one() * length;
  for (const int side : plan.sides) {
    stride /= side;
    if (plan.has_real_output() && stride == 1) {  // the missing half of each row mirrors the other
      for (std::size_t row = 0; row < data.size(); row += length) {
        for (long i = length / 2 + 1; i < length; ++i)
          data[row + i] = std::conj(data[row + length - i]);
      }
    }
    transform_lines(data, side, stride, direction);
  }
}

cufftResult execute(const char* call, cufftHandle handle, cufftType type, const void* in, void* out,
                    int direction) {
  const auto found = Plans::find(handle);
  if (!found || found->sides.empty()) return CUFFT_INVALID_PLAN;
  if (found->type != type || std::abs(direction) != 1 || !in || !out) return CUFFT_INVALID_VALUE;
  const bool is_submitted =
      submit_library_work(found->stream, call, [=, plan = *found](LibraryWork& work) {
        std::vector<Complex> data = Signal(plan, true, in, in == out).read(work);
        transform_all(plan, data, direction);
        Signal(plan, false, out, in == out).write(work, data);
      });
  return is_submitted ? CUFFT_SUCCESS : CUFFT_EXEC_FAILED;
}

cufftResult status_of_plan(bool is_live) { return is_live ? CUFFT_SUCCESS : CUFFT_INVALID_PLAN; }

// Creates a plan, and keeps it if `make` succeeds.
cufftResult create_plan(cufftHandle* plan, const std::function<cufftResult()>& make) {
  if (const cufftResult status = cufftCreate(plan)) return status;
  const cufftResult status = make();
  if (status != CUFFT_SUCCESS) cufftDestroy(*plan);
  return status;
}

}  // namespace
}  // namespace cudasim::fft

namespace fft = cudasim::fft;

cufftResult cufftCreate(cufftHandle* plan) {
  return fft::Plans::create(plan) ? CUFFT_SUCCESS : CUFFT_INVALID_VALUE;
}
cufftResult cufftDestroy(cufftHandle plan) {
  return fft::status_of_plan(fft::Plans::destroy(plan));
}
cufftResult cufftSetStream(cufftHandle plan, cudaStream_t stream) {
  return fft::status_of_plan(fft::Plans::set(plan, &fft::Plan::stream, stream));
}

// No plan needs a work area.
cufftResult cufftGetSize(cufftHandle plan, size_t* work_bytes) {
  if (work_bytes) *work_bytes = 0;
  return fft::status_of_plan(fft::Plans::find(plan) != nullptr);
}
cufftResult cufftSetAutoAllocation(cufftHandle plan, int) { return cufftGetSize(plan, nullptr); }
cufftResult cufftSetWorkArea(cufftHandle plan, void*) { return cufftGetSize(plan, nullptr); }

cufftResult cufftMakePlanMany(cufftHandle handle, int rank, int* sides, int* in_embed,
                              int in_stride, int in_distance, int* out_embed, int out_stride,
                              int out_distance, cufftType type, int batch, size_t* work_bytes) {
  const auto plan = fft::Plans::find(handle);
  if (!plan) return CUFFT_INVALID_PLAN;
  if (!sides) return CUFFT_INVALID_VALUE;
  if (rank < 1 || rank > 3 || batch < 1 || *std::min_element(sides, sides + rank) < 1)
    return CUFFT_INVALID_SIZE;
  const auto layout = [&](const int* embed, long stride, long distance) {
    return fft::Layout{{embed, embed ? embed + rank : embed}, stride, distance};
  };
  *plan = {{sides, sides + rank},
           layout(in_embed, in_stride, in_distance),
           layout(out_embed, out_stride, out_distance),
           type,
           batch,
           plan->stream};
  return cufftGetSize(handle, work_bytes);
}
cufftResult cufftMakePlan1d(cufftHandle plan, int nx, cufftType type, int batch,
                            size_t* work_bytes) {
  return cufftMakePlanMany(plan, 1, &nx, nullptr, 1, 0, nullptr, 1, 0, type, batch, work_bytes);
}
cufftResult cufftMakePlan2d(cufftHandle plan, int nx, int ny, cufftType type, size_t* work_bytes) {
  int sides[] = {nx, ny};
  return cufftMakePlanMany(plan, 2, sides, nullptr, 1, 0, nullptr, 1, 0, type, 1, work_bytes);
}
cufftResult cufftMakePlan3d(cufftHandle plan, int nx, int ny, int nz, cufftType type,
                            size_t* work_bytes) {
  int sides[] = {nx, ny, nz};
  return cufftMakePlanMany(plan, 3, sides, nullptr, 1, 0, nullptr, 1, 0, type, 1, work_bytes);
}

cufftResult cufftPlanMany(cufftHandle* plan, int rank, int* sides, int* in_embed, int in_stride,
                          int in_distance, int* out_embed, int out_stride, int out_distance,
                          cufftType type, int batch) {
  return fft::create_plan(plan, [&] {
    return cufftMakePlanMany(*plan, rank, sides, in_embed, in_stride, in_distance, out_embed,
                             out_stride, out_distance, type, batch, nullptr);
  });
}
cufftResult cufftPlan1d(cufftHandle* plan, int nx, cufftType type, int batch) {
  return fft::create_plan(plan, [&] { return cufftMakePlan1d(*plan, nx, type, batch, nullptr); });
}
cufftResult cufftPlan2d(cufftHandle* plan, int nx, int ny, cufftType type) {
  return fft::create_plan(plan, [&] { return cufftMakePlan2d(*plan, nx, ny, type, nullptr); });
}
cufftResult cufftPlan3d(cufftHandle* plan, int nx, int ny, int nz, cufftType type) {
  return fft::create_plan(plan, [&] { return cufftMakePlan3d(*plan, nx, ny, nz, type, nullptr); });
}

cufftResult cufftExecC2C(cufftHandle plan, cufftComplex* in, cufftComplex* out, int direction) {
  return fft::execute(__func__, plan, CUFFT_C2C, in, out, direction);
}
cufftResult cufftExecR2C(cufftHandle plan, cufftReal* in, cufftComplex* out) {
  return fft::execute(__func__, plan, CUFFT_R2C, in, out, CUFFT_FORWARD);
}
cufftResult cufftExecC2R(cufftHandle plan, cufftComplex* in, cufftReal* out) {
  return fft::execute(__func__, plan, CUFFT_C2R, in, out, CUFFT_INVERSE);
}
cufftResult cufftExecZ2Z(cufftHandle plan, cufftDoubleComplex* in, cufftDoubleComplex* out,
                         int direction) {
  return fft::execute(__func__, plan, CUFFT_Z2Z, in, out, direction);
}
cufftResult cufftExecD2Z(cufftHandle plan, cufftDoubleReal* in, cufftDoubleComplex* out) {
  return fft::execute(__func__, plan, CUFFT_D2Z, in, out, CUFFT_FORWARD);
}
cufftResult cufftExecZ2D(cufftHandle plan, cufftDoubleComplex* in, cufftDoubleReal* out) {
  return fft::execute(__func__, plan, CUFFT_Z2D, in, out, CUFFT_INVERSE);
}
