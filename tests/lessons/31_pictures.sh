#!/usr/bin/env bash
# The network sees a picture as a viewer shows it: upright, and on white where it is clear.
set -u
lesson=$1
# shellcheck source=tests/expect.sh
source "${BASH_SOURCE%/*}/../expect.sh"
command -v python3 >/dev/null || { echo "needs python3" && exit 77; }
draw() { python3 "${BASH_SOURCE%/*}/draw_png.py" "$@"; }

printf '%s\n' ...... .####. ....#. ...#.. ..#... ...... >seven.txt
draw 1 <seven.txt >on_white.png
tr . - <seven.txt | draw 1 >on_clear.png
tac seven.txt | draw 4 >upside_down.png

"$lesson" --quick --input on_white.png --output expected.png
status=$?
((status == 0)) || exit "$status"
for picture in on_clear.png upside_down.png; do
  expect 0 "" "$lesson" --quick --input "$picture" --output seen.png
  expect 0 "" cmp seen.png expected.png
done
