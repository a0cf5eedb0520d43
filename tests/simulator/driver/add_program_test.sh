#!/bin/sh
# cudasim_add_program in a folder with an awkward name: a changed header rebuilds the program, and
# nothing else does; a missing CUDA function links. It borrows the driver and the runtime that are
# already built.
#
# Usage: add_program_test.sh CMAKE GENERATOR COMPILER ADD_PROGRAM_CMAKE DRIVER RUNTIME
set -eu
cmake=$1 generator=$2 compiler=$3 add_program=$4 driver=$5 runtime=$6

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
mkdir -p "$scratch/my cuda (1)/sub" "$scratch/my cuda (1)/include"
cd "$scratch/my cuda (1)"

cat > CMakeLists.txt <<END
cmake_minimum_required(VERSION 3.18)
project(sample CXX)
add_executable(cudasim IMPORTED)
set_target_properties(cudasim PROPERTIES IMPORTED_LOCATION "$driver")
add_library(cudasim_runtime INTERFACE)
target_link_libraries(cudasim_runtime INTERFACE "$runtime" -pthread -ldl)
include("$add_program")
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "\${CMAKE_BINARY_DIR}/bin")
add_subdirectory(sub)
END
cat > sub/CMakeLists.txt <<'END'
cudasim_add_program(sample sample.cu OPTIONS "-I${PROJECT_SOURCE_DIR}/include" -DBASE=40 -lcublas)
cudasim_add_program(broken broken.cu EXCLUDE_FROM_ALL)
END
echo 'this does not compile' > sub/broken.cu
cat > sub/sample.cu <<'END'
#include "value.cuh"
extern "C" int cudnnNoSuchCall();
int main(int argc, char**) {
  printf("%d", BASE + value + cudaFree(nullptr));
  return argc > 1 ? cudnnNoSuchCall() : 0;
}
END

for value in 1 2; do
  echo "constexpr int value = $value;" > include/value.cuh
  [ -d build ] || "$cmake" -S . -B build -G "$generator" "-DCMAKE_CXX_COMPILER=$compiler"
  "$cmake" --build build
  test "$(build/bin/sample)" = "4$value"
done

status=0
build/bin/sample call 2> log || status=$?
test "$status" = 77
grep cudnnNoSuchCall log

"$cmake" --build build > log
if grep 'for the simulator' log; then
  echo 'rebuilt although nothing had changed' >&2
  exit 1
fi
