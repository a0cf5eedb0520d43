#!/usr/bin/env bash
# A checkout that is copied or moved, with its build trees, builds its own files.
set -euo pipefail
# shellcheck source=tests/exercises/runner_setup.sh
source "$(dirname "$0")/runner_setup.sh"
unset LADDER_BUILD_DIR

# The scripts are the real ones. The project's "runner" prints where it was built from.
mkdir -p original/tools
cp "$source_root/ladder" original
cp "$source_root"/tools/{common,packages,runner}.sh original/tools
cat >original/CMakeLists.txt <<'END'
cmake_minimum_required(VERSION 3.18)
project(cuda_ladder NONE)
file(WRITE "${PROJECT_BINARY_DIR}/catalogue.json" "")
file(WRITE "${PROJECT_BINARY_DIR}/bin/runner" "#!/bin/sh\necho 'built from ${PROJECT_SOURCE_DIR}'\n")
add_custom_target(runner chmod +x bin/runner)
END

expect 0 "built from .*/original $" original/ladder hint
cp -a original copy
expect 0 "starts afresh.*built from .*/copy $" copy/ladder hint
mv original moved
expect 0 "starts afresh.*built from .*/moved $" moved/ladder hint
expect 0 "^built from .*/moved $" moved/ladder hint

sed -i 's/^\(CMAKE_PROJECT_NAME:[A-Z]*=\).*/\1thesis/' copy/build/cpu/CMakeCache.txt
LADDER_BUILD_DIR=$PWD/copy/build expect 2 "another project's build" moved/ladder hint
[[ -x copy/build/cpu/bin/runner ]]
