#!/usr/bin/env bash
# A GPU that cannot draw at all skips the OpenGL half. A reset in the middle of the lesson fails it.
set -u
# shellcheck source=tests/expect.sh
source "$(dirname "$0")/../expect.sh"
lesson=$1

if [[ $("$lesson" --quick 2>&1) != *"mapped vertex buffer"* ]]; then
  echo "skipped: this needs a GPU that can draw"
  exit 77
fi

# with_reset_after COUNT: runs the lesson, with OpenGL reporting a reset after so many good answers.
with_reset_after() {
  c++ -shared -fPIC -x c++ -o reset.so - <<SOURCE || exit 1
extern "C" unsigned glGetGraphicsResetStatus() {
  constexpr unsigned no_error = 0, unknown_context_reset = 0x8255;
  static int calls = 0;
  return calls++ < $1 ? no_error : unknown_context_reset;
}
SOURCE
  LD_PRELOAD=$PWD/reset.so "$lesson" --quick
}

expect 0 "skipped: the driver reset OpenGL's context at once.* Vulkan .* 0 failed" with_reset_after 0
expect 1 "through the host: the driver reset OpenGL's context while drawing" with_reset_after 2
