#!/usr/bin/env bash
# The simulator links the real libraries for pictures and sound, and only --input needs libsndfile.
# shellcheck source=tests/build/setup.sh
source "${BASH_SOURCE%/*}/setup.sh"
# shellcheck source=tools/packages.sh
source "$root/tools/packages.sh"
for package in libpng-dev libsndfile1-dev; do
  has_package $package || { echo "needs $package" && exit 77; }
done
enter_small_course
cp -r "$root/src/4_libraries/17_cufft" src/1_basics
add_lesson 02_media $'-lpng\n// Optional: sndfile' '#include "../common/formats/png.hpp"
#include "17_cufft/sound_file.hpp"
int main(int argc, char** argv) try {
  if (argc > 2) ladder::read_sound(argv[2]);
  puts(ladder::png::encode({1, 1, 1, {0}}).substr(1, 3).c_str());
} catch (const ladder::Error& error) {
  puts(error.what());
  return static_cast<int>(error.status);
}'

for program in 2 src/1_basics/02_media.cu; do
  expect 2 "not a WAV" ./ladder run --cpu $program -- --input ladder
done

expect 0 "" cmake -B build/cpu -DLADDER_WITHOUT=sndfile
expect 0 "PNG $" ./ladder run --cpu 2
expect 77 "needs libsndfile: install libsndfile1-dev" ./ladder run --cpu 2 -- --input ladder

expect 0 "" cmake -B build/cpu -DLADDER_WITHOUT=png
expect 77 "02_media cannot run here. It needs png: install libpng-dev" ./ladder run --cpu 2
