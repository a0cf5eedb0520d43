#!/usr/bin/env bash
# Gradescope runs this once, as root, to make the image in which every submission is graded.
set -euo pipefail
cd /autograder/source/course

apt-get -q update
DEBIAN_FRONTEND=noninteractive apt-get -q install -y --no-install-recommends g++ ninja-build cmake \
  clang python3-pip libcli11-dev nlohmann-json3-dev libarchive-dev
bash tools/runner.sh require_simulator

# Submissions may be graded on another processor than this one.
cmake -S . -B build/cpu -G Ninja -DLADDER_BACKEND=cpu -DLADDER_TESTS=OFF -DCUDASIM_PORTABLE=ON
mapfile -t names < <(cut -f1 build/cpu/exercises.txt)
cmake --build build/cpu --parallel 2 --target runner "${names[@]/#/grading_}"

# The simulator fetches Thrust, CUB and libcu++ when it first needs them. That had better be now.
echo '#include <cuda/std/cstddef>' >build/fetch.cu
XDG_CACHE_HOME=$PWD/build build/cpu/bin/cudasim -c build/fetch.cu -o build/fetch.o
