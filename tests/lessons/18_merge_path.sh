#!/usr/bin/env bash
# The merge path is right wherever rows begin and end among its threads, warps and blocks.
set -u
lesson=$1
# shellcheck source=tests/expect.sh
source "${BASH_SOURCE%/*}/../expect.sh"
[[ $LADDER_BACKEND == cpu ]] || nvidia-smi -L &>/dev/null || exit 77

# multiply COUNTxLENGTH...: a matrix with so many rows of each length, in that order.
multiply() {
  awk -v runs="$*" 'BEGIN {
    for (r = 1; r <= split(runs, run, " "); ++r) {
      split(run[r], part, "x")
      for (i = 0; i < part[1]; ++i) {
        ++rows
        for (col = 1; col <= part[2]; ++col) line[++entries] = rows " " col " " (entries % 7 - 3.5)
      }
    }
    print "%%MatrixMarket matrix coordinate real general\n" rows, 9000, entries
    for (i = 1; i <= entries; ++i) print line[i]
  }' >m.mtx
  echo "rows: $*"
  expect 0 "spmv_file_merge_path.* merge path .* 0 failed, 0 skipped" \
    "$lesson" --quick --part merge_path --matrix m.mtx
}

multiply 1x9000                  # one row through many blocks
multiply 3000x0 1x1 3000x0       # blocks that hold no entry
multiply 2x1407 1x1408 1x0       # a row's end is a block's last step, and then its first
multiply 4x351 1x352 32x10 32x11 # the same for warps and for threads

RANDOM=18
for _ in 1 2 3; do
  runs=(1x1)
  for _ in {1..8}; do runs+=("$((RANDOM % 200))x$((RANDOM % 4))" "1x$((RANDOM % 3000))"); done
  multiply "${runs[@]}"
done
