#!/usr/bin/env bash
# A symmetric positive definite matrix is solved. Any other gives status 2 and the reason.
set -u
lesson=$1
# shellcheck source=tests/expect.sh
source "$(dirname "$0")/../expect.sh"

# matrix SYMMETRY LINES...
matrix() { printf '%s\n' "%%MatrixMarket matrix coordinate real $1" "${@:2}" >m.mtx; }

matrix general "2 3 1" "1 1 1"
expect 2 "2 x 3, not square" "$lesson" --matrix m.mtx
matrix general "2 2 3" "1 1 4" "2 2 4" "1 2 1"
expect 2 "entry .1, 2. is 1, but .2, 1. is 0" "$lesson" --matrix m.mtx
matrix symmetric "2 2 1" "1 1 4"
expect 2 "diagonal entry 2 is 0" "$lesson" --matrix m.mtx
expect 2 "both name m.mtx" "$lesson" --matrix m.mtx --convergence m.mtx
expect 2 "pass --matrix or --orbits" "$lesson" --matrix m.mtx --orbits orbits.svg

matrix symmetric "3 3 5" "1 1 4e200" "2 2 5e200" "3 3 9e200" "2 1 -1e200" "3 2 2e200"
"$lesson" --matrix m.mtx >/dev/null 2>&1
(($? == 77)) && exit 77
expect 0 "3 rows, 7 non-zeros.* Jacobi: 3 iterations.* no preconditioner: 3 iterations" \
  "$lesson" --matrix m.mtx --compare
expect 0 "</svg>" cat ladder-output/33/convergence.svg
expect 2 "more than --iterations 1" "$lesson" --matrix m.mtx --iterations 1

# Its eigenvalues are 3 and -1, and A * ones meets only the first.
matrix symmetric "2 2 3" "1 1 1" "2 2 1" "2 1 2"
expect 2 "p . A p is not positive" "$lesson" --matrix m.mtx
matrix symmetric "3 3 5" "1 1 1" "2 2 2" "3 3 1" "2 1 -1" "3 2 -1"
expect 2 "not positive|singular" "$lesson" --matrix m.mtx --iterations 200
