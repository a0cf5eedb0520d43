#!/usr/bin/env bash
# Each bug of lesson 29 must be caught by the tool that the table on its page names.
set -uo pipefail
# shellcheck source=tests/lessons/sanitizer_attaches.sh
source "${BASH_SOURCE%/*}/sanitizer_attaches.sh"

lesson=$1
page=$(dirname "$0")/../../docs/lessons/29_debugging_best_practices.md
backend=${LADDER_BACKEND:-gpu}

# What compute-sanitizer must say, so that some other complaint cannot pass for it.
declare -A reports=(
  ["out-of-bounds"]='Invalid __global__ write'
  ["misaligned"]='is misaligned'
  ["uninitialized"]='Uninitialized __global__ memory read'
  ["shared-race"]='Race reported between'
  ["missing-barrier"]='Race reported between'
  ["shared-size"]='Invalid __shared__ (write|read)'
  ["leak"]='Leaked 4,?000 bytes'
  ["bad-launch"]='Program hit cudaErrorInvalid'
  ["host-pointer"]='Invalid __global__ read'
  ["shallow-copy"]='Invalid __global__ read'
  ["by-reference"]='Invalid __global__ read'
  ["sticky-error"]='Invalid __global__ write'
)

skip() {
  echo "skipped: $1"
  exit 77
}

failures=0 caught=0
# expect BUG STATUS PATTERN COMMAND...
expect() {
  local bug=$1 wanted=$2 pattern=$3 status
  shift 3
  "$@" --bug "$bug" >"$bug.txt" 2>&1 </dev/null
  status=$?
  skip_unless_attached "$(<"$bug.txt")"
  if grep -q 'lets kernels use any host memory' "$bug.txt"; then
    echo "$bug: not a fault on this system"
  elif [[ $status == "$wanted" ]] && grep -Eq "$pattern" "$bug.txt"; then
    echo "$bug: caught"
    caught=$((caught + 1))
  else
    echo "$bug: FAIL: expected status $wanted and '$pattern', got status $status and:"
    head -n 20 "$bug.txt"
    failures=$((failures + 1))
  fi
}

if [[ $backend == gpu ]]; then
  PATH=$PATH:/usr/local/cuda/bin
  command -v compute-sanitizer >/dev/null || skip "compute-sanitizer is not installed"
  "$lesson" --quick --no-bugs >fixes.txt 2>&1
  [[ $? != 77 ]] || skip "$(tail -n 1 fixes.txt)"
  expect late-free 1 cudaErrorCudartUnloading "$lesson"
fi

while IFS='|' read -r _ bug _ _ tool kind _; do
  bug=${bug// /} kind=${kind// /}
  read -ra tool_options <<<"$tool"
  if [[ $backend == cpu && -n $kind ]]; then
    expect "$bug" 1 "29_debugging_best_practices\.cu:[0-9]+: error: $kind:" "$lesson"
  elif [[ $backend == gpu && ${#tool_options[@]} -gt 0 ]]; then
    # The lesson's own status may take the place of the tool's, so both are 1.
    expect "$bug" 1 "^=====.*${reports[$bug]}" \
      compute-sanitizer --error-exitcode 1 --tool "${tool_options[@]}" "$lesson"
  fi
done < <(grep '^| `' "$page" | tr -d '`')

[[ $failures == 0 && $caught -gt 0 ]]
