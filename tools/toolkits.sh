# shellcheck shell=bash
# Installs CUDA toolkits and other tools side by side, for CI and tools/compatibility.sh.
# Source it after common.sh.

# shellcheck disable=SC2154 # common.sh sets builds
toolkits=$(realpath -m "${LADDER_TOOLKITS:-$builds/toolkits}")
nvcc_packages=(cuda-nvcc-tools cuda-nvcc-impl cuda-cudart-dev cuda-cccl)

# from_conda_forge NAME PACKAGE...: installs them once, into a folder of their own.
from_conda_forge() {
  local unfinished=$toolkits/$1.unfinished
  if [[ -d $toolkits/$1/bin && ! -e $unfinished ]]; then return; fi
  command -v micromamba >/dev/null || stop 77 "micromamba is needed, to install: ${*:2}"
  say "installing $1 from conda-forge"
  mkdir -p "$toolkits" && touch "$unfinished"
  micromamba create -q -y -p "$toolkits/$1" -c conda-forge "${@:2}" >&2 ||
    stop 77 "micromamba could not install: ${*:2}"
  rm "$unfinished"
}

# from_wheels FOLDER WHEEL...: adds the headers and libraries of NVIDIA's wheels to a toolkit.
from_wheels() {
  local unpacked=$1/wheels library name headers
  python3 -m pip install -q --no-deps --upgrade --target "$unpacked" "${@:2}" >&2 ||
    stop 77 "pip could not install: ${*:2}"
  for library in "$unpacked"/nvidia/*/lib/*.so.*; do
    name=${library##*/}
    mv "$library" "$1/lib"
    ln -sf "$name" "$1/lib/${name%.*}"
  done
  # A wheel at a time: each holds an __init__.py, and one cp refuses to write a name twice.
  for headers in "$unpacked"/nvidia/*/include; do cp -r "$headers" "$1"; done
  rm -r "$unpacked"
}

# install_cuda VERSION, with every NVIDIA library that a lesson uses. "13" means the newest 13.x.
install_cuda() {
  local packages=("cuda-version=$1" "${nvcc_packages[@]}" libcublas-dev cudnn nccl)
  if [[ $1 != 12.0 ]]; then
    from_conda_forge "cuda-$1" "${packages[@]}" cuda-nvtx-dev lib{cufft,curand,cusparse}-dev
    return
  fi
  # Not every mirror of conda-forge keeps 12.0's other libraries. These are the same releases.
  from_conda_forge cuda-12.0 "${packages[@]}"
  local target
  target=$(echo "$toolkits"/cuda-12.0/targets/*)
  # The folder of wheels goes last, so it marks an install that did not finish.
  [[ -d $target/include/nvtx3 && ! -e $target/wheels ]] ||
    from_wheels "$target" nvidia-{cufft-cu12==11.0.0.21,curand-cu12==10.3.1.50} \
      nvidia-{cusparse-cu12==12.0.0.76,nvjitlink-cu12==12.0.76,nvtx-cu12==12.0.76}
}

use_cuda() {
  export CUDACXX=$toolkits/cuda-$1/bin/nvcc CUDNN_ROOT=$toolkits/cuda-$1 NCCL_ROOT=$toolkits/cuda-$1
}
