# shellcheck shell=bash
# What the checks in run.sh share. They run in a scratch folder, and $root is the checkout.

fail() {
  echo "FAILED: $*" >&2
  exit 1
}

# Shows a command's output only if it fails.
quietly() { "$@" >log 2>&1 || fail "$*"$'\n'"$(<log)"; }

# Usage: refused TEXT COMMAND... CMake breaks its messages into lines, so white space does not count.
refused() {
  if "${@:2}" >log 2>&1; then fail "this should have been refused: ${*:2}"; fi
  [[ $(tr -s '[:space:]' ' ' <log) == *"$1"* ]] || fail "expected '$1' in:"$'\n'"$(<log)"
}

# Usage: lacks PATTERN FILE
lacks() {
  [[ -s $2 ]] || fail "$2 is missing"
  if grep -E -- "$1" "$2" >&2; then fail "$2 should not have those lines"; fi
}

# Usage: configure FOLDER EXAMPLE OPTION... Makes a user's project of one example, to be built in FOLDER/build.
configure() {
  mkdir -p "$1"
  cp "${root:?}/tests/package/consumer/CMakeLists.txt" "$1"
  cp "$root/examples/$2.cpp" "$1/program.cpp"
  cmake -S "$1" -B "$1/build" -G Ninja -Werror=dev -DCMAKE_EXPORT_COMPILE_COMMANDS=ON "${@:3}"
}

# The project has only what it asked for: its one program, with our headers as the system's, and the runtime's units,
# which are built only if it links them.
expect_untouched() {
  local commands=own_commands.json
  jq 'map(select(.file | contains("/gangway_units/") | not))' "$1/build/compile_commands.json" >"$commands"
  [[ $(jq length "$commands") == 1 ]] || fail "$1 compiles more than its own program"
  jq --raw-output '.[0].command' "$commands" >flags
  lacks ' -(I|W|O|f|g|DNDEBUG|-param)' flags
  lacks '^(GANGWAY_|CPACK_|BUILD_TESTING|Catch2|CLI11|CMAKE_(PROJECT_VERSION|CXX_EXTENSIONS|INSTALL_BINDIR|BUILD_TYPE:.*=.))' \
    "$1/build/CMakeCache.txt"
  ctest --test-dir "$1/build" --show-only=json-v1 |
    jq --exit-status '[.tests[].name] - ["command"] == []' >/dev/null || fail "$1 has our tests"
  quietly cmake --install "$1/build" --prefix "$PWD/$1/installed"
  [[ ! -e $1/installed ]] || fail "$1 installs our files"
}

# What examples/elastic_cut.cpp would print, from the command given.
cut_by_command() {
  timeout 300 "$1" cut --dataset graph --parts parts -n 3 --json |
    jq --raw-output '"\(.cut_edges) of \(.edges) edges are cut"'
}

# Runs a command that does the main job, and compares its answer with the built command's.
expect_right_cut() {
  local answer
  answer=$("$@") || fail "$*"
  [[ $answer == "$(<right_cut)" ]] || fail "$* says '$answer', not '$(<right_cut)'"
}

expect_main_job() { expect_right_cut timeout 300 "$1" graph parts; }

# Runs a build of examples/range_index.cpp.
expect_range_search() {
  quietly "$1"
  grep -qx 'ID 2500 is in partition 3' log || fail "$1 says:"$'\n'"$(<log)"
}
