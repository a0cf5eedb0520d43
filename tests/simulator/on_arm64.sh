#!/usr/bin/env bash
# on_arm64.sh FOLDER [CASE.cu...]: tries the simulator for arm64, on an x86 machine, under qemu-user.
#
# It cross-compiles the simulator in FOLDER, and runs its cases and the agreement programs: all of
# them, if none is named. The driver and the programs are emulated. Clang and the linker are this
# machine's. QEMU before version 8 takes seconds and 3 GiB to start each program.
set -euo pipefail
here=$(realpath "$(dirname "$0")")
# shellcheck source=tools/common.sh
source "$here/../../tools/common.sh"

target=aarch64-linux-gnu
(($#)) || stop 2 "name a folder to build in"
hash qemu-aarch64 $target-g++ 2>/dev/null || stop 77 "this needs the packages qemu-user and g++-$target"
tree=$(realpath -m "$1") cases=("${@:2}")
((${#cases[@]})) || cases=("$here"/{findings,profile,runtime,streams,../agreement}/*.cu)

cmake -S "$root/simulator" -B "$tree" -DCMAKE_SYSTEM_NAME=Linux -DCMAKE_CXX_COMPILER=$target-g++ >/dev/null
cmake --build "$tree" --parallel "$jobs" --target cudasim

mkdir -p "$tree/tools"
for tool in addr2line as ld nm; do ln -sf "$(command -v $target-$tool)" "$tree/tools/$tool"; done
cat >"$tree/tools/clang" <<END
#!/bin/sh
[ "\$1" = -cc1 ] || set -- --target=$target "\$@"
exec ${CUDASIM_CLANG:-clang++} "\$@"
END
# Its last argument is the program, in whose place it leaves a script that starts the emulator.
cat >"$tree/tools/cudasim" <<'END'
#!/usr/bin/env bash
set -e
program=${!#}
qemu-aarch64 "${0%/*}/../bin/cudasim" "$@"
mv "$program" "$program.arm64"
printf '#!/bin/sh\nexec qemu-aarch64 "$0.arm64" "$@"\n' >"$program"
chmod +x "$program"
END
chmod +x "$tree"/tools/{clang,cudasim}
export PATH=$tree/tools:$PATH CUDASIM_CLANG=$tree/tools/clang QEMU_LD_PREFIX=/usr/$target
export CASE_SECONDS=600 # emulation is slow

passes() {
  if [[ $1 == *agreement/* ]]; then
    "$tree/tools/cudasim" "$1" -o "$tree/program" && "$tree/program"
  else
    bash "$here/run_case.sh" "$tree/tools/cudasim" "$1"
  fi
}
failed=0
for case in "${cases[@]}"; do
  passes "$case" || { say "$case fails" && failed=$((failed + 1)); }
done
say "$((${#cases[@]} - failed)) of ${#cases[@]} cases pass on arm64"
((failed == 0))
