#!/usr/bin/env bash
# errors.sh PROGRAM: each mistake in errors.cu gives the error that the FAQ says it does.
set -euo pipefail
# shellcheck source=tests/expect.sh
source "$(dirname "$0")/../expect.sh"
errors=$1

"$errors" none # status 77 with no GPU

refused='invalid argument \(cudaErrorInvalidValue\)'
refused+='|invalid configuration argument \(cudaErrorInvalidConfiguration\)'
expect 1 'invalid argument \(cudaErrorInvalidValue\)' "$errors" long-copy
for mistake in symbol-address symbol-name symbol-allocated; do
  expect 1 'invalid device symbol \(cudaErrorInvalidSymbol\)' "$errors" $mistake
done
expect 0 cudaSuccess "$errors" symbol-right
expect 1 "$refused" "$errors" large-block
expect 1 "$refused" "$errors" empty-grid
expect 1 'an illegal memory access was encountered \(cudaErrorIllegalAddress\)' "$errors" null-pointer
expect 1 'misaligned address \(cudaErrorMisalignedAddress\)' "$errors" odd-offset

if [[ $LADDER_BACKEND == cpu ]]; then
  expect 1 'errors.cu:[0-9]+: error: out-of-bounds' "$errors" overrun
  expect 1 'errors.cu:[0-9]+: error: race' "$errors" one-barrier
fi
