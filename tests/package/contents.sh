#!/usr/bin/env bash
# With nothing built, cpack and `cmake --install` give the whole course and none of its user's files.
# shellcheck source=tests/package/setup.sh
source "${BASH_SOURCE%/*}/setup.sh"
checkout="$scratch/my cuda (1)"
copy_course "$checkout"
cd "$checkout" || exit 1
mkdir -p work src/1_basics/ladder-output/09
touch work/answer.cu src/1_basics/{hello_cuda,picture.png,ladder-output/09/rotated.png}

expect 0 "" cmake -S . -B build -G "Unix Makefiles" -DLADDER_BACKEND=cpu -DLADDER_TESTS=OFF
expect 0 "" cmake --install build --prefix "$scratch/installed"
expect 0 "" cpack --config build/CPackConfig.cmake -B "$scratch"
expect 0 "^ ?$" find build -name '*.o' -not -path '*/CompilerId*'
expect 0 "" tar -xf "$scratch"/cuda-ladder-*.tar.gz -C "$scratch" --one-top-level=unpacked --strip-components=1
expect 0 "" diff -r "$scratch/installed" "$scratch/unpacked"

# Of a used checkout, only these stay behind.
rm -r build work src/1_basics/{hello_cuda,picture.png,ladder-output}
expect 0 "" diff -r -x .installed -x __pycache__ . "$scratch/installed/share/cuda-ladder"
expect 0 "Lesson 01" "$scratch/unpacked/bin/ladder" export 1

# folders_of COURSE: where that copy builds, keeps answers and records results.
folders_of() {
  # shellcheck disable=SC2016 # for the inner shell
  HOME=/home/ada bash -c 'source "$0/tools/common.sh" && echo "$builds $work $results_folder"' "$1"
}
expect 0 "\(1\)/build .*\(1\)/work .*\(1\)/docs/results $" folders_of "$checkout"
in_home="^/home/ada/.cache/cuda-ladder/[0-9]+ /home/ada/cuda-ladder-work /home/ada/cuda-ladder-work/results $"
expect 0 "$in_home" folders_of "$scratch"/installed/share/cuda-ladder
expect 1 "" test "$output" = "$(folders_of "$scratch"/unpacked/share/cuda-ladder)"
XDG_CACHE_HOME=/cache LADDER_WORK_DIR=/answers expect 0 "^/cache/cuda-ladder/[0-9]+ /answers " \
  folders_of "$scratch"/installed/share/cuda-ladder

# CMake reads presets from 3.20 on.
if [[ $(cmake --help) == *--list-presets* && $(ctest --help) == *--list-presets* ]]; then
  expect 0 '"default".*"gpu".*"cpu"' cmake --list-presets
  expect 0 '"default".*"gpu".*"cpu"' ctest --list-presets
fi
