#!/usr/bin/env bash
# What the runner decides about an answer's file, before or without running it.
set -euo pipefail
# shellcheck source=tests/exercises/runner_setup.sh
source "$(dirname "$0")/runner_setup.sh"
solution=$(solution_of vector_add)
judge() { runner judge vector_add "$1" --on cpu; }

# Saved by Windows, with a header beside it, a lambda, and a main() that calls what does not exist.
folder="my \$(answers), 1"
mkdir "$folder" && cd "$folder"
echo 'template <class F> __global__ void each(size_t n, F f) {
  if (size_t i = blockIdx.x * 256 + threadIdx.x; i < n) f(i);
}' >each.cuh
iconv -f UTF-8 -t UTF-16 >'Vector Add.CU' <<'END'
#include "each.cuh"  // 向量
void solve(const float* a, const float* b, float* c, size_t n) {
  each<<<(n + 255) / 256, 256>>>(n, [=] __device__(size_t i) { c[i] = a[i] + b[i]; });
}
void run_my_tests();
int main() { run_my_tests(); }
END
expect 0 "^PASS" judge 'Vector Add.CU'
cd ..

iconv -t UTF-16LE "$solution" >unmarked.cu
expect 2 "unmarked.cu holds zero bytes.*save it as UTF-8" judge unmarked.cu
head -c 2000000 /dev/zero >huge.cu
expect 2 "huge.cu is larger than the limit of 1 MiB" judge huge.cu

# The compiler says what was included, however it was spelt.
ln -s "$solution" mine.h
printf '#define MINE "mine.h"\n#include MINE\n' >borrowed.cu
expect 1 "FAIL.*It includes mine.h, which comes with the course" judge borrowed.cu

# What cannot be run here is skipped, unless there is nothing to run.
unsupported='#include <cudnn.h>
cudnnHandle_t handle;'
prelude=$unsupported adding_with "" >answer.cu
expect 77 "SKIP on the simulator: answer.cu:5: .*cudnnHandle_t" runner check vector_add --cpu --file answer.cu
printf '%s\nvoid solve(const float*, const float*, float*, size_t) { /* later */ }\n' "$unsupported" >answer.cu
expect 1 "FAIL on the simulator.*does no work" runner check vector_add --cpu --file answer.cu
convolution=$(solution_of strided_convolution)
expect 77 "needs an NVIDIA GPU" runner check strided_convolution --cpu --file "$convolution"
expect 1 "does no work" runner check strided_convolution --cpu --file "${convolution%/*}/starter.cu"

# An nvcc that can compile nothing fails no answer. Nor do a comment in Latin-1 and an ill-named neighbour.
printf '#!/bin/sh\necho "unsupported GNU version" && exit 1\n' >nvcc && chmod +x nvcc
export CUDACXX=$PWD/nvcc LADDER_NO_NVCC=""
{ printf '// caf\xe9\n' && cat "$solution"; } >latin.cu && echo "not C++" >cstddef
expect 0 "PASS on the simulator.*SKIP with nvcc: it cannot compile the starter" \
  runner check vector_add --cpu --file latin.cu

# This one refuses only that comment.
cat >nvcc <<'END'
#!/bin/sh
if grep -q caf "$2"; then echo "$2(1): error: no coffee" && exit 1; fi
echo "answer: $2" >dependencies
END
expect 1 "^FAIL with nvcc: it does not compile. latin.cu\(1\): error" runner judge vector_add latin.cu --on nvcc
