// Lesson 32: Real-time video processing
//
// Each frame is uploaded, denoised, searched for motion and downloaded, and the copies take far
// longer than the kernels. Can the whole trip cost no more than one of the two copies?
//
// Build: nvcc -O3 -arch=native 32_realtime_video_processing.cu -lcufft -lpng -ljpeg -o realtime_video_processing

#include <algorithm>
#include <cstring>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "../common/formats/image.hpp"
#include "../common/lesson.cuh"
#include "32_realtime_video_processing/known_answers.cuh"
#include "32_realtime_video_processing/pipeline.cuh"
#include "32_realtime_video_processing/pipes.hpp"
#include "32_realtime_video_processing/reference.hpp"
#include "32_realtime_video_processing/stages.cuh"
#include "32_realtime_video_processing/y4m.hpp"

using ladder::format;
using ladder::Verdict;
using ladder::VideoFormat;

// Frames in pinned memory. Numbers beyond the last wrap around, so a short clip serves as a ring.
struct Clip {
  Clip(const VideoFormat& video, size_t frames)
      : frames(frames), frame_bytes(video.frame_bytes()), memory(frames * frame_bytes) {}

  uint8_t* operator[](size_t frame) { return memory.data() + frame % frames * frame_bytes; }

  size_t frames, frame_bytes;
  ladder::PinnedBuffer<uint8_t> memory;
};

// A quick pass first, since a clip has hundreds of millions of bytes.
Verdict compare_frame(size_t number, const uint8_t* frame, const Bytes& expected, int tolerance) {
  int worst = 0;
  for (size_t i = 0; i < expected.size(); ++i) {
    worst = std::max(worst, std::abs(frame[i] - expected[i]));
  }
  if (worst <= tolerance) return {};
  const Bytes got(frame, frame + expected.size());
  return {false, format("in frame %zu, ", number + 1) +
                     ladder::compare(got, expected, {1.0 * tolerance}).mistake};
}

// ---- Serial, double and triple buffering, from pinned memory to pinned memory -------------------

int clip_frames(const ladder::Lesson& lesson) { return lesson.quick() ? 5 : 48; }

// Nothing overlaps the first upload or the last download. A timed run plays the clip several times
// without a pause, so that they count for as little as they would in a real stream.
constexpr int timed_laps = 4;
int laps(const ladder::Lesson& lesson) { return lesson.quick() ? 1 : timed_laps; }

// More than upload, kernels and download can use at once, so a late download holds up no upload.
constexpr int many_slots = 6;

// No pipeline can beat the slower of its two copies. Running both at once shows whether the link
// and the host's memory can carry both directions at full speed.
void measure_copies(ladder::Lesson& lesson, const std::string& size, Clip& in, Clip& out,
                    ladder::Experiment& pipelines) {
  const Bytes first(in[0], in[0] + in.frame_bytes);
  const Bytes last(in[in.frames - 1], in[in.frames - 1] + in.frame_bytes);
  ladder::DeviceBuffer<uint8_t> target(in.frame_bytes), source(first);
  const ladder::Stream uploads, downloads;
  const size_t played = laps(lesson) * in.frames;
  const auto copy = [&](bool up, bool down) {
    for (size_t frame = 0; frame < played; ++frame) {
      if (up) {
        CUDA_CHECK(cudaMemcpyAsync(target.data(), in[frame], in.frame_bytes, cudaMemcpyHostToDevice,
                                   uploads));
      }
      if (down) {
        CUDA_CHECK(cudaMemcpyAsync(out[frame], source.data(), in.frame_bytes,
                                   cudaMemcpyDeviceToHost, downloads));
      }
    }
  };
  const ladder::Action upload = [&] { copy(true, false); }, download = [&] { copy(false, true); };
  const ladder::Check uploaded = ladder::expect(target, last);
  const ladder::Check downloaded{
      [&] { std::memset(out[out.frames - 1], 0, out.frame_bytes); },
      [&] { return compare_frame(out.frames - 1, out[out.frames - 1], first, 0); }};

  auto copies = lesson.experiment("video_copies", size, {1.0 * played, "frames/s", 0}, uploaded);
  copies.clock = ladder::Clock::host;
  const auto up = copies.step("upload alone", upload);
  const auto down = copies.step("download alone", download, downloaded);
  const auto poison_both = [&] {
    uploaded.poison();
    downloaded.poison();
  };
  const auto verify_both = [&] {
    const Verdict verdict = uploaded.verify();
    return verdict.right ? downloaded.verify() : verdict;
  };
  copies.step("both at once", [&] { copy(true, true); }, {poison_both, verify_both});

  if (up && down && down->median_ms > up->median_ms) {
    pipelines.baseline("download alone", download, downloaded);
  } else {
    pipelines.baseline("upload alone", upload, uploaded);
  }
}

void compare_buffering(ladder::Lesson& lesson, const ladder::Image& photo,
                       const ladder::Shape& shape, int frames) {
  const VideoFormat video = video_of(shape);
  const Scene scene(photo, video);
  Clip in(video, frames), out(video, frames);
  StagesOnCpu on_cpu(video, {});
  std::vector<Bytes> expected;
  for (int frame = 0; frame < frames; ++frame) {
    scene.film(frame, in[frame]);
    expected.push_back(on_cpu.process(in[frame]));
  }
  const auto verify = [&] {
    Verdict verdict;
    for (int frame = 0; frame < frames && verdict.right; ++frame) {
      verdict = compare_frame(frame, out[frame], expected[frame], on_cpu.tolerance());
    }
    return verdict;
  };

  const int played = laps(lesson) * frames;
  const std::string size = shape.text() + " 4:2:0, pinned host to pinned host";
  auto buffering = lesson.experiment("video", size + ", denoising and motion stages",
                                     {1.0 * played, "frames/s", 0},
                                     {[&] { std::memset(out[0], 0, out.memory.bytes()); }, verify});
  buffering.clock = ladder::Clock::host;
  measure_copies(lesson, size, in, out, buffering);

  Stages stages(video, {});
  std::vector<size_t> digests;
  const auto play_with = [&](int slots, const char* name, size_t download_pieces = 1) {
    Pipeline pipeline(stages, slots, download_pieces);
    const auto timing = buffering.step(name, [&] {
      for (int frame = 0; frame < played; ++frame) {
        if (frame % frames == 0) stages.restart();  // so that every lap has the same answer
        if (pipeline.full()) pipeline.retire();
        pipeline.submit(in[frame], out[frame]);
      }
      while (!pipeline.empty()) pipeline.retire();
    });
    if (timing) lesson.print("    " + pipeline.latencies.text());
    const std::string_view bytes(reinterpret_cast<const char*>(out[0]), out.memory.bytes());
    digests.push_back(std::hash<std::string_view>()(bytes));
  };
  play_with(1, "serial");
  play_with(2, "double buffered");
  play_with(3, "triple buffered");
  play_with(many_slots, "slots to spare");
  // An upload's requests share the link with the downloads, and get through between the pieces.
  play_with(many_slots, "downloads in pieces", 8);
  lesson.check("all five give identical frames",
               digests == std::vector(digests.size(), digests[0]));
}

// ---- The project: a stream of any length, in constant memory ------------------------------------

struct Source {
  VideoFormat video;
  std::function<bool(uint8_t*)> read;  // false at the end
  std::function<bool()> ready;         // whether the next frame has begun to arrive
};

// A frame before and after, side by side.
void save_snapshot(const std::string& path, const VideoFormat& video, Slot& slot) {
  const int width = video.width, height = video.height, half_row = 3 * width;
  ladder::DeviceBuffer<uint8_t> rgb(size_t{2} * half_row * height);
  const dim3 grid = frame_grid(width, height);
  to_rgb<<<grid, frame_block>>>(Frame{slot.in.data(), width, height}, ColourSpace(video),
                                rgb.data(), 2 * half_row);
  to_rgb<<<grid, frame_block>>>(Frame{slot.out.data(), width, height}, ColourSpace(video),
                                rgb.data() + half_row, 2 * half_row);
  ladder::finish_kernels();
  ladder::write_png(path, {2 * width, height, 3, rgb.download()});
}

// The CPU is too slow to follow the whole stream, so only its start is kept and checked.
constexpr size_t checked_frames = 4;
using BeforeAndAfter = std::vector<std::pair<Bytes, Bytes>>;

Verdict compare_with_cpu(const VideoFormat& video, Settings settings, const BeforeAndAfter& kept) {
  StagesOnCpu on_cpu(video, settings);
  Verdict verdict;
  for (size_t frame = 0; frame < kept.size() && verdict.right; ++frame) {
    const auto& [before, after] = kept[frame];
    verdict = compare_frame(frame, after.data(), on_cpu.process(before.data()), on_cpu.tolerance());
  }
  return verdict;
}

void process_stream(ladder::Lesson& lesson, const Source& source, Settings settings, int slots,
                    ladder::File standard_output) {
  const VideoFormat& video = source.video;
  const std::string path = lesson.options().text("--output");
  ladder::Y4mWriter writer = standard_output
                                 ? ladder::Y4mWriter(std::move(standard_output), path, video)
                                 : ladder::Y4mWriter(path, video);
  Clip in(video, slots), out(video, slots);
  Stages stages(video, settings);
  Pipeline pipeline(stages, slots);

  BeforeAndAfter kept;
  const auto deliver_oldest = [&] {
    const size_t frame = pipeline.retire();
    writer.write(out[frame]);
    if (frame >= checked_frames) return;
    kept.emplace_back(Bytes(in[frame], in[frame] + in.frame_bytes),
                      Bytes(out[frame], out[frame] + out.frame_bytes));
  };
  // A bad frame ends the stream, but the good ones before it are still delivered.
  std::string fault;
  const auto read_into = [&](uint8_t* frame) {
    try {
      return source.read(frame);
    } catch (const ladder::BadInput& refusal) {
      fault = refusal.what();
      return false;
    }
  };

  stop_politely_on_signals();
  const SteadyClock::time_point start = SteadyClock::now();
  for (size_t frame = 0; read_into(in[frame]); ++frame) {
    pipeline.submit(in[frame], out[frame]);
    // While a camera has nothing new, holding frames back would only make them late.
    while (pipeline.full() || (!pipeline.empty() && !source.ready())) deliver_oldest();
    if (interrupted) break;
  }
  while (!pipeline.empty()) deliver_oldest();
  const double seconds = ms_since(start) / 1e3;
  const size_t frames = pipeline.submitted();
  if (frames == 0) throw ladder::BadInput(fault);
  writer.finish();

  lesson.print(format("  wrote %zu frames of %dx%d to %s; %.1f%% of their cells moved", frames,
                      video.width, video.height, path.c_str(), 100 * stages.moving_share()));
  if (lesson.timed()) {
    lesson.print(format("  %.0f frames/s with reading and writing; the video plays at %.4g",
                        frames / seconds, video.frames_per_second));
    lesson.print("  " + pipeline.latencies.text());
  }
  lesson.check(format("the first %zu frames match the CPU's", kept.size()),
               compare_with_cpu(video, settings, kept));
  const std::string snapshot = lesson.options().text("--snapshot");
  save_snapshot(snapshot, video, pipeline.slot_of(frames - 1));
  lesson.print("  the last frame, before and after: " + snapshot);
  if (!fault.empty()) {
    throw ladder::BadInput(fault + format("; the %zu before it are in %s", frames, path.c_str()));
  }
}

void run_lesson(ladder::Lesson& lesson) {
  const ladder::Options& options = lesson.options();
  ladder::File standard_output = claim_standard_output(options.text("--output"));
  const Settings settings{options.integer("--threshold", 0, 255),
                          static_cast<float>(options.number("--sharpen", -1, 10))};
  const int slots = options.integer("--buffers", 1, 8);

  if (options.has("--input")) {
    const std::string path = options.text("--input");
    ladder::Y4mReader reader(open_input(path), path);
    const VideoFormat& video = reader.format();
    // The snapshot is twice as wide as a frame, and must be refused before the work, not after.
    if (size_t{2} * video.width > ladder::longest_image_side ||
        2 * video.luma_bytes() > ladder::most_image_pixels) {
      throw ladder::BadInput(format("%s is too large: the limits are %zu across and %zu pixels",
                                    path.c_str(), ladder::longest_image_side / 2,
                                    ladder::most_image_pixels / 2));
    }
    const double frames_of_memory = 2 * slots + (settings.sharpen != 0 ? 18 : 6);
    lesson.require_memory(frames_of_memory * video.frame_bytes(), path);
    const Source source{video, [&](uint8_t* frame) { return reader.read(frame); },
                        [&] { return reader.ready(); }};
    process_stream(lesson, source, settings, slots, std::move(standard_output));
    return;
  }

  if (const auto& size = options.size()) ladder::check_image_size(size->side(0), size->side(1));
  const ladder::Image photo = ladder::read_image(ladder::shipped_file("coffee.png"), 3);
  const int frames = clip_frames(lesson);
  // Three clips, at 1.5 bytes a pixel: the input, the output and the CPU's answer.
  const ladder::Shape shape = lesson.size(/*bytes_per_element=*/1.5 * (3 * frames + 8));
  compare_buffering(lesson, photo, shape, frames);
  lesson.check_shapes([&](ladder::Lesson& quiet,
                          const ladder::Shape& size) { compare_buffering(quiet, photo, size, 4); },
                      {{1, 1}, {2, 9}, {35, 67}, {257, 3}});

  lesson.section("Known answers", [&] {
    check_colours(lesson);
    check_denoising(lesson, photo);
    check_motion(lesson);
    check_sharpening(lesson);
  });

  lesson.section("A ball in front of a photo", [&] {
    const VideoFormat video = lesson.quick() ? video_of({300, 200}) : video_of({600, 400});
    const Scene scene(photo, video);
    int time = 0;
    const auto film = [&](uint8_t* frame) {
      if (time == (lesson.quick() ? 16 : 42)) return false;
      scene.film(time++, frame);
      return true;
    };
    process_stream(lesson, {video, film, [] { return true; }}, settings, slots,
                   std::move(standard_output));
  });
}

int main(int argc, char** argv) {
  using ladder::Option;
  const ladder::Sizes sizes{"the timed frames' WIDTHxHEIGHT", /*quick=*/{128, 72},
                            /*usual=*/{1920, 1080}, /*full=*/{3840, 2160},
                            ladder::longest_image_side};
  const std::vector<Option> options{
      {"--input", Option::input_file, "a Y4M video to process in place of the lesson; - is stdin"},
      {"--output", Option::output_file, "the Y4M video to write; - is stdout", "processed.y4m"},
      {"--snapshot", Option::output_file, "the last frame, before and after", "motion.png"},
      {"--threshold", Option::value, "the mean change of a moving cell; 255 tints nothing",
       std::to_string(Settings{}.motion_threshold)},
      {"--sharpen", Option::value, "the FFT filter: 1 doubles fine detail, -1 removes it", "0"},
      {"--buffers", Option::value, "frames in flight", "3"}};

  std::vector<std::string> words = with_dashes_named(argc, argv);
  for (int i = 0; i < argc; ++i) argv[i] = words[i].data();
  return ladder::run({__FILE__, sizes, options}, argc, argv, run_lesson);
}
