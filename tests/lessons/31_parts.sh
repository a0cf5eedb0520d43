#!/usr/bin/env bash
# A part of lesson 31 does only its own work, and refuses the options of the others.
set -u
lesson=$1
# shellcheck source=tests/expect.sh
source "${BASH_SOURCE%/*}/../expect.sh"

expect 2 "direct does not use --output" "$lesson" --part direct --output digits.png
expect 2 "tuning does not use --input" "$lesson" --part tuning --input photo.png
expect 2 "pass --input or --size" "$lesson" --input photo.png --size 2

rm -rf ladder-output
"$lesson" --quick --size 1 --part direct >steps.txt 2>&1
(($? == 77)) && exit 77
expect 0 "^direct direct $" grep -oE 'direct|WMMA|split|wrote' steps.txt
expect 0 "0 failed" cat steps.txt
expect 0 "^ ?$" ls ladder-output/31

expect 0 "[)] Digits that .* 1 of 1 are right" "$lesson" --quick --size 1 --part classify
expect 0 "^classified.png $" ls ladder-output/31
