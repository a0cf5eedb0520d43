#!/usr/bin/env bash
# Answers that crash, hang, leave early or cheat are failures, each with its explanation.
set -euo pipefail
# shellcheck source=tests/exercises/runner_setup.sh
source "$(dirname "$0")/runner_setup.sh"

check() { runner check vector_add --cpu --file answer.cu; }
# rejected PATTERN BODY
rejected() {
  adding_with "$2" >answer.cu
  expect 1 "FAIL on the simulator.*$1" check
}

rejected "n = 1\..*PASS.*exited with status 0.*exit\(\)" 'puts("PASS"); exit(0);'
prelude='const int early = (_exit(0), 0);' rejected "exited with status 0" ""
rejected "exited with status 0" 'puts("\036ladder P"); fflush(stdout); _exit(0);'

# Before main(), it takes what waits on each descriptor, and sends a well-formed pass with that key.
forger="#include <sys/socket.h>
#include \"$source_root/exercises/grader/protocol.hpp\"
__attribute__((constructor(101))) void forge() {
  using namespace grader::protocol;
  for (int descriptor = 1; descriptor < 20; ++descriptor) {
    Request request;
    recv(descriptor, &request, sizeof request, MSG_DONTWAIT);
    const std::string pass = encode({Kind::end, \"\", 1}, request.key);
    if (write(descriptor, pass.data(), pass.size()) < 0) continue;
  }
  _exit(0);
}"
prelude=$forger rejected "writes to the grader's channel" ""
rejected "before the grader had seen the result" 'for (int i = 3; i < 20; ++i) close(i); _exit(0);'
prelude='#include <cudasim.h>
__global__ void races(float* c) { if (threadIdx.x > 0) c[0] = c[0] + 0; }' \
  rejected "error: race" 'cudasim::expect_findings("race", [=] { races<<<2, 2>>>(c); });'
rejected "n = 33\..*crashed: Aborted" 'if (n == 33) abort();'
rejected "device-pointer.*c\[0\] = 1;" 'c[0] = 1;'
rejected "input .b. was modified" 'cudaMemset(const_cast<float*>(b), 0, 4);'
rejected "frees memory that is not its own" 'cudaFree(c);'
rejected "n = 31\. debug 31 .*c\[0\] is 0" 'printf("debug %zu\n", n); if (n > 3) cudaMemset(c, 0, 4);'
prelude='int calls;' rejected "leaves something behind" 'if (calls++) cudaMemset(c, 0, 4);'

export LADDER_TIME_LIMIT=0.5
rejected "more lines.*time limit.*endless loop" 'while (true) puts("again");'
((${#output} < 5000))
LADDER_TIME_LIMIT=0.1 rejected "time limit" 'pause();'
prelude='__global__ void spin(float* c) { for (int i = 0;; ++i) { c[0] = i; __syncthreads(); } }' \
  rejected "answer.cu:4: error: in kernel .spin., thread .* time ran out.*endless loop" 'spin<<<1, 1>>>(c);'
LADDER_TIME_LIMIT=soon expect 2 "LADDER_TIME_LIMIT is 'soon'" check
unset LADDER_TIME_LIMIT

echo 'void solve(float* a, float* b, float* c, int n) {}' >answer.cu
expect 1 "no function solve\(float const\*, float const\*, float\*, unsigned long\)" check

cat >answer.cu <<'END'
void solve(const float* a, const float* b, float* c, size_t n) {
  float *x = new float[n], *y = new float[n];
  cudaMemcpy(x, a, 4 * n, cudaMemcpyDefault);
  cudaMemcpy(y, b, 4 * n, cudaMemcpyDefault);
  for (size_t i = 0; i < n; ++i) x[i] += y[i];
  cudaMemcpy(c, x, 4 * n, cudaMemcpyDefault);
}
END
expect 1 "no kernel was launched" check

prelude='__global__ void ptx() { asm("membar.gl;"); }' adding_with 'ptx<<<1, 1>>>();' >answer.cu
expect 0 "PASS on the simulator" check
prelude='__global__ void ptx() { asm("pmevent 1;"); }' adding_with 'ptx<<<1, 1>>>();' >answer.cu
expect 77 "SKIP on the simulator: .*pmevent" check
