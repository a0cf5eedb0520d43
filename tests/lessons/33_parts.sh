#!/usr/bin/env bash
# A part of lesson 33 does only its own work, and refuses the options of the others.
set -u
lesson=$1
# shellcheck source=tests/expect.sh
source "${BASH_SOURCE%/*}/../expect.sh"

expect 2 "orbits does not use --size" "$lesson" --part orbits --size 100
expect 2 "nbody does not use --convergence" "$lesson" --part nbody --convergence errors.svg
expect 2 "monte_carlo does not use --matrix" "$lesson" --part monte_carlo --matrix m.mtx

rm -rf ladder-output
"$lesson" --quick --size 5 --part pairs --json pairs.json >/dev/null 2>&1
(($? == 77)) && exit 77
expect 0 "^ ?$" ls ladder-output/33

# Steps that skip half of the arithmetic claim no flops, and follow the best one that skips none.
expect 0 "nbody_pairs.*mass folded into lengths.*each pair once" cat pairs.json
expect 1 "" grep -E 'FLOP|flops|"nbody"' pairs.json

expect 0 "0 failed" "$lesson" --quick --part monte_carlo
expect 0 "^convergence.svg $" ls ladder-output/33
expect 0 "^Monte Carlo $" grep -oE 'Monte Carlo|Conjugate' ladder-output/33/convergence.svg
