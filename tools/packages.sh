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
    libboost-context-dev) has_header boost/context/fiber.hpp && has_library boost_context ;;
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
  if [[ $1 == cpu ]]; then packages+=(libboost-context-dev); fi
  install_missing "${packages[@]}"
  command -v cmake >/dev/null || stop 77 "CMake 3.18 or later is needed: install the package cmake"
}
