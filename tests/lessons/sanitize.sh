#!/usr/bin/env bash
# sanitize.sh TOOL PROGRAM [ARGUMENT...]: the program passes, and compute-sanitizer finds nothing.
set -u
# shellcheck source=tests/lessons/sanitizer_attaches.sh
source "${BASH_SOURCE%/*}/sanitizer_attaches.sh"

if ! command -v compute-sanitizer >/dev/null || ! nvidia-smi -L &>/dev/null; then
  echo "needs a GPU and compute-sanitizer"
  exit 77
fi
options=(--tool "$1" --error-exitcode 1 --print-limit 3)
if [[ $1 == memcheck ]]; then options+=(--leak-check full); fi
# racecheck flags kernels inside cuSPARSE and cuBLASLt themselves, whose results are right.
if [[ $1 == racecheck ]]; then
  options+=(--kernel-name-exclude kns=ZN8cusparse --kernel-name-exclude kns=nvjet)
fi
output=$(compute-sanitizer "${options[@]}" "${@:2}" 2>&1)
status=$?
echo "$output"
skip_unless_attached "$output"
# Only memcheck can follow kernels that launch kernels.
[[ $output != *"Dynamic Parallelism is not supported by the selected tool"* ]] || exit 77
exit "$status"
