#!/usr/bin/env bash
# Tests that use compute-sanitizer skip where it cannot attach, and fail on what it finds.
# shellcheck source=tests/build/setup.sh
source "${BASH_SOURCE%/*}/setup.sh"
cd "$scratch" || exit 1
fake nvidia-smi ""
fake lesson 'case $* in *late-free) echo cudaErrorCudartUnloading && exit 1 ;; esac'
sanitizer_says() { fake compute-sanitizer "echo '========= $1'; exit $2"; }
sanitize=(bash "$root/tests/lessons/sanitize.sh" memcheck lesson)
find_bugs=(env LADDER_BACKEND=gpu bash "$root/tests/lessons/29_tools.sh" lesson)

for reason in "Device not supported." "Failed to initialize WDDM debugger interface." \
  "Failed to initialize mobile debugger interface." "GPU debugging features are disabled."; do
  sanitizer_says "Error: $reason" 1
  expect 77 "skipped: .*$reason" "${sanitize[@]}"
  expect 77 "skipped: .*$reason" "${find_bugs[@]}"
done

sanitizer_says "Invalid __global__ write of size 4 bytes" 1
expect 1 "Invalid __global__ write" "${sanitize[@]}"
expect 1 "out-of-bounds: caught misaligned: FAIL" "${find_bugs[@]}"
sanitizer_says "ERROR SUMMARY: 0 errors" 0
expect 0 "0 errors" "${sanitize[@]}"
