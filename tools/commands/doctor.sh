# shellcheck shell=bash
# ladder doctor: what this machine has, what it can run, and the fix for what it cannot.
# It installs nothing.
# shellcheck source=tools/common.sh
source "${BASH_SOURCE%/*}/../common.sh"

(($# == 0)) || stop 2 "doctor takes no arguments"
row() { printf '  %-31s %s\n' "$1" "$2"; }
first_line() { "$@" 2>/dev/null | sed -n 1p; }

# For each backend, why it can run nothing, or empty.
declare -A obstacle=([gpu]="" [cpu]="")

echo "Machine"
if has_gpu; then
  while read -r gpu; do row "GPU" "$gpu"; done < <(
    nvidia-smi --query-gpu=name,compute_cap,memory.total --format=csv,noheader
  )
  row "driver" "$(first_line nvidia-smi --query-gpu=driver_version --format=csv,noheader)"
else
  obstacle[gpu]="needs an NVIDIA GPU and its driver"
  row "GPU and driver" "none: $(nvidia-smi 2>&1 | sed -n '1{s/.*command not found/no nvidia-smi/;p}' || true)"
fi
if nvcc=$(find_nvcc); then
  row "toolkit" "CUDA $("$nvcc" --version | sed -n 's/.*release \([0-9.]*\).*/\1/p') ($nvcc)"
  driver_knows=$(nvidia-smi 2>/dev/null | sed -n 's/.*CUDA Version: \([0-9]*\).*/\1/p' || true)
  toolkit_major=$("$nvcc" --version | sed -n 's/.*release \([0-9]*\).*/\1/p')
  if ((${driver_knows:-999} < ${toolkit_major:-0})); then
    obstacle[gpu]="needs a driver for CUDA $toolkit_major: update it, or install CUDA $driver_knows"
  fi
else
  obstacle[gpu]=${obstacle[gpu]:-"needs the CUDA toolkit: install it, or set CUDACXX to its nvcc"}
  row "toolkit" "missing: install CUDA 12 or later, or set CUDACXX to its nvcc"
fi
row "host compiler" "$(first_line "${CUDAHOSTCXX:-${CXX:-c++}}" --version || echo "missing: install g++")"
obstacle[cpu]=$(clang_problem)
row "clang" "$([[ -z ${obstacle[cpu]} ]] && first_line "$(find_clang)" --version || echo "the simulator ${obstacle[cpu]}")"
row "CMake" "$(first_line cmake --version || echo "missing: install cmake")"
if ! has_package cmake || ! has_package g++; then
  stop 77 "nothing can be built yet; ./ladder test installs what is missing"
fi

if ! configure "$builds/cpu" cpu; then
  obstacle[cpu]="needs the CMake error above put right"
fi
libraries=$builds/cpu/libraries.txt
if has_nvcc; then
  if configure "$builds/gpu" gpu; then
    libraries=$builds/gpu/libraries.txt
    row "architectures" "$(sed -n 's/^-- GPU architectures: //p' "$builds/gpu/configure.log")"
    if grep -q "No usable GPU" "$builds/gpu/configure.log"; then
      obstacle[gpu]=${obstacle[gpu]:-"needs a toolkit that supports this GPU: see the warning above"}
    fi
  else
    obstacle[gpu]="needs the CMake error above put right"
  fi
fi

echo "Folders"
row "builds" "$builds"
row "your answers" "$work"

echo "Libraries"
if [[ -f $libraries ]]; then
  while IFS=$'\t' read -r library place; do row "$library" "$place"; done <"$libraries"
fi
for package in python3-pip libgtest-dev nlohmann-json3-dev libcli11-dev libarchive-dev; do
  row "$package" "$(has_package "$package" && echo found || echo "missing: install $package")"
done

echo "Lessons"
while read -r source; do
  name=$(basename "$source" .cu)
  on_gpu=${obstacle[gpu]:-$(lesson_problem "$builds/gpu" "$name")}
  on_cpu=${obstacle[cpu]:-$(lesson_problem "$builds/cpu" "$name")}
  if [[ -z $on_gpu ]]; then
    row "$name" "runs on the GPU"
  elif [[ -z $on_cpu ]]; then
    row "$name" "runs on the simulator; a real run $on_gpu"
  elif [[ $on_cpu == *GPU* || $on_cpu == "$on_gpu" ]]; then
    row "$name" "cannot run: it $on_gpu"
  else
    row "$name" "cannot run: it $on_gpu; the simulator $on_cpu"
  fi
done < <(lesson_sources)
