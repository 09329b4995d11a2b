#!/usr/bin/env bash
# Builds the gangway command, and runs the whole graph job: once undisturbed, and once with a worker killed.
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

# Follows a job's events, and kills the first worker once the job has committed a level.
kill_a_worker() {
  local event victim='' killed=''
  while read -r event; do
    if [[ $event =~ \"pids\":\[([0-9]+) ]]; then victim=${BASH_REMATCH[1]}; fi
    if [[ -z $killed && $event =~ \"stage\":\"Coarsening\",\"done\":[1-9] ]]; then
      show kill -9 "$victim" && killed=yes
    fi
  done
  [[ -n $killed ]] || { echo 'The job ended before a worker could be killed.' >&2 && return 1; }
}

show gangway generate --dataset graph --structure communities --nodes 500000 --edges 5000000
show gangway partition --dataset graph --parts random -k 8 --method random
show gangway cut --dataset graph --parts random

partition=(gangway partition --dataset graph -k 8 --balance edges -n 4 --min-np 2)
show "${partition[@]}" --parts parts
show gangway dispatch --dataset graph --parts parts --out undisturbed -n 2

printf '\nThe same again, but a worker is killed in mid-run.\n'
{ show "${partition[@]}" --parts parts-again --events /dev/fd/3 3>&1 >&4 | kill_a_worker; } 4>&1
show gangway dispatch --dataset graph --parts parts-again --out disturbed -n 2
show diff -r undisturbed disturbed
printf '\nEvery byte is the same.\n'

printf '\nThe command is build/bin/gangway; try it with --help.\n'
