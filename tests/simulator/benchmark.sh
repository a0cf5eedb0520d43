#!/usr/bin/env bash
# Measures one simulator, or several side by side, with all checks on. Nothing here passes or fails.
set -euo pipefail
(($#)) || { echo "usage: $0 CUDASIM..." >&2; exit 2; }
here=$(dirname "$0")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

measure() { printf '  %-43s%s\n' "$1" "$("$scratch/benchmark" "${@:2}")"; }
edit_to_result() {
  "$cudasim" "$here/findings/race_in_block.cu" -o "$scratch/races"
  "$scratch/races" 2>/dev/null || true
}
TIMEFORMAT='%2R s'
for cudasim; do
  echo "$cudasim"
  "$cudasim" "$here/benchmark.cu" -o "$scratch/benchmark"
  measure "vector add, 4 Mi elements" add $((1 << 22)) $((1 << 22))
  measure "vector add, 64 Ki elements, 64 Ki threads" add $((1 << 16)) $((1 << 16))
  measure "vector add, 64 Ki elements, 64 Mi threads" add $((1 << 16)) $((1 << 26))
  measure "tiled 256 x 256 x 256 product" product 256 $((256 * 256))

  printf '  %-43s' "edit to result, with findings"
  { time edit_to_result; } 2>&1
done
