#!/usr/bin/env bash
# From the same weights and batches, the losses are PyTorch's, and transformers loads the checkpoint.
set -u

skip() {
  echo "skipped: $1"
  exit 77
}

python3 -c 'from importlib.util import find_spec as has; assert has("torch") and has("transformers")' \
  2>/dev/null || skip "this needs python3 with PyTorch and transformers"
# On so small a model, PyTorch's threads only wait for each other, and for minutes on a busy machine.
OMP_NUM_THREADS=1 python3 "$(dirname "$0")/../../tools/compare/compare_training.py" "$1"
