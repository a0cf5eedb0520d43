# shellcheck shell=bash
# ladder run: builds and runs one lesson or file.
# shellcheck source=tools/common.sh
source "${BASH_SOURCE%/*}/../common.sh"

backend="" trace="" wanted=()
choose() {
  [[ -z $backend || $backend == "$1" ]] || stop 2 "--gpu does not go with --cpu, --profile, --trace or --arch"
  backend=$1
}
while (($#)); do
  case $1 in
    --cpu | --gpu) choose "${1#--}" ;;
    --profile) choose cpu && export CUDASIM_PROFILE=1 ;;
    --trace | --trace=*)
      if [[ $1 == --trace ]]; then trace=${2:-} && shift; else trace=${1#*=}; fi
      [[ $trace == *.html ]] || stop 2 "--trace needs the name of a page to write, such as run.html"
      choose cpu
      ;;
    --arch=*) choose cpu && export CUDASIM_ARCH=${1#*=} ;;
    --arch)
      [[ -n ${2:-} ]] || stop 2 "--arch needs a GPU to simulate, such as sm_75"
      choose cpu && export CUDASIM_ARCH=$2
      shift
      ;;
    --) shift && break ;;
    -*) stop 2 "unknown option $1; a program's own options go after --, as in: run 5 -- --quick" ;;
    *) wanted+=("$1") ;;
  esac
  shift
done
((${#wanted[@]})) || stop 2 "run what? Give a lesson's number or name, or a .cu file"

# The first .cu file names the program, and its head says how to build it.
source="" is_lesson=false
if ((${#wanted[@]} == 1)) && ! [[ -f ${wanted[0]} && ${wanted[0]} == *.cu ]]; then
  source=$(find_lesson "${wanted[0]}") is_lesson=true
  wanted=("$source")
fi
for file in "${wanted[@]}"; do
  [[ $file =~ \.(cu|cpp|cc|cxx|c)$ ]] ||
    stop 2 "run takes one lesson, or source files, and '$file' is none; a program's arguments go after --"
  [[ -f $file ]] || stop 2 "there is no file called '$file'"
  if [[ -z $source && $file == *.cu ]]; then source=$file; fi
done
[[ -n $source ]] || stop 2 "none of these is a .cu file: ${wanted[*]}"
name=$(basename "$source" .cu)

if [[ -n $trace ]]; then
  for file in "${wanted[@]}"; do
    [[ ! $trace -ef $file ]] || stop 2 "'$trace' is the source file '$file'; give the trace another name"
  done
  folder=$(dirname -- "$trace")
  [[ -d $folder && -w $folder && ! -d $trace ]] || stop 2 "cannot write the trace to '$trace'"
  CUDASIM_TRACE=$(realpath -s -- "$trace") && export CUDASIM_TRACE
fi

if [[ $backend == cpu ]]; then
  say "simulating $name on the CPU"
elif [[ $backend == gpu ]] || { has_gpu && has_nvcc; }; then
  backend=gpu
  say "running $name on the GPU"
else
  backend=cpu
  say "no $(has_gpu && echo "CUDA toolkit" || echo "NVIDIA GPU") found: simulating $name on the CPU"
fi

mapfile -t packages < <(format_packages "$source")
reads_sound=false
if [[ " $*" == *" --input"* ]] && grep -q '^// Optional:.*sndfile' "$source"; then
  reads_sound=true packages+=(libsndfile1-dev)
fi
install_for "$backend" "${packages[@]}"
if [[ $backend == cpu ]]; then
  check_simulator
  install_for_cccl "${wanted[@]}"
fi
tree=$builds/$backend
configure "$tree" "$backend"
export_commit

# Make and Ninja have one status for all failures, and the simulator's 77 must not get lost.
build_lesson() {
  build "$tree" "$name" 2>&1 | tee "$tree/$name.log" >&2 && return
  grep -q '^cudasim: .* needs \|the simulator does not support' "$tree/$name.log" && return 77 || return 1
}

if $is_lesson; then
  problem=$(lesson_problem "$tree" "$name")
  [[ -z $problem ]] || stop 77 "$name cannot run here. It $problem"
  build_lesson || exit
  exec "$tree/bin/$name" "$@"
fi

if [[ $backend == cpu ]]; then
  build "$tree" cudasim || exit 1
  compiler=("$tree/bin/cudasim")
else
  mapfile -t compiler <"$tree/nvcc-command.txt"
  # As on the simulator, one file's device code may call another's.
  if ((${#wanted[@]} > 1)); then compiler+=(-rdc=true); fi
fi
# Take the flags from the file's Build line, if it has one, and link the libraries that it includes.
mapfile -t flags < <(
  grep -m1 '^// Build:' "$source" | grep -oE ' (-l|-D|-rdc|-?-fmad=|--default-stream=|--ext|--expt|--use)[^ ]*' | cut -c2-
  sed -nE 's/^ *# *include *[<"](cublas|cufft|curand|cusparse|cudnn)(_v2)?\.h.*/-l\1/p' "${wanted[@]}"
)
if $reads_sound && has_package libsndfile1-dev; then flags+=(-DLADDER_WITH_SNDFILE -lsndfile); fi
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
status=0
"${compiler[@]}" "${wanted[@]}" "${flags[@]}" -o "$scratch/$name" >&2 || status=$?
((status == 0)) || exit $((status == 77 ? 77 : 1))
"$scratch/$name" "$@"
