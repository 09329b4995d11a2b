#!/usr/bin/env bash
# Builds the gangway command, and runs the main job on a generated graph: once undisturbed, and once with a worker killed.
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
  printf '\n$ %s\n' "$*" >&2
  "$@"
}

# Follows a job's events, and kills the first worker once a quarter of the work is committed.
kill_a_worker() {
  local event victim='' killed=''
  while read -r event; do
    if [[ $event =~ \"pids\":\[([0-9]+) ]]; then victim=${BASH_REMATCH[1]}; fi
    if [[ -z $killed && $event =~ \"done\":([0-9]+),\"total\":([1-9][0-9]*) ]] &&
      ((4 * BASH_REMATCH[1] >= BASH_REMATCH[2])); then
      killed=yes
      show kill -9 "$victim" || true
    fi
  done
}

show gangway generate --dataset graph --nodes 1000000 --edges 20000000
show gangway partition --dataset graph --parts parts -k 8
cut=(gangway cut --dataset graph --parts parts -n 4 --min-np 2)
show "${cut[@]}" | tee undisturbed.txt

printf '\nThe same again, but a worker is killed in mid-run.\n'
"${cut[@]}" --events /dev/fd/3 3>&1 >disturbed.txt | kill_a_worker
cat disturbed.txt
cmp undisturbed.txt disturbed.txt
printf '\nThe answer is the same.\n'

printf '\nThe command is build/bin/gangway; try it with --help.\n'
