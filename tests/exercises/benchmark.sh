#!/usr/bin/env bash
# Seconds from saving an answer to its verdict under `./ladder watch --cpu`, for each exercise that
# the simulator grades, or those named. A right answer is the slow case, since it runs every size.
set -euo pipefail
LADDER_WORK_DIR=$(mktemp -d)
export LADDER_WORK_DIR LADDER_NO_NVCC=1
# shellcheck source=tools/common.sh
source "$(dirname "$0")/../../tools/common.sh"
trap 'rm -rf "$work"' EXIT

# Reads the watcher's output up to a line that matches.
await() { while read -r line <&3; do [[ ! $line =~ $1 ]] || return 0; done; }

"$root/tools/runner.sh" prepare cpu
names=("$@")
(($#)) || mapfile -t names < <(awk -F'\t' '!$2 { print $1 }' "$builds/cpu/exercises.txt")
for name in "${names[@]}"; do
  "$root/ladder" solution "$name" >"$work/right"
  exec 3< <(exec "$root/ladder" watch "$name" --cpu 2>/dev/null)
  watcher=$!
  await "Each save is graded"
  start=$(date +%s%N)
  cp "$work/right" "$work/$name.cu"
  await "^(PASS|FAIL|SKIP)"
  milliseconds=$((($(date +%s%N) - start) / 1000000))
  printf '%d.%02d %s %s\n' $((milliseconds / 1000)) $((milliseconds % 1000 / 10)) "${line%% *}" "$name"
  # Once it has built the next exercise's grader, it can be stopped with nothing half done.
  await "Each save is graded|You have passed"
  kill "$watcher" 2>/dev/null || true
done | sort -n | awk '{ print; seconds[NR] = $1 }
  END { print "median", seconds[int((NR + 1) / 2)], "s, slowest", seconds[NR], "s, of", NR }'
