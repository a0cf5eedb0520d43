#!/usr/bin/env bash
# A learner's way through start, check, hint, solution, list and watch.
set -euo pipefail
# shellcheck source=tests/exercises/runner_setup.sh
source "$(dirname "$0")/runner_setup.sh"
answer=$LADDER_WORK_DIR/vector_add.cu

expect 2 "no exercise is under way" ladder check
expect 2 "no exercise called 'nonsense'" ladder start nonsense
expect 2 "no .*vector_add.cu yet; ./ladder start vector_add" ladder check vector_add
expect 2 "cannot read the file 'absent.cu'" ladder check vector_add --file absent.cu
expect 2 "--file needs" ladder check vector_add --file
expect 2 "unknown option --fast" ladder check vector_add --fast
expect 2 "takes one exercise, and 'matmul' is more" ladder start vector_add matmul
expect 0 "PASS on the simulator" ladder check vector_add --cpu --file "$(solution_of vector_add)"
expect 2 "does not go with" ladder check vector_add --cpu --gpu-only
CUDASIM_CLANG=absent expect 77 "install the package clang" ladder check vector_add --file "$(solution_of vector_add)"
mkdir no-gpu && ln -s /bin/false no-gpu/nvidia-smi
PATH=$PWD/no-gpu:$PATH expect 77 "needs an NVIDIA GPU" ladder check vector_add --gpu-only
[[ ! -e $LADDER_WORK_DIR ]] # grading another file is no progress

# A disk with no room gets no empty answer.
with_no_room() (trap '' XFSZ && ulimit -f 0 && runner "$@")
expect 2 "cannot write .*vector_add.cu" with_no_room start vector_add
expect 0 "^ ?$" find "$LADDER_WORK_DIR" -type f

expect 0 "^01a hello_threads" ladder start
expect 0 "^04a vector_add.*void solve.*Edit my work/vector_add.cu" ladder start vector_add
expect 1 "FAIL.*ladder hint vector_add" ladder check --cpu
expect 0 "Hint 1 of 3.*Ask again" ladder hint
[[ $output != *"Hint 2"* ]]
ladder hint >/dev/null && ladder hint >/dev/null
expect 0 "Hint 1 of 3.*Hint 3 of 3.*That was the last" ladder hint
expect 0 "^basics 01 hello_cuda Hello, CUDA .*vector_add write the kernel started.* 0 of [0-9]+ exercises passed.*with 04a" ladder list
expect 0 "Edit my work/vector_add.cu" ladder start # untouched, so no "earlier answer"

sed 's/<<</<</; s/>>>/>>/' "$(solution_of vector_add)" >slip.cu
expect 1 "three angle brackets" ladder check --cpu --file slip.cu
adding_with "CUDA_CHECK(cudaGetLastError());" >slip.cu
expect 1 "CUDA_CHECK is the lessons' own" ladder check --cpu --file slip.cu

# A narrow terminal gets the same words as a pipe, in lines that fit.
if script -qec true /dev/null </dev/null &>/dev/null; then # a chroot may have no terminals
  script -qec "stty cols 60 && '$source_root/ladder' hint" /dev/null </dev/null | tr -d '\r' >narrow.txt
  [[ $(grep -vE '^(    |That was)' narrow.txt | wc -L) -le 60 && $(ladder hint | wc -L) -gt 60 ]]
  [[ $(tr -d ' \n' <narrow.txt) == "$(ladder hint | tr -d ' \n')" ]]
fi

echo "// my own work" >"$answer"
for command in "start vector_add" "start 4a" start hint solution progress; do
  # shellcheck disable=SC2086 # a command and its argument
  runner $command >/dev/null
  [[ $(<"$answer") == "// my own work" ]]
done

ladder solution >"$answer"
expect 0 "PASS.*ladder start" ladder check --cpu
expect 0 "vector_add write the kernel passed .* 1 of " ladder list
echo "// more" >>"$answer"
expect 0 "passed, edited since" ladder list
expect 0 "^04b " ladder start

# A rung starts from the solution below it, and its links are paths.
expect 0 "four at once \(/.*/docs/lessons/11_2_loads.md#.*the solution of register_tiles" runner start wide_loads
cmp "$LADDER_WORK_DIR/wide_loads.cu" "$(solution_of register_tiles)"
expect 0 "ladders .*FP32 product \[\.{4}] 0 of 4 next: 11d register_tiles" runner progress
touch "$LADDER_WORK_DIR"/.progress/{register_tiles,split_k}.passed
expect 0 "FP32 product \[#\.\.#] 2 of 4 next: 11e wide_loads" runner progress
runner start 04b >/dev/null

# Editors save in place, or by renaming a new file over the old.
wait_for() {
  for _ in {1..1200}; do
    if grep -sqE "$1" watch.log; then return; fi
    sleep 0.1
  done
  echo "watch never printed /$1/:" && cat watch.log && exit 1
}
"$source_root/ladder" watch max_reduce --cpu >watch.log 2>&1 &
wait_for "Each save is graded"
: >"$LADDER_WORK_DIR/max_reduce.cu"
wait_for "is empty or missing"
echo "not C++" >"$LADDER_WORK_DIR/max_reduce.cu"
wait_for "does not compile"
cp "$(solution_of max_reduce)" new.cu && mv new.cu "$LADDER_WORK_DIR/max_reduce.cu"
wait_for "^10c "
cmp "$(solution_of max_reduce)" "$LADDER_WORK_DIR/max_reduce.cu"

# released_work/ is as an earlier version left it. It opens whole.
export LADDER_WORK_DIR=$scratch/released
cp -r "$source_root/tests/exercises/released_work" released
echo gold >released/.progress/hello_threads.medal # which only a GPU gives
expect 0 "hello_threads write the kernel passed, gold 0.*vector_add write the kernel passed, edited since .*\
max_reduce write the kernel started .* 2 of .* goes on with 10b max_reduce" runner progress
expect 0 "Hint 3 of 3 for max_reduce" runner hint
expect 0 "earlier answer is kept in released/vector_add.cu" runner start vector_add
expect 0 "" diff -r -x .progress released "$source_root/tests/exercises/released_work"

expect 0 "^ ?$" runner sheets --check
