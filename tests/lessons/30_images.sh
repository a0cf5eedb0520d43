#!/usr/bin/env bash
# Lesson 30 refuses a bad image or option, and filters tiny, grey and 16-bit images, and runs by parts.
set -u
# shellcheck source=tests/expect.sh
source "$(dirname "$0")/../expect.sh"
lesson=$1

printf 'P6 2 2 255\nabc' >short.ppm
echo 'P1 1 1 0' >dot.pbm
echo 'P2 4 2 255  0 51 102 255  255 102 51 0' >shallow.pgm
echo 'P2 4 2 65535  0 13107 26214 65535  65535 26214 13107 0' >deep.pgm

expect 2 'cannot read' "$lesson" --input missing.png
expect 2 'cut off' "$lesson" --input short.ppm
expect 2 'above --high' "$lesson" --low 200 --high 100
expect 2 'too large' "$lesson" --size 46341x46341
expect 2 'both name' "$lesson" --input ladder-output/30/grey.png
expect 2 'cut off' "$lesson" --part edges --input short.ppm
expect 2 'blur does not use --edges' "$lesson" --part blur --edges edges.png
expect 2 'filters does not use --low' "$lesson" --part filters --low 10

"$lesson" --size 8 --input dot.pbm >/dev/null 2>&1
(($? == 77)) && exit 77

echo "the user's own" >grey.png
expect 0 '1x1 ladder-output/30/blurred.png PASS' "$lesson" --size 8 --input dot.pbm
expect 0 "^the user's own $" cat grey.png
expect 0 PNG head -c 4 ladder-output/30/grey.png
expect 0 '0 failed' "$lesson" --size 8 --input shallow.pgm --overview shallow.png
expect 0 '0 failed' "$lesson" --size 8 --input deep.pgm --overview deep.png
expect 0 '' cmp shallow.png deep.png

# part NAME EXPERIMENTS FILES: alone, it runs just these, and writes what the whole lesson does.
"$lesson" --size 8 --input shallow.pgm >/dev/null && rm -rf whole && mv ladder-output/30 whole
part() {
  rm -rf ladder-output
  expect 0 '0 failed' "$lesson" --size 8 --input shallow.pgm --part "$1"
  expect 0 "^$2 $" sed -n 's/, 8x8 .*//p' <<<"$output"
  expect 0 "^$3 $" ls ladder-output/30
  for file in $3; do
    [[ $file == overview.png ]] || expect 0 '' cmp "whole/$file" "ladder-output/30/$file"
  done
}
part blur gaussian 'blurred.png overview.png'
part filters 'median equalise' 'equalised.png grey.png median.png overview.png'
part edges 'canny_ridges canny_hysteresis' 'edges.png overview.png sobel.png'
