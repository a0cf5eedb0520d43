#!/usr/bin/env bash
# Long sums pass in every step's order of summation, and so does a product taller than grid.y. Every
# kernel that the last step may choose is right, whole and split, and so is a plan of two bands.
set -u
# shellcheck source=tests/expect.sh
source "${BASH_SOURCE%/*}/../expect.sh"

if [[ $LADDER_BACKEND == cpu ]]; then
  shapes=(256x128x64)
  awkward=(7x36x90 5x3x530)
  one_row_too_many=769x256x32
elif nvidia-smi -L &>/dev/null; then
  shapes=(256x128x64 64x64x16384 2097121x1x3)
  awkward=(7x36x90 5x3x530 515x388x1001 300x259x777 3x5x100003)
  one_row_too_many=""
else
  exit 77
fi
for shape in "${shapes[@]}"; do
  expect 0 "sgemm, $shape .* 0 failed" "$1" --quick --size "$shape"
done
for shape in "${awkward[@]}"; do
  expect 0 "sgemm_candidates, $shape .* K in [2-9].* 0 failed" \
    "$1" --quick --part shapes --candidates --size "$shape"
done
if [[ $one_row_too_many ]]; then
  expect 0 "sgemm_shapes.* 768 rows: .* 1 rows: .* 0 failed" \
    "$1" --quick --part shapes --size $one_row_too_many
fi
