# shellcheck shell=bash
# Installs what is missing. Packages go by their Debian and Ubuntu names.

has_header() {
  printf '#if !__has_include(<%s>)\n#error\n#endif\n' "$1" | "${CXX:-c++}" -x c++ -E - &>/dev/null
}

has_package() {
  case $1 in
    g++) command -v "${CXX:-c++}" ;;
    make) command -v make || command -v ninja ;;
    ninja-build) command -v ninja ;;
    clang) find_clang ;;
    python3-pip) command -v pip3 || python3 -c "import pip" 2>/dev/null ;;
    libarchive-dev) has_header archive.h ;;
    libcli11-dev) has_header CLI/CLI.hpp ;;
    libegl-dev) has_header EGL/egl.h ;;
    libgl-dev) has_header GL/gl.h ;;
    libgtest-dev) has_header gtest/gtest.h ;;
    libjpeg-dev) has_header jpeglib.h ;;
    libopengl-dev) has_library OpenGL ;;
    libopenmpi-dev) command -v mpicc ;;
    libpng-dev) has_header png.h ;;
    libsndfile1-dev) has_header sndfile.h ;;
    libvulkan-dev) has_header vulkan/vulkan.h ;;
    nlohmann-json3-dev) has_header nlohmann/json.hpp ;;
    *) command -v "$1" ;;
  esac >/dev/null
}

has_library() {
  [[ $("${CXX:-c++}" "-print-file-name=lib$1.so") == /* ||
    $("${CXX:-c++}" "-print-file-name=lib$1.a") == /* ]]
}

# The packages that SOURCE cannot do without for reading and writing files, one a line.
format_packages() {
  if grep -q '^// Build:.* -lpng\b' "$1"; then echo libpng-dev; fi
  if grep -q '^// Build:.* -ljpeg\b' "$1"; then echo libjpeg-dev; fi
  if grep -q '^// Needs:.*json' "$1"; then echo nlohmann-json3-dev; fi
}

# Goes on after a failure: CMake then leaves out what needs the package, or stops and names it.
install_missing() {
  local package missing=() as_root=()
  for package in "$@"; do
    has_package "$package" || missing+=("$package")
  done
  ((${#missing[@]})) || return 0

  if [[ -n ${LADDER_NO_INSTALL:-} ]] || ! command -v apt-get >/dev/null; then
    say "please install these packages: ${missing[*]}"
    return 0
  fi
  say "installing missing packages: ${missing[*]}"
  ((EUID == 0)) || as_root=(sudo)
  local apt=("${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -q)
  "${apt[@]}" update >&2 || true
  "${apt[@]}" install -y --no-install-recommends "${missing[@]}" >&2 ||
    say "that failed; to do it yourself: sudo apt-get install ${missing[*]}"
}

# install_for BACKEND [PACKAGE...]: what any build for that backend needs, and the packages named.
install_for() {
  local packages=(g++ make cmake "${@:2}")
  if [[ $1 == cpu ]]; then packages+=(clang); fi
  install_missing "${packages[@]}"
  require_cmake
}

require_cmake() {
  command -v cmake >/dev/null || stop 77 "CMake 3.18 or later is needed: install the package cmake"
}

# Looks where the simulator's driver does.
find_clang() {
  if [[ -n ${CUDASIM_CLANG:-} ]]; then
    command -v "$CUDASIM_CLANG"
  else
    command -v clang++ || compgen -c clang++- | grep -E '^clang\+\+-[0-9]+$' | sort -V | tail -1 | grep .
  fi
}

# Why the simulator has no clang to work with, or nothing.
clang_problem() {
  local clang version
  if ! clang=$(find_clang); then
    echo "needs ${CUDASIM_CLANG:+$CUDASIM_CLANG, or another }clang 14 or later: install the package clang"
  elif version=$("$clang" -dumpversion) && ((${version%%.*} < 14)); then
    echo "needs clang 14 or later, not $version: install the package clang-14 and set CUDASIM_CLANG=clang++-14"
  fi
}

# install_for_cccl SOURCE...: the simulator fetches Thrust, CUB and libcu++ with pip.
install_for_cccl() {
  if [[ -n ${CUDASIM_CCCL:-} ]] || has_package python3-pip; then return; fi
  local headers
  headers=$("${CXX:-c++}" -x c++ -D__CUDACC__ -nostdinc -I. -M -MG "$@" 2>/dev/null || true)
  if [[ $headers =~ \ (thrust|cub|cuda|nv)/ ]]; then install_missing python3-pip; fi
}

# check_simulator [ADVICE]: stops unless the simulator can build programs.
check_simulator() {
  [[ ${CUDASIM_ARCH:-sm_90} =~ ^sm_(75|80|86|89|90)$ ]] ||
    stop 2 "the simulator has sm_75, sm_80, sm_86, sm_89 and sm_90, not '$CUDASIM_ARCH'"
  local problem
  problem=$(clang_problem)
  [[ -z $problem ]] || stop 77 "the simulator $problem${1:+. $1}"
}
