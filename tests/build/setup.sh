# shellcheck shell=bash
# What the build tests share: a scratch folder, fake tools, and a small copy of the course.
set -u
# shellcheck source=tests/expect.sh
source "${BASH_SOURCE%/*}/../expect.sh"
# shellcheck source=tools/common.sh
source "${BASH_SOURCE%/*}/../../tools/common.sh"

unset CUDAARCHS LADDER_BUILD_DIR LADDER_WERROR
export LADDER_NO_INSTALL=1
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
mkdir "$scratch/fakes"
PATH=$scratch/fakes:$PATH

# fake NAME SCRIPT: puts a stand-in for a command first on PATH.
fake() {
  printf '#!/bin/sh\n%s\n' "$2" >"$scratch/fakes/$1"
  chmod +x "$scratch/fakes/$1"
}

skip_without_nvcc() {
  has_nvcc || { echo "needs nvcc" && exit 77; }
}

# Enters a copy of the course that holds lesson 01 alone, in an awkwardly named folder.
enter_small_course() {
  local course="$scratch/my cuda (1)"
  mkdir -p "$course/src/1_basics"
  cp -r "$root"/{CMakeLists.txt,cmake,compile_all.sh,ladder,simulator,tests,tools} "$course"
  mkdir "$course/exercises"
  cp -r "$root"/exercises/{CMakeLists.txt,grader,runner} "$course/exercises"
  cp -r "$root/src/common" "$course/src"
  cp "$root"/src/1_basics/01_*.cu "$course/src/1_basics"
  cd "$course" || exit 1
  # These programs are tiny, and an unoptimised simulator builds in a third of the time.
  sed -i 's/ -O[12] / -O0 /' simulator/{,driver/}CMakeLists.txt
}

# add_lesson NAME BUILD_FLAGS CODE
add_lesson() {
  printf '// Lesson 00: Test\n//\n// Build: nvcc %s.cu %s\n\n%s\n' "$@" >"src/1_basics/$1.cu"
}
