# shellcheck shell=bash
# ladder test: builds everything for the simulator and, where there is one, for the GPU, and runs it.
# With --full or LADDER_TEST_NVCC=1, a toolkit alone is enough for the second build.
# shellcheck source=tools/common.sh
source "${BASH_SOURCE%/*}/../common.sh"

selection=(--label-exclude full)
case $* in
  "") ;;
  --full) selection=() LADDER_TEST_NVCC=1 ;;
  *) stop 2 "test takes only --full, not '$*'" ;;
esac

packages=(libgtest-dev libpng-dev libjpeg-dev libsndfile1-dev nlohmann-json3-dev libcli11-dev libarchive-dev
  python3 git)
backends=(cpu)
if ! has_nvcc; then
  say "no CUDA toolkit: testing on the simulator only"
elif has_gpu || [[ ${LADDER_TEST_NVCC:-} == 1 ]]; then
  packages+=(libegl-dev libgl-dev libopengl-dev libvulkan-dev libopenmpi-dev)
  backends+=(gpu)
else
  say "no GPU: testing on the simulator only; --full also compiles everything with nvcc"
fi
install_for cpu python3-pip "${packages[@]}"
if [[ ${backends[*]} == *gpu && -n $(clang_problem) ]]; then
  say "testing for the GPU only: the simulator $(clang_problem)"
  backends=(gpu)
else
  check_simulator
fi

log=$(mktemp)
trap 'rm -f "$log"' EXIT
broken=0
for backend in "${backends[@]}"; do
  tree=$builds/$backend
  say "building and testing for the $backend backend"
  if configure "$tree" "$backend" && build "$tree"; then
    # CTest's own total counts skipped tests as passed, so the line at the end replaces it.
    (cd "$tree" && ctest --parallel "$jobs" --output-on-failure "${selection[@]}") |
      grep --line-buffered -vE '^ +Start +[0-9]+:|% tests passed' | tee -a "$log" || broken=1
  else
    echo "Test #0: the $backend build ***Failed" | tee -a "$log"
  fi
done

count() { grep -E '^( *[0-9]+/[0-9]+ )?Test +#[0-9]+:' "$log" | grep -cE "$1" || true; }
passed=$(count ' Passed') skipped=$(count '\*Skipped')
failed=$(($(count .) - passed - skipped))
echo "$passed passed, $failed failed, $skipped skipped"
((failed == 0 && broken == 0 && passed > 0))
