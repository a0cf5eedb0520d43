#!/usr/bin/env bash
# A part run alone does no other part's work, and refuses the options that it would ignore.
set -u
# shellcheck source=tests/expect.sh
source "$(dirname "$0")/../expect.sh"
lesson=$1

expect 2 "--logits" "$lesson" --part attention --logits logits.f32
expect 2 "--size" "$lesson" --part decoding --size 64
expect 2 "needs mpirun" "$lesson" --part gpus --prompt And

# The headings of the experiments and sections that a run printed, by their first words.
headings() {
  "$lesson" --quick "$@" | grep -o -E '^(attention|gemv_chain|generate|decode|Tensor)\b' | xargs
}

"$lesson" --part gpus >/dev/null
(($? != 77)) || exit 0
expect 0 "^ *attention *$" headings --part attention --size 2
expect 0 "^ *Tensor *$" headings --part gpus
expect 0 "^ *generate *$" headings --part decoding --prompt And --tokens 1 --plain
