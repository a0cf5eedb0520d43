# shellcheck shell=bash
# ladder book [--site | --traces | --check [PAGE...] | --refresh [PAGE...]]: see docs/book.md.
# shellcheck source=tools/common.sh
source "${BASH_SOURCE%/*}/../common.sh"

book_tool() { PYTHONPATH=$root/tools python3 -B -m book "$root" "$@"; }

# need_programs NAME...: from the system, or else from conda-forge, into the build folder.
need_programs() {
  local name installer action=create missing=() folder=$builds/book/programs
  PATH=$folder/bin:$PATH
  for name in "$@"; do
    is_recent "$name" || missing+=("$name>=${least_version[$name]}")
  done
  ((${#missing[@]})) || return 0

  installer=$(command -v micromamba || command -v conda || true)
  if [[ -z $installer || -n ${LADDER_NO_INSTALL:-} ]]; then
    stop 77 "the book needs ${missing[*]}. Put them on PATH, or install micromamba or conda" \
      "and unset LADDER_NO_INSTALL, and this command fetches them from conda-forge"
  fi
  say "installing from conda-forge: ${missing[*]}"
  if [[ -d $folder/conda-meta ]]; then action=install; fi
  "$installer" "$action" -q -y -p "$folder" --override-channels -c conda-forge "${missing[@]}" >&2 ||
    stop 77 "that failed; install ${missing[*]} yourself, and put them on PATH"
}

declare -A least_version=([mdbook]=0.5 [pandoc]=3.6 [typst]=0.14)
is_recent() {
  [[ $("$1" --version 2>/dev/null) =~ [0-9]+\.[0-9]+ ]] &&
    printf '%s\n' "${least_version[$1]}" "${BASH_REMATCH[0]}" | sort --version-sort --check=quiet
}

has_font() { grep -qxF "$1" <<<"$(typst fonts)"; }

# need_font FAMILY PACKAGE
need_font() {
  has_font "$1" || install_missing "$2"
  has_font "$1" || stop 77 "the PDF needs the font $1: install the package $2"
}

# A page's traces come from running its lesson. The tests say where theirs are already built.
build_traced_lessons() {
  if [[ -n ${LADDER_PROGRAMS:-} ]]; then return; fi
  local names lessons
  names=$(book_tool traced-lessons)
  mapfile -t lessons <<<"$names"
  install_for cpu python3-pip
  check_simulator
  configure "$builds/cpu" cpu
  build "$builds/cpu" "${lessons[@]}" || exit 1
  LADDER_PROGRAMS=$(realpath "$builds/cpu/bin") && export LADDER_PROGRAMS
}

case ${1:-} in
  --check | --refresh) ;;
  "" | --site | --traces) (($# <= 1)) || stop 2 "book takes one option, so '$2' is one too many" ;;
  *) stop 2 "unknown option '$1'; book takes --site, --traces, --check or --refresh" ;;
esac
install_missing python3
python3 -c 'import sys; sys.exit(sys.version_info < (3, 9))' ||
  stop 77 "the book needs Python 3.9 or later: install the package python3"

if [[ ${1:-} == --check || ${1:-} == --refresh ]]; then
  book_tool "${1#--}" "${@:2}"
  say "the listings, figures, pictures and links are in order"
  exit
fi

if [[ ${1:-} == --traces ]]; then
  build_traced_lessons
  book_tool refresh-stills
  exit
fi

mkdir -p "$builds/book" || stop 2 "cannot write to $builds; set LADDER_BUILD_DIR to a folder that you own"
need_programs mdbook
build_traced_lessons
book_tool site "$builds/book"
if [[ -z ${1:-} ]]; then
  need_programs pandoc typst
  need_font "Liberation Sans" fonts-liberation
  need_font "Noto Sans CJK SC" fonts-noto-cjk
  book_tool pdf "$builds/book"
fi
