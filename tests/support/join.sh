#!/usr/bin/env bash
# Usage: join.sh OUTPUT FILE...
# Writes one source file that includes all those given, so that what they share is compiled or linted only once.
# Each .cpp file gets a namespace of its own. The `main` of examples/x.cpp becomes `run_examples_x_cpp(argc, argv)`.
set -euo pipefail

output=$1
shift

# These come first and stay global. When the file repeats them inside its namespace, they do nothing.
includes_of() {
  local name
  sed -nE '/^#include </p' "$1"
  sed -nE 's/^#include "(.*)".*/\1/p' "$1" | while read -r name; do
    [[ ! -e ${1%/*}/$name ]] || name=$PWD/${1%/*}/$name
    echo "#include \"$name\""
  done
}

# Whether a file defines what is declared elsewhere, and so cannot move into another namespace.
stays_global() { [[ -e ${1%.cpp}.hpp ]] || grep -qP '^(namespace [\w:]+ \{|template <>)' "$1"; }

body_of() {
  local name=${1//[^[:alnum:]]/_} include="#include \"$PWD/$1\"  // NOLINT(bugprone-suspicious-include)"
  local main=main_of_$name
  if stays_global "$1"; then
    printf '%s\n' "#define main $main" "$include" '#undef main'
  else
    printf '%s\n' "#define main $main" "namespace $name {" "$include" '}' '#undef main'
    main=$name::$main
  fi
  grep -q '^int main(' "$1" || return 0
  if grep -q '^int main()' "$1"; then main+='()'; else main+='(argc, argv)'; fi
  echo "int run_$name([[maybe_unused]] int argc, [[maybe_unused]] char** argv) { return $main; }"
}

{
  for file in "$@"; do
    if [[ $file == *.cpp ]]; then includes_of "$file"; else echo "#include \"$PWD/$file\""; fi
  done
  for file in "$@"; do
    if [[ $file == *.cpp ]] && ! stays_global "$file"; then body_of "$file"; fi
  done
  # Last, so that the others do not see their names.
  for file in "$@"; do
    if [[ $file == *.cpp ]] && stays_global "$file"; then body_of "$file"; fi
  done
} >"$output"
