#!/usr/bin/env bash
# Maps, scenarios and pictures of the user's own: good ones are used, and bad ones give status 2.
set -u
lesson=$1
# shellcheck source=tests/expect.sh
source "$(dirname "$0")/../expect.sh"

printf '%s\r\n' "type octile" "height 3" "width 4" map ".@.." ".T.." "...." >a.map
# scenarios "START_X START_Y GOAL_X GOAL_Y LENGTH"...
scenarios() { { echo "version 1" && printf '0 a.map 4 3 %s\n' "$@"; } >a.scen; }
plan=("$lesson" --map a.map --scenarios a.scen)
# grey WIDTH HEIGHT
grey() { printf 'P5 %d %d 255\n%*s' "$1" "$2" $(($1 * $2)) ""; }
grey 33 9 >left.pgm
grey 9 33 >tall.pgm
camera=(--focal 100 --baseline 0.1)

expect 2 "go together" "$lesson" --map a.map
scenarios "0 0 1 1 2"
expect 2 "a.scen, line 2: the goal .1, 1. is blocked" "${plan[@]}"
expect 2 "both name a.map" "${plan[@]}" --path a.map
expect 2 "go together" "$lesson" --left left.pgm --right left.pgm
expect 2 "33x9, but the right one is 9x33" "$lesson" --left left.pgm --right tall.pgm "${camera[@]}"
expect 2 "pass --map or --depth" "${plan[@]}" --depth depth.png
expect 2 "every needs both" "$lesson" --every 2
expect 2 "not a PNG" "$lesson" --left left.pgm --right a.map "${camera[@]}"

# Cutting the wall's corners would make the last one 5.24.
scenarios "2 2 2 2 0" "2 0 3 1 1.41" "0 0 3 0 6.41421356"
"${plan[@]}" >/dev/null 2>&1
(($? == 77)) && exit 77
expect 0 "3 of 3 scenarios" "${plan[@]}"
expect 0 "2 of 2 scenarios" "${plan[@]}" --every 2
scenarios "0 0 3 0 6.41421000"
expect 1 "line 2 says 6.41421000" "${plan[@]}"

# A blank wall gives no depth, and a robot that sees no ground must not move.
expect 0 "no ground is in sight .* no path" "$lesson" --left left.pgm --right left.pgm "${camera[@]}"
expect 0 "element vertex 0" cat ladder-output/34/cloud.ply
