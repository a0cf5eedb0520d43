# shellcheck shell=bash
# A minimal Debian in a folder, and commands that run inside it.

require_debootstrap() {
  ((EUID == 0)) || { echo "this needs root, for debootstrap and chroot" >&2 && exit 77; }
  command -v debootstrap >/dev/null || { echo "this needs the package debootstrap" >&2 && exit 77; }
}

# make_debian FOLDER SUITE. If MINIMAL_DEBIAN names one that was made before, it copies that.
make_debian() {
  if [[ -n ${MINIMAL_DEBIAN:-} ]]; then
    cp -a "$MINIMAL_DEBIAN" "$1"
  else
    debootstrap --variant=minbase "$2" "$1" ${DEBIAN_MIRROR:+"$DEBIAN_MIRROR"}
  fi
  cp /etc/hosts "$1/etc/hosts"
}

# in_debian FOLDER WORKING_FOLDER [NAME=VALUE...] COMMAND...
in_debian() {
  # The namespace takes its mounts with it when the command ends.
  unshare --mount --pid --fork --root="$1" --wd="$2" --mount-proc \
    env -i HOME=/root PATH=/usr/sbin:/usr/bin:/sbin:/bin "${@:3}"
}
