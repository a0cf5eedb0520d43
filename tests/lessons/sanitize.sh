#!/usr/bin/env bash
# sanitize.sh TOOL PROGRAM [ARGUMENT...]: the program passes, and compute-sanitizer finds nothing.
set -u
# shellcheck source=tests/lessons/sanitizer_attaches.sh
source "${BASH_SOURCE%/*}/sanitizer_attaches.sh"

if ! command -v compute-sanitizer >/dev/null || ! nvidia-smi -L &>/dev/null; then
  echo "needs a GPU and compute-sanitizer"
  exit 77
fi
case $1 in
  memcheck) options=(--error-exitcode 1 --print-limit 3 --leak-check full) ;;
  # racecheck flags kernels inside cuSPARSE and cuBLASLt themselves, whose results are right.
  # cuBLASLt's crash it if they are left out, so every report is printed, and read below.
  racecheck) options=(--print-limit 0 --kernel-name-exclude kns=ZN8cusparse) ;;
  *) options=(--error-exitcode 1 --print-limit 3) ;;
esac
output=$(compute-sanitizer --tool "$1" "${options[@]}" "${@:2}" 2>&1)
status=$?
echo "$output"
skip_unless_attached "$output"
# Only memcheck can follow kernels that launch kernels.
[[ $output != *"Dynamic Parallelism is not supported by the selected tool"* ]] || exit 77
! grep -E '^=+ (Error|Warning|Internal)| access at ' <<<"$output" | grep -qv ' access at nvjet_' || exit 1
exit "$status"
