#!/usr/bin/env bash
# no_kernel_image.sh NVCC...: SASS for another major number does not run; -arch=native cures it.
set -euo pipefail
here=$(dirname "$0")
# shellcheck source=tests/expect.sh
source "$here/../expect.sh"

"$@" -std=c++17 -arch=native "$here/errors.cu" -o native
./native none # status 77 with no GPU

other=80
if [[ $(nvidia-smi --query-gpu=compute_cap --format=csv,noheader) == 8.* ]]; then other=90; fi
"$@" -std=c++17 "-gencode=arch=compute_$other,code=sm_$other" "$here/errors.cu" -o foreign
expect 1 'no kernel image is available for execution on the device \(cudaErrorNoKernelImageForDevice\)' \
  ./foreign none
