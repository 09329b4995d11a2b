#!/usr/bin/env bash
# Builds the gangway command, and runs the main job on a generated graph.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

.ci/install-packages build
cmake -S . -B build --log-level=WARNING
cmake --build build --target gangway_cli --parallel "$(nproc)"

PATH=$PWD/build/bin:$PATH
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

show() {
  printf '\n$ %s\n' "$*"
  "$@"
}

show gangway generate --dataset graph --nodes 1000000 --edges 5000000
show gangway partition --dataset graph --parts parts -k 8
show gangway cut --dataset graph --parts parts -n 4

printf '\nThe command is build/bin/gangway; try it with --help.\n'
