#!/usr/bin/env bash
# Times Gangway beside each peer that was built, on this host, and prints each round's figures (../figures.hpp).
# Usage: [SIZES="8 4096"] [CALLS=allreduce] [PASSES=3] [TRANSPORTS=shm] [PEERS=mpi5] tests/bench/groups/run.sh BUILD RANKS
# With more than 2 ranks it times only shared memory and Gloo's TCP, unless it is told otherwise.
# PEERS=encrypted puts each rank on a test host of its own, and times encrypted TCP beside plain. That needs root.
set -euo pipefail

build=${1:?give the build folder}
bin=$build/bin
netns=$(dirname "$(realpath "$0")")/../../engines/netns.sh
ranks=${2:?give the number of ranks}
if ((ranks == 2)); then
  : "${SIZES:=8 64 512 4096 32768 131072 1048576 8388608 67108864}"
  : "${TRANSPORTS:=shm tcp}" "${PEERS:=mpi mpi5}"
else
  : "${SIZES:=8 4096 131072 1048576 67108864}" "${TRANSPORTS:=shm}" "${PEERS:=mpi mpi5 gloo}"
fi
scratch=$(mktemp -d)
trap '"$netns" stop "$scratch/hosts"; rm -rf "$scratch"' EXIT
export SIZES GANGWAY_SECRET_FILE=$scratch/secret

bounded() { timeout 600 "$@"; }

# Arguments: the launcher, the program, the transport, and this version's name for shared memory.
open_mpi() {
  local layer=tcp
  [[ $3 == tcp ]] || layer=$4
  bounded "$1" --allow-run-as-root --oversubscribe --bind-to none -n "$ranks" --mca pml ob1 --mca btl "self,$layer" \
    --mca btl_tcp_if_include lo --mca mpi_yield_when_idle $((ranks > $(nproc))) "$2" "$3" </dev/null
}

run_mpi() { open_mpi mpirun.openmpi "$bin/bench_groups_mpi" "$1" vader; }
run_mpi5() { open_mpi "$(realpath "$build/bench_openmpi5")/bin/mpirun" "$bin/bench_groups_mpi5" "$1" sm; }

run_gloo() {
  local store rank member members=()
  store=$(mktemp -d -p "$scratch")
  for ((rank = 0; rank < ranks; rank++)); do
    bounded "$bin/bench_groups_gloo" "$rank" "$ranks" "$store" &
    members+=($!)
  done
  for member in "${members[@]}"; do wait "$member"; done
}

# The hosts are new, so any port is free on them.
run_encrypted() {
  local rank member members=()
  "$netns" start "$scratch/hosts" "$ranks"
  for ((rank = 0; rank < ranks; rank++)); do
    RANK=$rank WORLD_SIZE=$ranks MASTER_ADDR=n1 MASTER_PORT=29500 \
      bounded "$netns" exec "$scratch/hosts" "n$((rank + 1))" "$bin/bench_groups_encrypted" &
    members+=($!)
  done
  for member in "${members[@]}"; do wait "$member"; done
  "$netns" stop "$scratch/hosts"
}

# Turns the lines of measure.hpp into figures. Arguments: the peer's name, and the transport.
as_figures() {
  awk -v peer="$1" -v transport="$2" -v ranks="$ranks" -v OFS='\t' '
    function size(bytes) { return bytes >= 2^20 ? bytes / 2^20 " MiB" : bytes >= 2^10 ? bytes / 2^10 " KiB" : bytes " B" }
    function target(call, bytes) {
      if (peer == "Plain TCP") return 2
      if (call != "allreduce" || transport != "shm") return ranks == 2 ? 1.1 : ""
      return ranks > 2 ? 0.667 : bytes >= 2^26 ? 0.333 : 0.5
    }
    function figure(who, bound, ratio) {
      table = peer == "Plain TCP" ? "encrypted" : ranks == 2 ? "groups" : "crowded"
      print "figure", table, "Call=" $2 ";Transport=" transport ";Size=" size($3), who, $4, "µs", bound, ratio
    }
    $1 == "gangway" { figure("Gangway") }
    $1 == "peer" { figure(peer, target($2, $3), $5) }
    $1 == "alone" { figure(peer, target($2, $3)) }
    $1 == "bare" { figure("Bare copy", "", $5) }'
}

declare -A names=([mpi]="Open MPI 4" [mpi5]="Open MPI 5" [gloo]=Gloo [encrypted]="Plain TCP")
for transport in $TRANSPORTS; do
  for peer in $PEERS; do
    [[ $peer != encrypted || $transport == tcp ]] || continue
    if [[ -x $bin/bench_groups_$peer ]]; then
      # Each pass has new processes, because the speed of TCP differs from one connection to the next. Gloo runs alone,
      # and is slow enough for one pass to do.
      for ((pass = 0; pass < ${PASSES:-3}; pass++)); do
        "run_$peer" "$transport" | as_figures "${names[$peer]}" "$transport"
        [[ $peer != gloo ]] || break
      done
    else
      echo "Skipping ${names[$peer]}: bench_groups_$peer is not built" >&2
    fi
  done
done
