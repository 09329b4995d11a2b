#!/usr/bin/env bash
# Builds the fuzz targets with clang's libFuzzer, ASan and UBSan, and runs each from its seeds for so many seconds.
set -euo pipefail
folder=$(realpath -m "${GANGWAY_FUZZ_DIR:-$(dirname "$0")/../../build-fuzz}")
cd "$(dirname "$0")/../.."

mapfile -t all_targets < <(basename --suffix=.cpp tests/fuzz/*.cpp | grep -vx entry)

usage() {
  echo "usage: $0 [SECONDS] [TARGET...], where the targets are: ${all_targets[*]}" >&2
  exit 2
}

seconds=60
if [[ ${1-} =~ ^[1-9][0-9]*$ ]]; then seconds=$1 && shift; fi
(($#)) || set -- "${all_targets[@]}"
for target; do
  [[ $target != *' '* && " ${all_targets[*]} " == *" $target "* ]] || usage
done

# A folder that is configured already keeps its settings.
[[ -e $folder/CMakeCache.txt ]] || cmake -S . -B "$folder" --log-level=WARNING \
  -DCMAKE_CXX_COMPILER="${GANGWAY_FUZZ_CXX:-clang++-19}" -DGANGWAY_SANITIZE=address,undefined,fuzzer-no-link
cmake --build "$folder" --parallel "$(nproc)" --target fuzz

# Any version will do, and clang looks only for its own.
if symbolizer=$(command -v llvm-symbolizer); then export ASAN_SYMBOLIZER_PATH=$symbolizer; fi

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

fuzz() { # TARGET
  local corpus=$scratch/$1 log=$folder/$1.log
  mkdir "$corpus"
  if GANGWAY_FUZZ_TARGET=$1 GANGWAY_FUZZ_SEEDS=$corpus TMPDIR=$scratch "$folder/bin/fuzz" -seed=1 -max_total_time="$seconds" \
    -print_funcs=0 -max_len=8192 -timeout=120 -rss_limit_mb=2048 -malloc_limit_mb=256 -artifact_prefix="$folder/$1-" "$corpus" \
    >"$log" 2>&1; then
    echo "$1: $(tail -n 1 "$log")"
  else
    grep -v '^#[0-9]' "$log" >&2
    echo "$1: FAILED. To repeat: GANGWAY_FUZZ_TARGET=$1 $folder/bin/fuzz $(sed -n 's/.*Test unit written to //p' "$log")" >&2
    return 1
  fi
}

status=0
for target; do fuzz "$target" || status=1; done
exit "$status"
