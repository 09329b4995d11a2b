#!/usr/bin/env bash
# Takes Gangway in each way that a user can, outside the checkout. BUILD_FOLDER holds the built command.
# The runtime is slow to compile, so each way has another mode, compiler, standard and set of dependencies.
set -euo pipefail

checks=(headers_alone packages installed fetched without_cmake from_c thin_headers mixed_modes newest)
usage() {
  echo "usage: $0 BUILD_FOLDER [CHECK...], where the checks are: ${checks[*]}" >&2
  exit 2
}
[[ -x ${1-}/bin/gangway ]] || usage

root=$(realpath "$(dirname "${BASH_SOURCE[0]}")/../..")
build=$(realpath "$1")
conda=$(realpath --canonicalize-missing "${GANGWAY_CONDA_DIR:-$root/build-ci/conda}")
shift
# shellcheck source=tests/package/support.sh
source "$root/tests/package/support.sh"

# Stands for a machine with none of the dependencies, as far as CMake can tell.
bare=(-DCMAKE_FIND_ROOT_PATH=/nowhere -DCMAKE_FIND_ROOT_PATH_MODE_{PACKAGE,INCLUDE,LIBRARY}'=ONLY')
none_found='were not found: Asio, simdjson, range-v3, fmt, OpenSSL, xxHash'

# Copies the checkout as it is now, committed or not.
copy_sources() {
  mkdir "$1"
  git -C "$root" ls-files -z --cached --others --exclude-standard |
    tar --create --directory "$root" --null --files-from - --ignore-failed-read | tar --extract --directory "$1"
}

public_headers() {
  find "$prefix/include" -name '*.hpp' ! -name src.hpp ! -path '*/gangway/*detail/*' -printf '#include <%P>\n' | sort
}

check_headers_alone() {
  local TIMEFORMAT='The range search compiles in %R s, of which %U s is user time.'
  time g++ -std=c++20 -I"$prefix/include" -MD -MF included -c "$root/examples/range_index.cpp" -o range_index.o
  lacks '/(asio|curl|fmt|openssl|range|simdjson)[/.]' included
  g++ range_index.o -o range_index
  expect_range_search ./range_index

  copy_sources sources
  refused "$none_found" cmake -S sources -B bare "${bare[@]}"
  quietly cmake -S sources -B bare "${bare[@]}" -DGANGWAY_BUILD_TESTS=OFF -DGANGWAY_BUILD_CLI=OFF
  quietly cmake --install bare --prefix bare_prefix

  local found=(configure found range_index "${bare[@]}" -Dgangway_DIR="$PWD/bare_prefix/share/cmake/gangway")
  refused "$none_found" "${found[@]}"
  refused 'cli was not installed' "${found[@]}" -DFIND='COMPONENTS;cli'
  refused 'header is not one of' "${found[@]}" -DFIND='COMPONENTS;header'
  quietly "${found[@]}" -DFIND='COMPONENTS;headers;OPTIONAL_COMPONENTS;library' -DLINK=gangway::headers

  local nested=(configure nested range_index "${bare[@]}" -DFOLDER="$PWD/sources")
  refused 'asio::asio' "${nested[@]}" -DLINK=gangway::gangway
  quietly "${nested[@]}" -DLINK=gangway::headers

  local project
  for project in found nested; do
    expect_untouched $project
    quietly cmake --build $project/build
    expect_range_search $project/build/program
  done

  # A project that exports a library of its own installs our headers with it.
  quietly "${nested[@]}" -DGANGWAY_INSTALL=ON
  quietly cmake --install nested/build --prefix nested_prefix
  diff --recursive bare_prefix nested_prefix
}

check_packages() {
  quietly cpack --config "$build/CPackConfig.cmake" -B packages
  mkdir from_tgz
  tar --extract --file packages/gangway-"$version"-Linux-*.tar.gz --directory from_tgz --strip-components 1
  dpkg-deb --extract packages/gangway_"$version"_*.deb from_deb

  local tree
  for tree in from_tgz from_deb/usr; do
    diff --recursive --exclude={bin,lib,gangway.h} "$prefix" $tree
    [[ $(ls $tree/bin) == gangway ]] || fail "$tree/bin holds $(ls $tree/bin)"
    expect_right_cut cut_by_command $tree/bin/gangway
  done

  local depends package
  depends=$(dpkg-deb --field packages/*.deb Depends)
  for package in lib{asio,fmt,range-v3,simdjson,ssl,xxhash}-dev lib{fmt,simdjson,ssl}'[0-9]'; do
    [[ $depends =~ $package ]] || fail "the Debian package lacks $package in: $depends"
  done
  quietly apt-get install --simulate ./packages/*.deb
}

check_installed() {
  local project=(configure installed elastic_cut -DCMAKE_CXX_COMPILER=g++ -DCMAKE_PREFIX_PATH="$prefix")
  refused 'compatible with requested version "99"' "${project[@]}" -DFIND=99
  refused 'were not found: Parquet' "${project[@]}" -DFIND='COMPONENTS;parquet' -DCMAKE_DISABLE_FIND_PACKAGE_Parquet=ON
  rm -r installed
  quietly "${project[@]}" -DFIND="${version%.*};COMPONENTS;library;curl;archive;cli" \
    -DLINK='gangway::gangway;gangway::curl;gangway::archive'
  expect_untouched installed
  quietly ctest --test-dir installed/build --no-tests=error
  quietly "${project[@]}" -DLINK='gangway::compiled;gangway::curl'
  quietly cmake --build installed/build
  expect_main_job installed/build/program
}

check_fetched() {
  copy_sources repository
  quietly git -C repository init --initial-branch main
  quietly git -C repository add .
  quietly git -C repository -c user.name=test -c user.email=test@example.invalid commit --no-gpg-sign --message sources

  quietly configure fetched elastic_cut -DCMAKE_CXX_COMPILER=clang++-19 -DCMAKE_CXX_STANDARD=23 \
    -DURL="file://$PWD/repository" -DLINK=gangway::compiled
  expect_untouched fetched
  quietly cmake --build fetched/build
  expect_main_job fetched/build/program
}

check_without_cmake() {
  local compile=(clang++-19 -std=c++20 -DGANGWAY_SEPARATE_COMPILATION -I"$prefix/include")
  printf '#include <gangway/src.hpp>\n#include <gangway/transport/src.hpp>\n' >gangway.cpp
  quietly "${compile[@]}" "$root/examples/elastic_cut.cpp" gangway.cpp -pthread -lfmt -lsimdjson -lssl -lcrypto -ldl -o by_hand
  expect_main_job ./by_hand
}

check_from_c() {
  cp "$root/examples/c/count_primes.c" .
  quietly gcc -std=c99 -I"$prefix/include" count_primes.c -L"$prefix/lib" -lgangway -Wl,-rpath,"$prefix/lib" -o from_c
  [[ $(./from_c 100) == *$'\n25 primes' ]] || fail "the installed C library does not find 25 primes below 100"
}

# In compiled mode the public headers need no dependency but fmt, and no intrinsics.
check_thin_headers() {
  public_headers | grep -vE '/(archive|parquet|async_wait|test_cluster)\.hpp' >thin.cpp
  g++ -std=c++20 -DGANGWAY_SEPARATE_COMPILATION -I"$prefix/include" -M thin.cpp >included
  lacks '/(asio|curl|openssl|range|simdjson|immintrin)[/.]' included
}

check_mixed_modes() {
  local compile=(g++ -std=c++20 -I"$prefix/include")
  printf '#include <gangway/core/secret.hpp>\n' >library.cpp
  printf '#include <gangway/core/secret.hpp>\nint main() {}\n' >main.cpp
  quietly "${compile[@]}" -DGANGWAY_SEPARATE_COMPILATION -c library.cpp
  refused GANGWAY_SEPARATE_COMPILATION_in_all_source_files_or_in_none "${compile[@]}" main.cpp library.o -lfmt -lssl -lcrypto
  refused 'needs GANGWAY_SEPARATE_COMPILATION' "${compile[@]}" -E -include gangway/src.hpp main.cpp -o /dev/null
}

# Header-only mode, from two source files.
check_newest() {
  local newest=$conda/newest arrow=$conda/arrow
  if [[ ! -x $newest/bin/g++ || ! -d $arrow ]]; then
    [[ ${CI-} != true ]] || fail "$newest or $arrow is missing"
    echo "SKIPPED: needs .ci/install-conda $conda"
    return
  fi

  # Configuring is enough to show that the newest CMake finds every component's targets.
  PATH=$newest/bin:$PATH quietly configure components elastic_cut -DCMAKE_CXX_COMPILER=g++ -DParquet_ROOT="$arrow" \
    -DCMAKE_PREFIX_PATH="$prefix;$newest" -DFIND='COMPONENTS;curl;parquet' -DLINK='gangway::curl;gangway::parquet'

  # pkg-config and a compiler's @FILE escape spaces alike.
  local -x PKG_CONFIG_LIBDIR=$prefix/share/pkgconfig:$newest/lib/pkgconfig:$newest/share/pkgconfig:$arrow/lib/pkgconfig
  local -x PKG_CONFIG_PATH=''
  [[ $(pkg-config --modversion gangway) == "$version" ]] || fail "pkg-config gives another version than $version"
  {
    pkg-config --cflags --libs gangway catch2
    pkg-config --libs parquet
  } >newest_flags

  # Whatever lacks its `inline` is then defined twice.
  public_headers >all_headers.cpp
  cat all_headers.cpp "$root/examples/elastic_cut.cpp" >main_job.cpp
  quietly xargs --max-args=1 --max-procs=2 "$newest/bin/g++" -std=c++23 -Wall -Wextra -Wno-missing-field-initializers -Werror \
    -idirafter "$arrow/include" --param=ggc-min-heapsize=1048576 @newest_flags -c <<<'all_headers.cpp main_job.cpp'
  quietly "$newest/bin/g++" all_headers.o main_job.o @newest_flags -Wl,-rpath,"$newest/lib:$arrow/lib" -o linked
  expect_main_job ./linked
}

for check in "$@"; do declare -F "check_$check" >/dev/null || usage; done
(($# > 0)) || set -- "${checks[@]}"

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
unset CMAKE_BUILD_TYPE CXXFLAGS

prefix="$scratch/moved here"
quietly cmake --install "$build" --prefix "$scratch/first"
mv first "$prefix"

gangway=$build/bin/gangway
version=$("$gangway" --version)
version=${version#gangway }
quietly "$gangway" generate --dataset graph --nodes 10000 --edges 50000
quietly "$gangway" partition --dataset graph --parts parts -k 4
cut_by_command "$gangway" >right_cut
grep -qx '[1-9][0-9]* of 50000 edges are cut' right_cut || fail "the command says: $(<right_cut)"

for check in "$@"; do
  started=$SECONDS
  "check_$check"
  echo "$check: $((SECONDS - started)) s"
done
