# shellcheck shell=bash
# ladder export: prints a lesson as one file that builds with plain nvcc in an empty folder.
# shellcheck source=tools/common.sh
source "${BASH_SOURCE%/*}/../common.sh"

(($#)) || stop 2 "export what? Give a lesson's number or name"
(($# == 1)) || stop 2 "export takes one lesson, and prints it; to keep it: export 11 > FILE.cu"
source=$(find_lesson "$1")
program=$(awk -f "$root/tools/commands/inline_headers.awk" "$source")

# What the Build line needs beyond nvcc, one a line.
packages() {
  local word
  while read -r word; do
    case $word in
      -lcublas | -lcufft | -lcurand | -lcusparse) echo "lib${word#-l}-dev, part of a full CUDA toolkit" ;;
      -lcudnn) echo "libcudnn9-dev-cuda-12 or libcudnn9-dev-cuda-13, to match the toolkit" ;;
      -lEGL) echo "libegl-dev" ;;
      -lOpenGL) echo "libgl-dev and libopengl-dev" ;;
      -lvulkan) echo "libvulkan-dev" ;;
      sndfile) echo "libsndfile1-dev, only for --input: add -DLADDER_WITH_SNDFILE -lsndfile" ;;
      mpi) echo "libopenmpi-dev, only for several ranks: add -ccbin mpicxx -DLADDER_WITH_MPI" ;;
      nccl) echo "libnccl-dev, only for several ranks: add -DLADDER_WITH_NCCL -lnccl" ;;
    esac
  done < <(sed -nE 's,^// (Build|Optional): ,,p' "$source" | tr -s ', ' '\n')
  format_packages "$source"
}

# The files of data/ that the program names, by themselves or by their folder.
data_files() (
  cd "$root" || exit
  for entry in data/*; do
    if [[ $program == *\""${entry#data/}"[\"/]* ]]; then find "$entry" -type f | LC_ALL=C sort; fi
  done
)

print_list() { echo "//   ${1//$'\n'/$'\n'//   }"; }

describe_needs() {
  local packages data
  packages=$(packages) data=$(data_files)
  echo "//"
  echo "// From CUDA Ladder (MIT licence). Save this as ${source##*/}."
  if [[ -n $packages ]]; then
    echo "// Packages, by their Debian and Ubuntu names:"
    print_list "$packages"
  fi
  if [[ -n $data ]]; then
    echo "// Data, to copy from the course. The program looks for data/ in the folder of this file,"
    echo "// of the program and of the run, and in the folders above those:"
    print_list "$data"
  fi
  [[ -n $packages$data ]] || echo "// It needs no other package, and no data file."
}

# The head ends at the first blank line.
printf '%s\n' "${program%%$'\n\n'*}"
describe_needs
printf '\n%s\n' "${program#*$'\n\n'}"
