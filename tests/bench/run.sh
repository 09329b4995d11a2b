#!/usr/bin/env bash
# Builds the benchmarks, runs them beside their peers, and rewrites the tables and plots of docs/performance.md.
# shellcheck disable=SC2317 # Each part's function is called by a name that is put together.
set -euo pipefail
here=$(dirname "$(realpath "$0")")
root=$(realpath "$here/../..")

all_parts=(compiling range_index service loading import partition dispatch
  groups crowded encrypted latency recovery pytorch shards placement scale)
declare -A targets_of=(
  [range_index]=bench_range_index [service]=bench_lookup_service [loading]="bench_graph_files gangway_cli"
  [import]=gangway_cli [partition]=gangway_cli
  [groups]=bench_groups [crowded]=bench_groups [encrypted]=bench_groups_encrypted
  [latency]=bench_latency [recovery]=bench_recovery [shards]=bench_sharded_state
  [dispatch]=gangway_cli [placement]="bench_solver bench_placement_groups" [scale]=simulate [compiling]=gangway_compiled
  [pytorch]=gangway_python)

usage() {
  cat <<EOF
usage: $0 [--with COMPILER[=BUILD_FOLDER]]... [--build-only | --run-only] [--docs FOLDER] [PART...]

The parts are ${all_parts[*]}; all run unless some are named.
The compiler is g++ unless others are named, and builds in build-bench/. Only g++'s figures go into the page, where
what does not run keeps its own. For each compiler, the rows that miss the project's targets are printed.
Peers come from conda-forge, unless GANGWAY_TORCH_PREFIX, GANGWAY_DGL_PREFIX and GANGWAY_OPENMPI5 say where they are.
EOF
}

fail() {
  echo "$0: $*" >&2
  exit 1
}

# Each part prints figures, as figures.hpp describes them, and fails on a wrong answer. $1 is the build folder.
bounded() { timeout --foreground --kill-after 10 900 "$@" </dev/null; }
run_compiling() { bounded "$python" "$here/compile_time.py" "$(cached "$1" CMAKE_CXX_COMPILER)" "$1/libgangway_compiled.a"; }
run_range_index() { bounded "$python" "$here/searchsorted.py" "$1/bin/bench_range_index"; }
run_service() { bounded "$1/bin/bench_lookup_service"; }
run_loading() { bounded "$1/bin/bench_graph_files"; }
run_import() { bounded "$dgl/bin/python" "$here/import_formats.py" "$1/bin/gangway"; }
run_partition() {
  bounded "$python" "$here/partition.py" "$1/bin/gangway" --graphs "${GANGWAY_SHARED_DATA:-$root/../shared/data}/graphs"
}
run_dispatch() { bounded "$python" "$here/dispatch.py" "$1/bin/gangway"; }
run_groups() { peer_versions && bounded "$here/groups/run.sh" "$1" 2; }
run_crowded() { bounded "$here/groups/run.sh" "$1" 8; }
run_encrypted() { PEERS=encrypted CALLS="ping-pong allreduce all-to-all" bounded "$here/groups/run.sh" "$1" 2; }
run_latency() { bounded "$1/bin/bench_latency"; }
run_recovery() { bounded "$1/bin/bench_recovery"; }
run_shards() { bounded "$1/bin/bench_sharded_state"; }
run_pytorch() { bounded "$python" "$here/pytorch.py" "$1"; }
run_placement() { bounded "$1/bin/bench_solver" && bounded "$1/bin/bench_placement_groups"; }
run_scale() {
  bounded "$1/bin/simulate" scale 10000 | awk -v OFS='\t' '
    function figure(cost, value, unit) { print "figure", "scale", "Members=" $1 ";Cost=" cost, "Gangway", value, unit }
    $2 != "members:" { print; next }
    { figure("regrouping, the busiest survivor", $7, "bytes"); figure("regrouping", $12, "messages a member") }
    { figure("regrouping, in the driver", $15, "µs a member") }
    { figure("starting, in the driver", $(NF - 1), "µs a member") }'
}

version() { printf 'version\t%s\t%s\n' "$1" "$2"; }

peer_versions() {
  version "Open MPI 4" "$(mpirun.openmpi --version | awk 'NR == 1 { print $NF }')"
  version "Open MPI 5" "$("$openmpi5/bin/mpirun" --version | awk 'NR == 1 { print $NF }')"
}

describe_machine() { # FAMILY BUILD_FOLDER
  cpu() { LC_ALL=C lscpu | sed -n "s/^$1: *//p"; }
  version Processor "$(cpu 'Model name'), family $(cpu 'CPU family'), $(nproc) cores"
  version Caches "L2 $(cpu 'L2 cache'), L3 $(cpu 'L3 cache')"
  version Memory "$(awk '/^MemTotal/ { printf "%.0f GiB", $2 / 2^20 }' /proc/meminfo)"
  version System "$(sed -n 's/^PRETTY_NAME="\(.*\)"/\1/p' /etc/os-release), Linux $(uname -r | cut -d. -f1,2)"
  version "$1" "$("$(cached "$2" CMAKE_CXX_COMPILER)" -dumpfullversion -dumpversion)"
}

cached() { sed -n "s/^$2:[A-Z]*=//p" "$1/CMakeCache.txt"; }

install_peer() { # PREFIX FILE PACKAGE..., where FILE is one that the packages install
  [[ ! -e $1/$2 ]] || return 0
  [[ $1 == "$root"/build-bench/* ]] || fail "$1 has no $2"
  command -v micromamba >/dev/null || fail "micromamba is needed, to install from conda-forge: ${*:3}"
  micromamba create --yes --quiet --prefix "$1" --override-channels --channel conda-forge "${@:3}"
}

build() { # COMPILER BUILD_FOLDER
  local options=(-DGANGWAY_BUILD_BENCHMARKS=ON -DGANGWAY_BUILD_PYTHON=ON) targets
  [[ -e $2/CMakeCache.txt ]] || options+=(-DCMAKE_CXX_COMPILER="$1" -DCMAKE_BUILD_TYPE=Release)
  [[ ! -e $openmpi5/bin/mpirun ]] || options+=(-DGANGWAY_OPENMPI5="$openmpi5")
  cmake -S "$root" -B "$2" --log-level=WARNING "${options[@]}"
  read -ra targets <<<"$(for part in "${parts[@]}"; do printf '%s ' "${targets_of[$part]}"; done)"
  cmake --build "$2" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" --target "${targets[@]}"
}

# A part that fails keeps its old figures, and does not stop the others.
measure() { # BUILD_FOLDER
  local family=g++ part log logs=() start
  [[ $(cached "$1" CMAKE_BUILD_TYPE) == Release ]] || fail "$1 is not a Release build"
  [[ $("$(cached "$1" CMAKE_CXX_COMPILER)" --version) != *clang* ]] || family=clang
  mkdir -p "$1/figures"
  for part in "${parts[@]}"; do
    log=$1/figures/$family.$part.log
    start=$SECONDS
    mkdir "$TMPDIR"
    if { describe_machine "$family" "$1" && "run_$part" "$1"; } >"$log" && grep -q '^figure' "$log"; then
      logs+=("$log")
      echo "$part with $family: $((SECONDS - start)) s"
    else
      echo "$part with $family: FAILED; see $log" >&2
      status=1
    fi
    rm -rf "$TMPDIR"
  done
  "$python" -B "$here/report.py" "$docs" "${logs[@]}" || status=1
}

compilers=() folders=() parts=() steps="build run" docs=$root/docs status=0
use() {
  compilers+=("${1%%=*}")
  if [[ $1 == *=* ]]; then folders+=("$(realpath -m "${1#*=}")"); else folders+=("$root/build-bench/${1##*/}"); fi
}
while (($#)); do
  case $1 in
    --with) use "${2:?--with needs a compiler}" && shift ;;
    --docs) docs=${2:?--docs needs a folder} && shift ;;
    --build-only) steps=build ;;
    --run-only) steps=run ;;
    --help) usage && exit ;;
    *)
      [[ $1 && ${targets_of[$1]-} ]] || { usage >&2 && exit 2; }
      parts+=("$1")
      ;;
  esac
  shift
done
((${#parts[@]})) || parts=("${all_parts[@]}")
((${#compilers[@]})) || use g++
[[ -e $docs/performance.md ]] || fail "$docs has no performance.md"

torch=$(realpath -m "${GANGWAY_TORCH_PREFIX:-$root/build-bench/torch}")
openmpi5=$(realpath -m "${GANGWAY_OPENMPI5:-$root/build-bench/openmpi5}")
dgl=$(realpath -m "${GANGWAY_DGL_PREFIX:-$root/build-bench/pyarrow}")
python=$torch/bin/python
install_peer "$torch" bin/torchrun pytorch-cpu=2.10 numpy matplotlib-base
[[ ! ${parts[*]} =~ import ]] || install_peer "$dgl" bin/python pyarrow numpy
[[ ! ${parts[*]} =~ groups|crowded|recovery ]] || install_peer "$openmpi5" bin/mpirun openmpi=5

# Everything is built before anything is timed.
if [[ $steps == build* ]]; then
  for i in "${!compilers[@]}"; do build "${compilers[i]}" "${folders[i]}"; done
fi
if [[ $steps == *run ]]; then
  scratch=$(mktemp -d)
  trap 'rm -rf "$scratch"' EXIT
  export TMPDIR=$scratch/part
  for folder in "${folders[@]}"; do measure "$folder"; done
fi
exit "$status"
