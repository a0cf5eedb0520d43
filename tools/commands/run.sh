# shellcheck shell=bash
# ladder run: builds and runs one lesson or file.
# shellcheck source=tools/common.sh
source "${BASH_SOURCE%/*}/../common.sh"

backend="" wanted=""
choose() {
  [[ -z $backend || $backend == "$1" ]] || stop 2 "--gpu does not go with --cpu or --profile"
  backend=$1
}
while (($#)); do
  case $1 in
    --cpu | --gpu) choose "${1#--}" ;;
    --profile) choose cpu && export CUDASIM_PROFILE=1 ;;
    --) shift && break ;;
    -*) stop 2 "unknown option $1; a program's own options go after --, as in: run 5 -- --quick" ;;
    *) [[ -z $wanted ]] || stop 2 "run takes one lesson or file; its arguments go after --" ;;&
    *) wanted=$1 ;;
  esac
  shift
done
[[ -n $wanted ]] || stop 2 "run what? Give a lesson's number or name, or a .cu file"

if [[ -f $wanted && $wanted == *.cu ]]; then
  source=$wanted is_lesson=false
else
  source=$(find_lesson "$wanted") is_lesson=true
fi
name=$(basename "$source" .cu)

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
tree=$builds/$backend
configure "$tree" "$backend"
export_commit

if $is_lesson; then
  problem=$(lesson_problem "$tree" "$name")
  [[ -z $problem ]] || stop 77 "$name cannot run here. It $problem"
  build "$tree" "$name" || exit 1
  exec "$tree/bin/$name" "$@"
fi

if [[ $backend == cpu ]]; then
  build "$tree" cudasim || exit 1
  compiler=("$tree/bin/cudasim")
else
  mapfile -t compiler <"$tree/nvcc-command.txt"
fi
# Take the flags from the file's Build line, if it has one, and link the libraries that it includes.
mapfile -t flags < <(
  grep -m1 '^// Build:' "$source" | grep -oE ' (-l|-D|-rdc|--ext|--expt|--use)[^ ]*' | cut -c2-
  sed -nE 's/^ *# *include *[<"](cublas|cufft|curand|cusparse|cudnn)(_v2)?\.h.*/-l\1/p' "$source"
)
if $reads_sound && has_package libsndfile1-dev; then flags+=(-DLADDER_WITH_SNDFILE -lsndfile); fi
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
status=0
"${compiler[@]}" "$source" "${flags[@]}" -o "$scratch/$name" >&2 || status=$?
((status == 0)) || exit $((status == 77 ? 77 : 1))
"$scratch/$name" "$@"
