#!/usr/bin/env bash
# Where concurrent managed access is missing, as under WSL, the hints are skipped and the rest runs.
set -u
# shellcheck source=tests/expect.sh
source "${BASH_SOURCE%/*}/../expect.sh"

[[ $LADDER_BACKEND == cpu ]] || exit 77
CUDASIM_CONCURRENT_MANAGED=0 expect 0 \
  "moved at launch and sync [0-9.% ]+ PASS prefetch to the GPU skipped: hints need .* 0 failed" "$1"
