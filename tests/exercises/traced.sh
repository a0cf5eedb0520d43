#!/usr/bin/env bash
# `check --trace` shows the failing case, in the learner's own file.
set -euo pipefail
# shellcheck source=tests/exercises/runner_setup.sh
source "$(dirname "$0")/runner_setup.sh"

# It is wrong only past 256 elements, so earlier cases pass.
answer='<!--"mine.cu'
adding_with 'if (n > 256) touch<<<1, 1>>>(c + n);' |
  sed '1i __global__ void touch(float* place) { *place = 0; }' >"$answer"
check() { runner check vector_add --cpu --file "$answer" "$@"; }

expect 2 "needs the name of a page" check --trace "$answer"
expect 2 "cannot write the trace" check --trace missing/run.html
ln -s -- "$answer" link.html
expect 2 "is your answer" check --trace link.html
expect 2 "does not go with" runner check vector_add --gpu-only --trace run.html

expect 1 "failing case is (n = [0-9]+)\..* add --trace run.html" check
expect 1 "Open run.html .* the case ${BASH_REMATCH[1]}\." check --trace run.html
expect 0 '"launchCount":2,' grep -o '"launchCount":[0-9]*,' run.html
expect 0 '"kind":"out-of-bounds"' grep -o '"findings":.\{40\}' run.html
expect 0 '^ ?1 ?$' grep -cF '{"name":"\u003c!--\u0022mine.cu","text":' run.html
expect 1 "" grep -q ladder_answer run.html

echo "not C++" >"$answer"
expect 1 "There is no trace" check --trace other.html
[[ ! -e other.html ]]
