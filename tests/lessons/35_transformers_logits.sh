#!/usr/bin/env bash
# The tuned kernels give transformers' logits on a seeded GPT-2 124M that transformers wrote.
set -u

skip() {
  echo "skipped: $1"
  exit 77
}

[[ ${LADDER_BACKEND:-gpu} == gpu ]] || skip "a model of this size is too slow on the simulator"
python3 -c 'from importlib.util import find_spec as has; assert has("torch") and has("transformers")' \
  2>/dev/null || skip "this needs python3 with PyTorch and transformers"
"$1" --prompt a --tokens 1 --plain >/dev/null
(($? != 77)) || skip "this needs a GPU"

python3 "$(dirname "$0")/../../tools/compare/compare_gpt2.py" "$1" --tokens 8 || exit 1
