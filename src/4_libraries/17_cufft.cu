// Lesson 17: cuFFT
//
// A Fourier transform turns a convolution into one product a frequency, whatever the filter's
// length. How long must a filter be before that detour beats the direct sum?
//
// Build: nvcc -O3 -arch=native 17_cufft.cu -lcufft -lpng -o cufft
// Optional: sndfile

#include <algorithm>
#include <cmath>
#include <complex>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "../common/cufft.cuh"
#include "../common/formats/png.hpp"
#include "../common/lesson.cuh"
#include "17_cufft/sound_file.hpp"

using ladder::ceil_div;
using ladder::CufftPlan;
using ladder::DeviceBuffer;
using ladder::format;
using Complex = std::complex<double>;

constexpr double pi = 3.14159265358979323846;
constexpr int block_threads = 256;

__device__ size_t thread_index() { return size_t{blockIdx.x} * blockDim.x + threadIdx.x; }

// ---- The reference: the transform by its definition ---------------------------------------------

// X[u][v] = sum of x[y][x] * exp(-2 pi i (u y / rows + v x / cols)). One row is the 1-D transform.
template <class T>
std::vector<Complex> direct_dft(const T* values, size_t rows, size_t cols) {
  const size_t count = rows * cols;
  std::vector<Complex> turns(count), spectrum(count);
  for (size_t i = 0; i < count; ++i) turns[i] = std::polar(1.0, -2 * pi * i / count);
  for (size_t bin = 0; bin < count; ++bin) {
    const size_t u = bin / cols, v = bin % cols;
    for (size_t y = 0; y < rows; ++y) {
      size_t turn = u * y * cols % count;
      for (size_t x = 0; x < cols; ++x) {
        spectrum[bin] += values[y * cols + x] * turns[turn];
        turn += v * rows;
        if (turn >= count) turn -= count;
      }
    }
  }
  return spectrum;
}

std::vector<Complex> random_complex(size_t count, uint64_t seed) {
  ladder::Random random(seed);
  std::vector<Complex> values(count);
  for (Complex& value : values) value = {random.real(-1, 1), random.real(-1, 1)};
  return values;
}

// A cufftComplex is two floats, so a buffer of floats can hold complex numbers and be compared.
cufftComplex* as_complex(DeviceBuffer<float>& pairs) {
  return reinterpret_cast<cufftComplex*>(pairs.data());
}

std::vector<float> as_pairs(const std::vector<Complex>& values) {
  std::vector<float> pairs;
  for (const Complex& value : values) {
    pairs.push_back(static_cast<float>(value.real()));
    pairs.push_back(static_cast<float>(value.imag()));
  }
  return pairs;
}

// A bin sums n terms with both signs, so it is about sqrt(n) large.
ladder::Tolerance fft_tolerance(double n) { return {1e-5 * std::sqrt(n), 0}; }

// ---- Kinds of transform: make a plan once, then execute it --------------------------------------

// A round trip alone would pass if both transforms did nothing, so the spectrum is checked first.
void check_complex(ladder::Lesson& lesson, int rows, int cols) {
  const int count = rows * cols;
  const std::vector<Complex> signal = random_complex(count, /*seed=*/1);
  DeviceBuffer<float> data(as_pairs(signal));
  CufftPlan plan;
  if (rows == 1) {
    CUFFT_CHECK(cufftPlan1d(plan.receive(), cols, CUFFT_C2C, /*batch=*/1));
  } else {
    CUFFT_CHECK(cufftPlan2d(plan.receive(), rows, cols, CUFFT_C2C));  // the slowest side first
  }

  CUFFT_CHECK(cufftExecC2C(plan, as_complex(data), as_complex(data), CUFFT_FORWARD));
  lesson.check(format("complex, %d x %d: the spectrum", rows, cols),
               ladder::compare(data.download(), as_pairs(direct_dft(signal.data(), rows, cols)),
                               fft_tolerance(count)));

  // cuFFT never divides by the length.
  CUFFT_CHECK(cufftExecC2C(plan, as_complex(data), as_complex(data), CUFFT_INVERSE));
  std::vector<float> scaled = as_pairs(signal);
  for (float& value : scaled) value *= count;
  lesson.check(format("complex, %d x %d: the inverse gives %d times the signal", rows, cols, count),
               ladder::compare(data.download(), scaled, {1e-5 * count, 0}));
}

// The upper half of a real signal's spectrum mirrors the lower half, so cuFFT leaves it out.
void check_real(ladder::Lesson& lesson, int n) {
  const int bins = n / 2 + 1;
  const std::vector<double> signal = ladder::random_reals<double>(n, /*seed=*/2);
  DeviceBuffer<float> in(std::vector<float>(signal.begin(), signal.end())), out(2 * bins);
  CufftPlan plan;
  CUFFT_CHECK(cufftPlan1d(plan.receive(), n, CUFFT_R2C, /*batch=*/1));
  CUFFT_CHECK(cufftExecR2C(plan, in.data(), as_complex(out)));

  std::vector<Complex> expected = direct_dft(signal.data(), 1, n);
  expected.resize(bins);
  lesson.check(format("real, %d: the %d bins of the spectrum", n, bins),
               ladder::compare(out.download(), as_pairs(expected), fft_tolerance(n)));
}

// One short transform cannot fill a GPU. A batch gives it many in one launch.
void compare_batching(ladder::Lesson& lesson, int batch) {
  constexpr int n = 256;
  const std::vector<Complex> signals = random_complex(batch * n, /*seed=*/3);
  std::vector<float> expected;
  for (int row = 0; row < batch; ++row) {
    const std::vector<float> spectrum = as_pairs(direct_dft(&signals[row * n], 1, n));
    expected.insert(expected.end(), spectrum.begin(), spectrum.end());
  }
  DeviceBuffer<float> in(as_pairs(signals)), out(in.size());
  CufftPlan single, batched;
  CUFFT_CHECK(cufftPlan1d(single.receive(), n, CUFFT_C2C, 1));
  CUFFT_CHECK(cufftPlan1d(batched.receive(), n, CUFFT_C2C, batch));

  auto batching = lesson.experiment("fft_batching", format("%d transforms of %d", batch, n),
                                    ladder::Work::items(batch, "FFTs"),
                                    ladder::expect(out, expected, fft_tolerance(n)));
  batching.step("one call each", [&] {
    for (int row = 0; row < batch; ++row) {
      CUFFT_CHECK(
          cufftExecC2C(single, as_complex(in) + row * n, as_complex(out) + row * n, CUFFT_FORWARD));
    }
  });
  batching.step("one batch", [&] {
    CUFFT_CHECK(cufftExecC2C(batched, as_complex(in), as_complex(out), CUFFT_FORWARD));
  });
}

// ---- Convolution: out[i] = sum of filter[tap] * signal[i - tap] ---------------------------------

__global__ void convolve_directly(const float* signal, const float* filter, float* out, int length,
                                  int taps) {
  if (thread_index() >= length) return;
  const int i = thread_index();
  float sum = 0;
  for (int tap = 0; tap < min(taps, i + 1); ++tap) sum += filter[tap] * signal[i - tap];
  out[i] = sum;
}

// The division by the length that cuFFT leaves out rides along for free.
__global__ void multiply_spectra(cufftComplex* signal, const cufftComplex* filter, int bins,
                                 float scale) {
  const size_t i = thread_index();
  if (i >= bins) return;
  const cufftComplex a = signal[i], b = filter[i];
  signal[i] = make_float2(scale * (a.x * b.x - a.y * b.y), scale * (a.x * b.y + a.y * b.x));
}

// cuFFT is fastest on even lengths with no prime factor above 7.
int fast_length(int least) {
  for (int length = least + least % 2;; length += 2) {
    int rest = length;
    for (const int prime : {2, 3, 5, 7}) {
      while (rest % prime == 0) rest /= prime;
    }
    if (rest == 1) return length;
  }
}

// In pieces that stay in the CPU's cache.
std::vector<double> convolve_on_cpu(const std::vector<float>& signal,
                                    const std::vector<float>& filter, size_t length) {
  constexpr size_t piece = 1024;
  std::vector<double> out(length);
  for (size_t start = 0; start < signal.size(); start += piece) {
    const size_t end = std::min(start + piece, signal.size());
    for (size_t tap = 0; tap < filter.size(); ++tap) {
      for (size_t i = start; i < end; ++i) out[i + tap] += double{filter[tap]} * signal[i];
    }
  }
  return out;
}

// Returns whether the FFT was faster, if both ways were timed.
std::optional<bool> compare_convolutions(ladder::Lesson& lesson, const ladder::Shape& shape,
                                         int taps) {
  // The FFT's convolution is circular. Zeros at the end keep the tail from wrapping onto the head.
  const int length = fast_length(shape.side(0) + taps - 1), bins = length / 2 + 1;
  std::vector<float> values = ladder::random_reals(shape.count(), /*seed=*/4);
  std::vector<float> weights = ladder::random_reals(taps, /*seed=*/5);
  const std::vector<double> expected = convolve_on_cpu(values, weights, length);
  values.resize(length);
  weights.resize(length);
  DeviceBuffer<float> signal(values), filter(weights), out(length);
  DeviceBuffer<cufftComplex> spectrum(bins), filter_spectrum(bins);

  CufftPlan forward, inverse;
  CUFFT_CHECK(cufftPlan1d(forward.receive(), length, CUFFT_R2C, 1));
  CUFFT_CHECK(cufftPlan1d(inverse.receive(), length, CUFFT_C2R, 1));
  // A filter serves many signals, so its spectrum is made once, off the clock.
  CUFFT_CHECK(cufftExecR2C(forward, filter.data(), filter_spectrum.data()));

  const ladder::Tolerance tolerance{ladder::sum_tolerance(taps).absolute +
                                    fft_tolerance(taps).absolute};
  auto convolution = lesson.experiment(format("convolve_%d_taps", taps), shape.text() + " f32",
                                       ladder::Work::items(shape.count(), "samples"),
                                       ladder::expect(out, expected, tolerance));
  const auto direct = convolution.step("direct sum", [&] {
    convolve_directly<<<ceil_div(length, block_threads), block_threads>>>(
        signal.data(), filter.data(), out.data(), length, taps);
  });
  const auto by_fft = convolution.step("FFT, multiply, inverse", [&] {
    CUFFT_CHECK(cufftExecR2C(forward, signal.data(), spectrum.data()));
    multiply_spectra<<<ceil_div(bins, block_threads), block_threads>>>(
        spectrum.data(), filter_spectrum.data(), bins, 1.0f / length);
    CUFFT_CHECK(cufftExecC2R(inverse, spectrum.data(), out.data()));  // may destroy its input
  });
  if (!direct || !by_fft) return std::nullopt;
  return by_fft->median_ms < direct->median_ms;
}

void find_crossover(ladder::Lesson& lesson, const ladder::Shape& shape) {
  int last_loss = 0, next_win = 0;  // the FFT's, in taps
  for (const int taps : {4, 16, 64, 256, 1024}) {
    const std::optional<bool> fft_wins = compare_convolutions(lesson, shape, taps);
    if (!fft_wins.has_value()) continue;
    if (!fft_wins.value()) {
      last_loss = taps;
      next_win = 0;
    } else if (next_win == 0) {
      next_win = taps;
    }
  }
  if (last_loss > 0 && next_win > 0) {
    lesson.print(format("\n  crossover: between %d and %d taps", last_loss, next_win));
  } else if (last_loss > 0) {
    lesson.print(format("\n  no crossover: the direct sum still wins at %d taps", last_loss));
  } else if (next_win > 0) {
    lesson.print(format("\n  no crossover: the FFT already wins at %d taps", next_win));
  }
}

// ---- A spectrogram: the spectra of short, overlapping frames, side by side ----------------------

constexpr int frame_length = 1024, hop = frame_length / 2, frame_bins = frame_length / 2 + 1;
constexpr int widest_picture = 2048;

// A frame's cut ends would spread each tone over every bin. A Hann window fades them out.
__global__ void cut_frames(const float* samples, size_t count, float* frames, size_t frame_count) {
  const size_t i = thread_index();
  if (i >= frame_count * frame_length) return;
  const int place = i % frame_length;
  const size_t source = i / frame_length * hop + place;
  const float window = 0.5f - 0.5f * cospif(2.0f * place / frame_length);
  frames[i] = source < count ? window * samples[source] : 0.0f;
}

// A pixel is the strongest of `group` frames, in decibels below a full-scale tone. The bottom row
// is the lowest frequency.
__global__ void measure_pixels(const cufftComplex* spectra, int frame_count, int group,
                               float* decibels, int width) {
  if (thread_index() >= width * frame_bins) return;
  const int bin = thread_index() % frame_bins, column = thread_index() / frame_bins;
  float strongest = 1e-6f;  // silence has no logarithm
  for (int frame = column * group; frame < min((column + 1) * group, frame_count); ++frame) {
    const cufftComplex value = spectra[static_cast<size_t>(frame) * frame_bins + bin];
    strongest = fmaxf(strongest, hypotf(value.x, value.y));
  }
  decibels[(frame_bins - 1 - bin) * width + column] =
      20 * log10f(strongest / (frame_length / 4.0f));
}

// One column of the picture from the samples alone, top first, as shares of full scale.
std::vector<double> column_on_cpu(const std::vector<float>& samples, size_t first_frame,
                                  size_t end_frame) {
  std::vector<double> column(frame_bins);
  for (size_t frame = first_frame; frame < end_frame; ++frame) {
    std::vector<double> faded(frame_length);
    for (size_t i = 0; i < frame_length && frame * hop + i < samples.size(); ++i) {
      faded[i] = samples[frame * hop + i] * std::pow(std::sin(pi * i / frame_length), 2);
    }
    const std::vector<Complex> spectrum = direct_dft(faded.data(), 1, frame_length);
    for (int row = 0; row < frame_bins; ++row) {
      const double strength = std::abs(spectrum[frame_bins - 1 - row]) / (frame_length / 4.0);
      column[row] = std::max(column[row], strength);
    }
  }
  return column;
}

// Black at -90 dB, through red and yellow, to white at 0 dB.
ladder::Image paint(const std::vector<float>& decibels, int width) {
  ladder::Image image{width, frame_bins, 3, {}};
  for (const float level : decibels) {
    for (int channel = 0; channel < 3; ++channel) {
      const float share = std::clamp((level + 90) / 30 - channel, 0.0f, 1.0f);
      image.pixels.push_back(static_cast<uint8_t>(255 * share));
    }
  }
  return image;
}

// A rising sweep, a warbling tone and a little noise.
ladder::Sound made_sound(int seconds) {
  constexpr int rate = 44100;
  ladder::Sound sound{rate, 1, ladder::random_reals(seconds * rate, /*seed=*/6, -0.002f, 0.002f)};
  for (size_t i = 0; i < sound.samples.size(); ++i) {
    const double time = static_cast<double>(i) / rate;
    const double sweep_turns = 10000 * time * time / seconds;
    const double warble_turns = 8000 * time + 300 * std::sin(2 * pi * time);
    sound.samples[i] +=
        0.6 * std::sin(2 * pi * sweep_turns) + 0.1 * std::sin(2 * pi * warble_turns);
  }
  return sound;
}

void draw_spectrogram(ladder::Lesson& lesson, const ladder::Sound& sound) {
  std::vector<float> mono = sound.mono();
  float peak = 0;  // the loudest sample becomes full scale, so that a quiet recording shows too
  for (const float sample : mono) peak = std::max(peak, std::abs(sample));
  for (float& sample : mono) sample = peak > 0 ? sample / peak : 0;

  const int frame_count = ceil_div(mono.size(), hop);
  const int group = ceil_div(frame_count, widest_picture), width = ceil_div(frame_count, group);
  DeviceBuffer<float> samples(mono), frames(size_t{frame_length} * frame_count);
  DeviceBuffer<cufftComplex> spectra(size_t{frame_bins} * frame_count);
  DeviceBuffer<float> pixels(width * frame_bins);

  // cufftPlanMany spells out a batch's layout: for each side, its storage length, the stride
  // between its values and the distance between its transforms.
  int length = frame_length, bins = frame_bins;
  CufftPlan plan;
  CUFFT_CHECK(cufftPlanMany(plan.receive(), /*rank=*/1, &length, /*input*/ &length, 1, frame_length,
                            /*output*/ &bins, 1, frame_bins, CUFFT_R2C, frame_count));

  cut_frames<<<ceil_div(frames.size(), block_threads), block_threads>>>(
      samples.data(), samples.size(), frames.data(), frame_count);
  CUFFT_CHECK(cufftExecR2C(plan, frames.data(), spectra.data()));
  measure_pixels<<<ceil_div(pixels.size(), block_threads), block_threads>>>(
      spectra.data(), frame_count, group, pixels.data(), width);
  ladder::finish_kernels();
  const std::vector<float> decibels = pixels.download();

  std::vector<double> drawn, expected;
  for (const int column : {0, width / 3, 2 * width / 3, width - 1}) {
    const std::vector<double> strengths =
        column_on_cpu(mono, column * group, std::min((column + 1) * group, frame_count));
    expected.insert(expected.end(), strengths.begin(), strengths.end());
    for (int row = 0; row < frame_bins; ++row) {
      drawn.push_back(std::pow(10.0, decibels[row * width + column] / 20.0));
    }
  }
  lesson.check("the first, the last and two inner columns match a direct DFT",
               ladder::compare(drawn, expected, {2e-6, 1e-4}));

  const std::string path = lesson.options().text("--output");
  ladder::write_png(path, paint(decibels, width));
  lesson.print(format("  wrote %s: %d x %d, %.3g s across, 0 to %g Hz upwards", path.c_str(), width,
                      frame_bins, static_cast<double>(mono.size()) / sound.sample_rate,
                      sound.sample_rate / 2.0));
}

ladder::Sound choose_sound(ladder::Lesson& lesson) {
  if (!lesson.options().has("--input")) return made_sound(lesson.quick() ? 1 : 10);
  const std::string path = lesson.options().text("--input");
  ladder::Sound sound = ladder::read_sound(path);
  lesson.print(format("%s: %zu samples at %d Hz, in %d channel(s)", path.c_str(), sound.frames(),
                      sound.sample_rate, sound.channels));
  lesson.require_memory(7.0 * sizeof(float) * sound.frames(), path);
  return sound;
}

void run_lesson(ladder::Lesson& lesson) {
  const ladder::Sound sound = choose_sound(lesson);
  const ladder::Shape shape = lesson.size(/*bytes_per_element=*/9 * sizeof(float));

  lesson.section("Transforms against a direct DFT", [&] {
    check_complex(lesson, 1, 1024);
    check_complex(lesson, 1, 1009);  // a prime
    check_complex(lesson, 24, 35);
    check_real(lesson, 1024);
    check_real(lesson, 945);
  });
  compare_batching(lesson, /*batch=*/lesson.quick() ? 16 : 512);

  find_crossover(lesson, shape);
  lesson.check_shapes([](ladder::Lesson& quiet,
                         const ladder::Shape& size) { compare_convolutions(quiet, size, 7); },
                      {{1}, {3}, {257}});

  lesson.section("Spectrogram", [&] { draw_spectrogram(lesson, sound); });
}

int main(int argc, char** argv) {
  const ladder::Sizes sizes{"the length of the signal to convolve", /*quick=*/{1 << 12},
                            /*usual=*/{1 << 20}, /*full=*/{1 << 22}, /*longest_side=*/1 << 27};
  const std::vector<ladder::Option> options{
      {"--input", ladder::Option::input_file, "a WAV or FLAC file, in place of a made signal"},
      {"--output", ladder::Option::output_file, "the spectrogram", "spectrogram.png"}};
  return ladder::run({__FILE__, sizes, options}, argc, argv, run_lesson);
}
