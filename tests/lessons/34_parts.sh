#!/usr/bin/env bash
# A part of lesson 34 does only its own work, and refuses the options of the others.
set -u
lesson=$1
# shellcheck source=tests/expect.sh
source "${BASH_SOURCE%/*}/../expect.sh"

expect 2 "stereo does not use --cloud" "$lesson" --part stereo --cloud cloud.ply
expect 2 "mapping does not use --budget" "$lesson" --part mapping --budget 10
expect 2 "loop does not use --map" "$lesson" --part loop --map a.map --scenarios a.scen

"$lesson" --quick --size 40 >/dev/null 2>&1
(($? == 77)) && exit 77
rm -rf whole && mv ladder-output/34 whole

# part NAME FILE: alone, it writes just that file, as the whole lesson does.
part() {
  rm -rf ladder-output
  expect 0 "0 failed" "$lesson" --quick --size 40 --part "$1"
  expect 0 "^$2 $" ls ladder-output/34
  expect 0 "" cmp "whole/$2" "ladder-output/34/$2"
}
part stereo depth.png
part mapping cloud.ply
part planning path.png

rm -rf ladder-output
expect 0 "[)] perception, .* mapped memory" "$lesson" --quick --size 40 --part loop
expect 0 "^ ?$" ls ladder-output/34

# Disparities need no camera.
printf 'P5 33 9 255\n%297s' "" >wall.pgm
expect 0 "wrote wall.png" "$lesson" --part stereo --left wall.pgm --right wall.pgm --depth wall.png
