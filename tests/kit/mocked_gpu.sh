#!/usr/bin/env bash
# mocked_gpu.sh FOLDER: real lessons, built there with mocked_gpu.cuh, suit the GPU that they see.
set -u
# shellcheck source=tests/expect.sh
source "${BASH_SOURCE%/*}/../expect.sh"
bin=$1

# on GPU PROGRAM [ARGUMENT...]
on() { MOCKED_GPU=$1 "$bin/mocked_$2" "${@:3}"; }

# The first allocation of lesson 11 is a matrix of floats: 64 MiB at 4096, and 4 at 1024.
expect 0 "sm_90. allocating 64 MiB" on H100 11_matrix_multiply
expect 0 "size 1024\^3 in place of 4096\^3.* allocating 4 MiB" on GTX1650 11_matrix_multiply
expect 0 "allocating 64 MiB" on GTX1650 11_matrix_multiply --full
expect 0 "allocating 16 MiB" on GTX1650 11_matrix_multiply --size 2048
expect 0 "^67108864 floats" on H100 04_vector_add
expect 0 "^16777216 floats" on GTX1650 04_vector_add

expect 0 "allocating 128 MiB" on H100 12_profiling_debug
expect 0 "allocating 256 MiB" on RTX5090 12_profiling_debug
expect 0 "allocating 4 MiB" on RTX5090 12_profiling_debug --size 2^20

for lesson in 04_vector_add 12_profiling_debug; do
  expect 2 "the GPU's memory has room for" on GTX1650-full $lesson --size 2^20
  expect 0 "allocating 4 MiB" on Orin-after-a-build $lesson --size 2^20
  expect 1 "timed out.* drives a display .* smaller --size" on GTX1650-watchdog $lesson
done

expect 77 "only Hopper .sm_90. has wgmma, and this GPU is sm_120" on RTX5090 needs_wgmma
