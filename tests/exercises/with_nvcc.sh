#!/usr/bin/env bash
# Where nvcc is installed, a pass means that it compiles the answer. None of this needs a GPU.
set -euo pipefail
[[ -x $1/../cpu/bin/cudasim ]] || { echo "needs the simulator" && exit 77; }
# shellcheck source=tests/exercises/runner_setup.sh
source "$(dirname "$0")/runner_setup.sh"
unset LADDER_NO_NVCC

prelude='#ifdef __NVCC__
#error only nvcc sees this
#endif' adding_with "" >answer.cu
expect 1 "PASS on the simulator.*FAIL with nvcc: it does not compile.*answer.cu:5.*only nvcc" \
  ladder check vector_add --cpu --file answer.cu

# On a GPU that is too old, the simulator's pass stands.
mkdir old-gpu && printf '#!/bin/sh\necho 3.5\n' >old-gpu/nvidia-smi && chmod +x old-gpu/nvidia-smi
prelude='template <class F> __global__ void call(F f) { f(); }' \
  adding_with 'call<<<1, 1>>>([] __device__ {});' >answer.cu
PATH=$PWD/old-gpu:$PATH expect 0 "PASS on the simulator.*SKIP on the GPU: .* this GPU is sm_35 PASS with nvcc" \
  ladder check vector_add --file answer.cu

# The GPU's recipe sees an #include of the solution, before anything runs.
echo "#include \"$(solution_of vector_add)\"" >answer.cu
printf '#!/bin/sh\necho 99.9\n' >old-gpu/nvidia-smi
PATH=$PWD/old-gpu:$PATH expect 1 "FAIL on the GPU.*comes with the course" runner judge vector_add answer.cu --on gpu
