#!/usr/bin/env bash
# host_function.sh NVCC...: nvcc refuses a host function in a kernel in the words that the FAQ
# quotes, and accepts the FAQ's cures.
set -euo pipefail
here=$(dirname "$0")
# shellcheck source=tests/expect.sh
source "$here/../expect.sh"
nvcc=("$@")

# compile SED_EDIT [FLAG...]
compile() {
  sed "$1" "$here/host_function.cu" >edited.cu
  "${nvcc[@]}" -std=c++17 -ptx edited.cu "${@:2}"
}

# refused WORDS SED_EDIT
refused() {
  expect 0 "" grep -F "$1" "$here/../../docs/faq.md"
  if compile "$2" >errors.txt 2>&1; then
    echo "nvcc accepts the edit $2"
    exit 1
  fi
  expect 0 "" grep -F "error: $1" errors.txt
}

expect 0 "" compile ""
refused 'calling a __host__ function' 's/^__host__ __device__ //'
refused 'calling a constexpr __host__ function' 's/= min/= std::min/'
expect 0 "" compile 's/= min/= std::min/' --expt-relaxed-constexpr
