# shellcheck shell=bash
# What the package tests share.
# shellcheck source=tests/build/setup.sh
source "${BASH_SOURCE%/*}/../build/setup.sh"
unset LADDER_WORK_DIR LADDER_COMMIT XDG_CACHE_HOME

skip_without() {
  local tool
  for tool in "$@"; do
    command -v "$tool" >/dev/null || { echo "needs $tool" && exit 77; }
  done
}

# copy_course FOLDER: the course's own files, as a fresh checkout has them.
copy_course() {
  mkdir -p "$1"
  cp -r "$root"/{cmake,data,docs,exercises,simulator,src,tests,tools} "$root"/*.{md,ipynb} \
    "$root"/{CMakeLists.txt,CMakePresets.json,LICENSE,compile_all.sh,ladder} \
    "$root"/{.clangd,compile_flags.txt,.devcontainer,.dockerignore,Dockerfile} "$1"
}

# commit_all FOLDER: makes it a git repository.
commit_all() {
  expect 0 "" git init "$1"
  expect 0 "" git -C "$1" add .
  expect 0 "" git -C "$1" -c user.name=test -c user.email=test@example.invalid commit -m "The course"
}

# run_notebook SOURCE LESSON: runs the notebook's one cell, with its form filled in as Colab does.
run_notebook() {
  python3 - "$root/colab.ipynb" "$@" <<'END'
import json, re, sys

with open(sys.argv[1]) as notebook:
    (cell,) = (cell for cell in json.load(notebook)["cells"] if cell["cell_type"] == "code")
code = "".join(cell["source"])
for field, value in zip(("SOURCE", "LESSON"), sys.argv[2:]):
    code, count = re.subn(f'^{field} = ".*"(?=  #@param)', f"{field} = {value!r}", code, flags=re.M)
    assert count == 1, f"the form has no {field}"
exec(code)
END
}

# expect_grading COURSE LADDER...: a right answer passes, and the starter does not.
expect_grading() {
  local exercise
  exercise=$(echo "$1"/exercises/basics/*_vector_add)
  expect 0 "" "${@:2}" check vector_add --cpu --file "$exercise/solution.cu"
  expect 1 "" "${@:2}" check vector_add --cpu --file "$exercise/starter.cu"
}
