#!/usr/bin/env bash
# A toolkit installs at the first try and only once, and an install that broke off is done again.
# shellcheck source=tests/build/setup.sh
source "${BASH_SOURCE%/*}/setup.sh"
export LADDER_TOOLKITS=$scratch/toolkits root
target=$LADDER_TOOLKITS/cuda-12.0/targets/x86_64-linux

# As the scripts call it: stopping at the first error.
install_oldest() {
  # shellcheck disable=SC2016 # for the inner shell
  bash -euc 'source "$root/tools/common.sh"; source "$root/tools/toolkits.sh"; install_cuda 12.0'
}

# Each stand-in leaves its files, then ends with the status in $1.
fake_micromamba() {
  fake micromamba "mkdir -p '$LADDER_TOOLKITS/cuda-12.0/bin' '$target/include' '$target/lib'; exit $1"
}
fake_pip() {
  fake python3 "for wheel in cufft nvtx; do
    mkdir -p '$target/wheels/nvidia/'\$wheel && cd '$target/wheels/nvidia/'\$wheel && mkdir -p include lib
    touch include/__init__.py include/\$wheel.h lib/lib\$wheel.so.1
  done
  mkdir -p include/nvtx3; exit $1"
}

fake_micromamba 1
fake_pip 0
expect 77 "micromamba could not install" install_oldest
expect 77 "micromamba could not install" install_oldest

fake_micromamba 0
expect 0 "installing cuda-12.0" install_oldest
expect 0 "" ls -L "$target"/include/{cufft.h,nvtx.h,nvtx3} "$target"/lib/lib{cufft,nvtx}.so

fake_micromamba 1
fake_pip 1
expect 0 "" install_oldest

mkdir "$target/wheels"
expect 77 "pip could not install" install_oldest
