#include "7_frontier/32_realtime_video_processing/y4m.hpp"

#include <gtest/gtest.h>
#include <unistd.h>

#include <filesystem>
#include <vector>

#include "common/random.hpp"

namespace {

using Frames = std::vector<std::string>;

const std::string header = "YUV4MPEG2 W2 H2 F30000:1001 Ip A1:1 C420mpeg2\n";

struct Outcome {
  ladder::VideoFormat video;
  Frames frames;
  std::string refusal;
};

// Like a pipe, a stream in memory has no length that the reader could look up.
Outcome read(std::string bytes) {
  Outcome outcome;
  try {
    ladder::Y4mReader reader(ladder::File(fmemopen(bytes.data(), bytes.size(), "rb")), "v.y4m");
    outcome.video = reader.format();
    std::string frame(outcome.video.frame_bytes(), '\0');
    while (reader.read(reinterpret_cast<uint8_t*>(frame.data()))) outcome.frames.push_back(frame);
  } catch (const ladder::BadInput& refusal) {
    outcome.refusal = refusal.what();
  }
  return outcome;
}

void expect_refusal(const std::string& bytes, const std::string& cause) {
  const std::string refusal = read(bytes).refusal;
  EXPECT_EQ(refusal.rfind("v.y4m: ", 0), 0u) << bytes;
  EXPECT_NE(refusal.find(cause), std::string::npos) << refusal;
}

std::string scratch_path() { return testing::TempDir() + std::to_string(getpid()) + ".y4m"; }

std::string contents(const std::string& path) {
  const std::vector<uint8_t> bytes = ladder::read_file(path, 1 << 20);
  return {bytes.begin(), bytes.end()};
}

const uint8_t* bytes_of(const std::string& text) {
  return reinterpret_cast<const uint8_t*>(text.data());
}

TEST(Y4m, ReadsTagsAndFrames) {
  const Outcome outcome = read(header + "FRAME\nabcdefFRAME Xnote\nFRAME\n");
  EXPECT_EQ(outcome.refusal, "");
  EXPECT_EQ(outcome.frames, (Frames{"abcdef", "FRAME\n"}));
  EXPECT_NEAR(outcome.video.frames_per_second, 29.97, 0.001);
  EXPECT_EQ(outcome.video.tags, " F30000:1001 Ip A1:1 C420mpeg2");
  EXPECT_FALSE(outcome.video.full_range);
}

TEST(Y4m, TagsComeInAnyOrderAndOnlyTheSizeIsNeeded) {
  const Outcome outcome = read("YUV4MPEG2 XCOLORRANGE=FULL  H1 F0:0 W3\nFRAME\nyyyuuvv");
  EXPECT_EQ(outcome.frames, Frames{"yyyuuvv"});
  EXPECT_TRUE(outcome.video.full_range);
  EXPECT_EQ(outcome.video.frames_per_second, 0);
}

TEST(Y4m, RefusalsNameTheCause) {
  expect_refusal("version https://git-lfs.github.com/spec/v1\n", "not a Y4M video");
  expect_refusal("YUV4MPEG2 W2 H2", "header is cut off");
  expect_refusal("YUV4MPEG2 X" + std::string(2000, 'x') + "\n", "longer than 1024");
  expect_refusal("YUV4MPEG2 W2\n", "lacks");
  expect_refusal("YUV4MPEG2 W0 H2\n", "lacks");
  expect_refusal("YUV4MPEG2 W-2 H2\n", "W-2 needs a whole number");
  expect_refusal("YUV4MPEG2 W2 H4294967298\n", "below 2^32");
  expect_refusal("YUV4MPEG2 W60000 H60000\n", "too large");
  expect_refusal("YUV4MPEG2 W2 H2 F30\n", "not a ratio");
  expect_refusal("YUV4MPEG2 W2 H2 Im\n", "interlacing");
  for (const char* tag : {"C444", "C422", "Cmono", "C420p10"}) {
    expect_refusal(ladder::format("YUV4MPEG2 W2 H2 %s\n", tag), "unsupported pixel format");
  }
  expect_refusal(header, "no frames");
  expect_refusal(header + "FRAME\nabcdefgFRAME\n", "frame 2 does not start");
}

TEST(Y4m, AStreamCutAnywhereGivesItsWholeFrames) {
  const std::string frame = "FRAME\nabcdef", whole = header + frame + frame + frame;
  for (size_t length = 1; length < 3 * frame.size(); ++length) {
    const Outcome outcome = read(whole.substr(0, header.size() + length));
    EXPECT_EQ(outcome.frames.size(), length / frame.size());
    EXPECT_EQ(outcome.refusal.find("cut off") == std::string::npos, length % frame.size() == 0);
  }
}

TEST(Y4m, AFileTooShortForOneFrameIsRefusedOnOpening) {
  const std::string path = scratch_path();
  ladder::write_file(path, "YUV4MPEG2 W8000 H8000\nFRAME\nabc");
  EXPECT_THROW(ladder::Y4mReader{path}, ladder::BadInput);
  std::filesystem::remove(path);
  EXPECT_THROW(ladder::Y4mReader{path}, ladder::BadInput);
}

TEST(Y4m, APipeIsReadyOnlyWhenMoreHasCome) {
  int ends[2];
  ASSERT_EQ(pipe(ends), 0);
  const std::string start = header + "FRAME\nabcdef";
  ASSERT_GT(write(ends[1], start.data(), start.size()), 0);
  ladder::Y4mReader reader(ladder::File(fdopen(ends[0], "rb")), "pipe");
  uint8_t frame[6];
  EXPECT_TRUE(reader.read(frame));
  EXPECT_FALSE(reader.ready());
  close(ends[1]);
  EXPECT_TRUE(reader.ready());
  EXPECT_FALSE(reader.read(frame));
}

TEST(Y4m, WhatIsWrittenIsReadBack) {
  const std::string path = scratch_path();
  ladder::Random random(1);
  for (int trial = 0; trial < 50; ++trial) {
    const ladder::VideoFormat video{static_cast<int>(random.integer(1, 20)),
                                    static_cast<int>(random.integer(1, 20)), 25, false, " F25:1"};
    Frames frames(random.integer(1, 4), std::string(video.frame_bytes(), '\0'));
    ladder::Y4mWriter writer(path, video);
    for (std::string& frame : frames) {
      for (char& byte : frame) byte = static_cast<char>(random.bits());
      writer.write(bytes_of(frame));
    }
    writer.finish();
    const Outcome outcome = read(contents(path));
    EXPECT_EQ(outcome.frames, frames);
    EXPECT_EQ(outcome.video.width, video.width);
    EXPECT_EQ(outcome.video.tags, video.tags);
  }
  std::filesystem::remove(path);
}

TEST(Y4m, AnUnfinishedWriterLeavesTheOldFile) {
  const std::string path = scratch_path();
  ladder::write_file(path, "old");
  ladder::Y4mWriter(path, {2, 2, 0, false, ""}).write(bytes_of("abcdef"));
  EXPECT_EQ(contents(path), "old");
  EXPECT_FALSE(std::filesystem::exists(ladder::draft_path(path)));
  std::filesystem::remove(path);
}

TEST(Y4m, MutationsGiveFramesOrARefusal) {
  ladder::Random random(2);
  for (int trial = 0; trial < 5000; ++trial) {
    std::string bytes = header + "FRAME\nabcdefFRAME\nghijkl";
    for (int edit = 0; edit < 2; ++edit) {
      bytes[random.integer(0, bytes.size() - 1)] = static_cast<char>(random.bits());
    }
    const Outcome outcome = read(bytes);
    EXPECT_TRUE(!outcome.frames.empty() || !outcome.refusal.empty());
    EXPECT_LE(outcome.frames.size() * outcome.video.frame_bytes(), bytes.size());
  }
}

}  // namespace
