#!/usr/bin/env bash
# Rewrites the exercises in exercises/basics.md and advanced.md from their folders. The text before
# the table of ladders or the first lesson, and the concept questions, are kept.
# With --check, fails if a sheet is stale.
exec bash "$(dirname "$0")/runner.sh" run sheets "$@"
