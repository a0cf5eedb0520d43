#!/usr/bin/env bash
# The chooser's paths that need more values than the lesson's own awkward sizes have.
set -euo pipefail

# On the simulator: blocks that stay for several rows, clusters that do, and a row too long to hold.
for size in 200x1025 41x14501 1x500001; do
  "$1" --quick --part chooser --size "$size"
done
