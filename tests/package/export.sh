#!/usr/bin/env bash
# An exported lesson is the same program as the lesson, and its head says what it needs.
# shellcheck source=tests/package/setup.sh
source "${BASH_SOURCE%/*}/setup.sh"
cd "$scratch" || exit 1

# Empty stand-ins for the system's headers keep this quick, and make every __has_include true.
mkdir empty
grep -rhoE '(#\s*include *|__has_include\()<[^>]+' "$root/src" | cut -d'<' -f2 | sort -u >headers
(cd empty && xargs dirname <../headers | xargs mkdir -p && xargs touch <../headers)

preprocess() {
  "${CXX:-c++}" -x c++ -std=c++17 -E -P -w -nostdinc -I"$scratch/empty" -D__FILE__=file -D__LINE__=line \
    "$@" >"$scratch/preprocessed" || exit 1
  grep '[^ ]' "$scratch/preprocessed" || exit 1
}

# expect_same ORIGINAL EXPORTED [FLAG...]
expect_same() {
  preprocess "$1" "${@:3}" >original.txt
  preprocess "$2" "${@:3}" >exported.txt
  expect 0 "" diff original.txt exported.txt
}

while read -r source; do
  name=$(basename "$source" .cu)
  "$root/ladder" export "$name" >"$name.cu" || exit 1
  expect_same "$source" "$name.cu"
done < <(lesson_sources)
expect 1 "" grep -E '^#\s*(include *"|pragma once)' ./*.cu
expect_same "$(find_lesson 17)" 17_*.cu -DLADDER_WITH_SNDFILE
expect_same "$(find_lesson 21)" 21_*.cu -DLADDER_WITHOUT_EGL
expect_same "$(find_lesson 21)" 21_*.cu -DLADDER_WITHOUT_VULKAN

head_of() { sed '/^$/q' "$1"; }
expect 0 "Build: nvcc 01_hello_cuda.cu .*no other package, and no data" head_of 01_*.cu
expect 0 "libcudnn9-dev" head_of 16_*.cu
expect 0 "libsndfile1-dev, only for --input.* libpng-dev $" head_of 17_*.cu
expect 0 "libpng-dev .*libjpeg-dev .*looks for data/.* data/coffee.png $" head_of 30_*.cu
expect 0 "nlohmann-json3-dev .*data/digits/model.safetensors .*data/imagenet/classes.txt" head_of 31_*.cu
expect 0 "motorcycle_disparity.png .*motorcycle_left.png .*motorcycle_right.png" head_of 34_*.cu

expect 2 "export what" "$root/ladder" export
expect 2 "takes one lesson" "$root/ladder" export 1 2
expect 2 "no lesson or file called '99'" "$root/ladder" export 99

# A header that two branches need, or a branch and the code after it, must reach both.
mkdir parts
for header in both later only; do printf '#pragma once\nint %s;\n' $header >parts/$header.h; done
cat >parts/main.cu <<'END'
#ifdef A
#include "both.h"
#if B
#include "../parts/later.h"
#include "only.h"
#endif
#else
#include "./both.h"
#endif
#include "later.h"
END
inline() { awk -f "$root/tools/commands/inline_headers.awk" "$scratch/parts/main.cu"; }
inline >main.cu
expect 0 "^int both; int later; $" preprocess main.cu
expect 0 "^int both; int later; int only; $" preprocess main.cu -DA -DB
rm parts/only.h
expect 2 "cannot read .*parts/only.h" inline
