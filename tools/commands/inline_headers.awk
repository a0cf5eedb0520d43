# awk -f inline_headers.awk FILE: prints FILE with each #include "HEADER" replaced by that header,
# once. FILE's path must be absolute.
#
# A header goes where it is first included. If that is under an #if, and code outside that branch
# needs it too, it moves to just above the #if. Each such move starts the work again.

function fail(message) {
  print "ladder: " message > "/dev/stderr"
  exit 2
}

# The path that `name` means in `file`, without "folder/..", so that a header has only one.
function resolve(file, name,    path) {
  path = file
  sub(/[^\/]*$/, "", path)
  while (sub(/^\.\.\//, "", name)) sub(/[^\/]*\/$/, "", path)
  sub(/^\.\//, "", name)
  return path name
}

function load(file,    line, status) {
  if (file in line_count) return
  line_count[file] = 0
  while ((status = (getline line < file)) > 0) text[file, ++line_count[file]] = line
  if (status < 0) fail("cannot read " file)
  close(file)
}

# A blank line that follows another is dropped.
function emit(line) {
  if (line != "" || output[output_count] != "") output[++output_count] = line
}

function include(header,    level, name) {
  if (header in inlined_depth) {
    for (level = 1; level <= inlined_depth[header]; level++) {
      if (level > depth || inlined_branch[header, level] != open_branch[level]) {
        moved[inlined_if[header, level], ++moved_count[inlined_if[header, level]]] = header
        start_again = 1
        return
      }
    }
    return
  }

  inlined_depth[header] = depth
  for (level = 1; level <= depth; level++) {
    inlined_if[header, level] = open_if[level]
    inlined_branch[header, level] = open_branch[level]
  }
  name = header
  sub(/.*\//, "", name)
  emit("")
  emit("// ==== begin " name)
  expand(header)
  emit("// ==== end " name)
  emit("")
}

function expand(file,    number, line, place, i, quoted) {
  load(file)
  for (number = 1; number <= line_count[file] && !start_again; number++) {
    line = text[file, number]
    place = file ":" number
    if (line ~ /^[ \t]*#[ \t]*pragma[ \t]+once/) continue
    if (line ~ /^[ \t]*#[ \t]*include[ \t]*"/) {
      split(line, quoted, "\"")
      include(resolve(file, quoted[2]))
      continue
    }

    if (line ~ /^[ \t]*#[ \t]*if/) {
      for (i = 1; i <= moved_count[place] && !start_again; i++) include(moved[place, i])
      open_if[++depth] = place
      open_branch[depth] = place
    } else if (line ~ /^[ \t]*#[ \t]*el(if|se)/) {
      open_branch[depth] = place
    } else if (line ~ /^[ \t]*#[ \t]*endif/) {
      depth--
    }
    emit(line)
  }
}

BEGIN {
  do {
    start_again = depth = output_count = 0
    split("", inlined_depth)
    expand(ARGV[1])
  } while (start_again)
  for (row = 1; row <= output_count; row++) print output[row]
}
