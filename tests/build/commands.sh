#!/usr/bin/env bash
# `ladder` from a fresh, awkwardly named copy, on a machine with no GPU.
# shellcheck source=tests/build/setup.sh
source "${BASH_SOURCE%/*}/setup.sh"
enter_small_course
fake nvidia-smi 'echo "No devices were found"; exit 6'
add_lesson 02_deep -lcudnn 'int main() {}'

add_lesson 03_arch "" '__global__ void show() {
#ifdef __CUDA_ARCH__
  printf("sm %d", __CUDA_ARCH__);
#endif
}
int main() { show<<<1, 1>>>(); return cudaDeviceSynchronize(); }'

expect 0 "Usage" ./ladder
expect 2 "unknown command 'walk'" ./ladder walk
expect 2 "run what" ./ladder run
expect 2 "no lesson or file called '99'" ./ladder run 99
expect 2 "no lesson or file called 'missing.cu'" ./ladder run missing.cu
expect 2 "own options go after --" ./ladder run 1 --quick
expect 2 "does not go with" ./ladder run 1 --cpu --gpu
expect 2 "does not go with" ./ladder run 1 --arch sm_75 --gpu
expect 2 "--arch needs a GPU" ./ladder run 1 --arch
expect 2 "sm_89 and sm_90, not 'sm_70'" ./ladder run 1 --arch sm_70
expect 2 "one lesson, or source files, and '1' is none" ./ladder run 1 2
expect 77 "install the package clang" env CUDASIM_CLANG=absent ./ladder run 1
fake old-clang 'echo 13.0.1'
expect 77 "clang 14 or later, not 13.0.1" env CUDASIM_CLANG=old-clang ./ladder run 1
expect 2 "takes only --full" ./ladder test --fast
expect 2 "no lesson or file called 'x'" ./ladder bench x
expect 77 "bench needs an NVIDIA GPU" ./ladder bench

for name in 1 01 hello_cuda 01_hello_cuda; do
  expect 0 "no NVIDIA GPU found: simulating .*PASS" ./ladder run "$name"
done
expect 2 "usage" ./ladder run 1 -- --wrong
expect 77 "02_deep cannot run here. It needs cudnn" ./ladder run 2
expect 0 "host compiler .* 01_hello_cuda runs on the simulator.* 02_deep cannot run: it needs an NVIDIA GPU" \
  ./ladder doctor
expect 0 "01_hello_cuda cannot run: .* the simulator needs .*clang" env CUDASIM_CLANG=absent ./ladder doctor

# Another GPU rebuilds the lesson alone, and does not outlast its command.
touch before
for program in 3 src/1_basics/03_arch.cu; do
  expect 0 "sm 750" ./ladder run --arch sm_75 $program
  expect 0 "sm 860" env CUDASIM_ARCH=sm_86 ./ladder run $program
  expect 0 "sm 900" ./ladder run $program
done
expect 0 "^[^ ]*libcudasim_runtime.a $" find build/cpu -name libcudasim_runtime.a ! -newer before

# A user's file keeps its own stdout, arguments and status.
cat >"my file.cu" <<'END'
__global__ void show(int n) { printf("%d\n", n); }
int main(int argc, char**) { show<<<1, 1>>>(argc); cudaDeviceSynchronize(); return 3; }
END
stdout_of() { "$@" 2>/dev/null; }
expect 3 "^3 $" stdout_of ./ladder run --cpu "my file.cu" -- one "two words"
expect 0 "sectors" ./ladder run 1 --profile
echo "int main() { return undeclared; }" >broken.cu
expect 1 "broken.cu:1" ./ladder run broken.cu

echo 'int twice(int x) { return 2 * x; }' >twice.cpp
echo '__device__ int next(int x) { return x + 1; }' >next.cu
cat >main.cu <<'END'
int twice(int);
__device__ int next(int);
__global__ void show(int n) { printf("%d", next(n)); }
int main() { show<<<1, 1>>>(twice(20)); return cudaDeviceSynchronize(); }
END
expect 0 "^41 $" stdout_of ./ladder run --cpu twice.cpp main.cu next.cu
expect 2 "no file called 'absent.cpp'" ./ladder run main.cu absent.cpp

# pip is asked for only by a program that needs Thrust, CUB or libcu++.
fake python3 'exit 1'
echo '#include <thrust/sort.h>' >sorting.cuh
echo '#include "sorting.cuh"' >sorting.cu
# shellcheck disable=SC2016 # for the inner shell
without_pip=(env CUDASIM_CCCL= bash -c 'source tools/common.sh && source tools/packages.sh &&
  has_package() { false; } && install_for_cccl "$0"')
expect 0 "install these packages: python3-pip" "${without_pip[@]}" sorting.cu
expect 0 "^ ?$" "${without_pip[@]}" main.cu
add_lesson 04_sort "" '#include <thrust/sort.h>'
expect 77 "needs pip" env CUDASIM_CCCL= XDG_CACHE_HOME="$scratch/cache" ./ladder run 4
