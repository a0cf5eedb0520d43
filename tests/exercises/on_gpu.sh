#!/usr/bin/env bash
# What only a GPU's grader does: guard zones, medals, and waiting for the simulator's verdict.
set -euo pipefail
nvidia-smi -L 2>/dev/null | grep -q '^GPU' || { echo "needs a GPU" && exit 77; }
# shellcheck source=tests/exercises/runner_setup.sh
source "$(dirname "$0")/runner_setup.sh"

sed 's/if (i < n)/if (i <= n)/; s/= a\[i\] + b\[i\]/= i < n ? a[i] + b[i] : 0/' "$(solution_of vector_add)" >answer.cu
expect 1 "FAIL on the GPU.*n = 1\..*c\[1\] was written, which is outside" \
  runner judge vector_add answer.cu --on gpu

right=(check vector_add --file "$(solution_of vector_add)")
CUDASIM_CLANG=absent expect 77 "install the package clang. --gpu-only" ladder "${right[@]}"
CUDASIM_CLANG=absent expect 0 "PASS on the GPU.*Graded on the GPU alone" ladder "${right[@]}" --gpu-only
[[ $output != *"on the simulator"* ]]

if grep -qx $'strided_convolution\t' "$1/exercises.txt"; then
  # A right convolution of its own, with a call to cuDNN that nothing reaches.
  expect 1 "never calls cudnnConvolutionForward" \
    runner judge strided_convolution "$source_root/tests/exercises/convolution_by_hand.cu" --on gpu
fi

[[ -x builds/cpu/bin/cudasim ]] || { echo "the rest needs the simulator" && exit 77; }
expect 1 "FAIL on the simulator.*out-of-bounds" ladder check vector_add --file answer.cu
[[ $output != *"on the GPU"* ]]
expect 0 "PASS on the simulator.*PASS on the GPU.*Medal: [a-z]+\. It takes" \
  ladder check coalesced_transpose --file "$(solution_of coalesced_transpose)"
