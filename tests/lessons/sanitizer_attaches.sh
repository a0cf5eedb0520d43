# shellcheck shell=bash
# skip_unless_attached OUTPUT: skips the test if compute-sanitizer says that it could not watch the
# program, as under WSL without its debugger interface, or on a Jetson without the permission.
skip_unless_attached() {
  local reasons='Device not supported|Failed to initialize [A-Za-z]+ debugger interface'
  reasons+='|GPU debugging features are disabled|No attachable process found'
  reasons+='|injection library failed to initialize|compute-sanitizer will be disabled'
  reasons+='|Detected an unsupported driver version'
  local line
  line=$(grep -E -m 1 "^=====.*($reasons)" <<<"$1") || return 0
  echo "skipped: compute-sanitizer cannot attach here: ${line##*= }"
  exit 77
}
