#!/usr/bin/env bash
# Times Gangway, Open MPI and Gloo in turn on this host, and prints a table in microseconds.
# Usage: [SIZES="8 4096"] [PASSES=5] tests/bench/groups/run.sh BUILD_FOLDER RANKS
set -euo pipefail

bin=${1:?give the build folder}/bin
ranks=${2:?give the number of ranks}
export SIZES=${SIZES:-8 64 512 4096 32768 131072 1048576 8388608 67108864}
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

bounded() { timeout 600 "$@"; }

gangway_shm() { bounded "$bin/bench_groups_gangway" shm "$ranks"; }
gangway_tcp() { bounded "$bin/bench_groups_gangway" tcp "$ranks"; }

mpi() {
  bounded mpirun --allow-run-as-root --oversubscribe -n "$ranks" --mca pml ob1 "$@" "$bin/bench_groups_mpi"
}
mpi_shm() { mpi --mca btl self,vader; }
mpi_tcp() { mpi --mca btl self,tcp --mca btl_tcp_if_include lo; }

gloo() {
  local store rank member members=()
  store=$(mktemp -d -p "$scratch")
  for ((rank = 0; rank < ranks; rank++)); do
    bounded "$bin/bench_groups_gloo" "$rank" "$ranks" "$store" &
    members+=($!)
  done
  for member in "${members[@]}"; do wait "$member"; done
}

for ((pass = 0; pass < ${PASSES:-5}; pass++)); do
  for library in gangway_shm mpi_shm gangway_tcp mpi_tcp gloo; do
    "$library" | sed "s/^/$library /"
  done
done >"$scratch/times"

# Each figure is the median of the passes. The best would be luck: a hypervisor moves cores nearer and further apart.
sort -k2,2 -k3,3n -k4,4g "$scratch/times" | awk '
  function size(bytes) { return bytes >= 2^20 ? bytes / 2^20 " MiB" : bytes >= 2^10 ? bytes / 2^10 " KiB" : bytes " B" }
  function time(us) { return sprintf(us < 10 ? "%.2f" : us < 100 ? "%.1f" : "%.0f", us) }
  function beside(ours, theirs) { return sprintf("%s (%.2f)", time(theirs), ours / theirs) }
  function median(library) { return times[row, library, int((passes[row, library] + 1) / 2)] }
  { row = $2 " | " size($3) }
  !(row in seen) { seen[row]; rows[++count] = row }
  { times[row, $1, ++passes[row, $1]] = $4 }
  END {
    print "| Call | Size | Gangway, shm | Open MPI, shm | Gangway, TCP | Open MPI, TCP | Gloo, TCP |"
    print "| --- | ---: | ---: | ---: | ---: | ---: | ---: |"
    for (i = 1; i <= count; i++) {
      row = rows[i]; shm = median("gangway_shm"); tcp = median("gangway_tcp")
      printf "| %s | %s | %s | %s | %s | %s |\n", row, time(shm), beside(shm, median("mpi_shm")), time(tcp),
        beside(tcp, median("mpi_tcp")), beside(tcp, median("gloo"))
    }
  }'
