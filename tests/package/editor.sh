#!/usr/bin/env bash
# editor.sh [--all]: clangd finds no error in a starter or a lesson, and does find a learner's slip.
# Without --all, it tries a few of each.
# shellcheck source=tests/package/setup.sh
source "${BASH_SOURCE%/*}/setup.sh"
skip_without clangd
copy_course "$scratch/my course"
cd "$scratch/my course" || exit 1
mkdir work
for starter in exercises/*/*/starter.cu; do
  folder=$(basename "${starter%/*}")
  cp "$starter" "work/${folder#*_}.cu"
done

# The lines that are named get a test of each editing feature, which is slow and not the point.
check() { clangd --check="$1" --check-lines=1 --log=error; }

files=(work/{hello_threads,batched_wmma,strided_convolution}.cu src/*/{01,06,13}_*.cu)
if [[ ${1:-} == --all ]]; then files=(work/*.cu src/*/[0-9][0-9]_*{.cu,/*.cuh}); fi
failed=0
for file in "${files[@]}"; do
  check "$file" || { echo "clangd finds errors in $file" && failed=1; }
done

sed -i 's/^void solve.*/__global__ void slip(int* out) { *out = threadIdx.w; }\n&/' work/vector_add.cu
expect 3 "no member named 'w'" check work/vector_add.cu
exit "$failed"
