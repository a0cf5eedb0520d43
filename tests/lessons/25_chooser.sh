#!/usr/bin/env bash
# The chooser at more shapes than the lesson's own awkward ones. The lesson checks its results.
set -euo pipefail

lesson=$1
choose_at() { "$lesson" --quick --part chooser --size "$1"; }

# Persistent clusters on the simulator, rows with and without heads, and a row too long to hold.
for size in 9x33000 19x33004 1x500001; do choose_at "$size"; done

# A seeded width from each doubling.
RANDOM=25
for ((least = 4; least <= 4096; least *= 2)); do
  choose_at "$((6 + RANDOM % 30))x$((least + RANDOM % least))"
done
