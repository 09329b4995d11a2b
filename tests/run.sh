#!/usr/bin/env bash
# Installs what is missing, builds everything and runs the tests. Arguments go to ctest: tests/run.sh -R lookup
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

build=${GANGWAY_BUILD_DIR:-build}
.ci/install-packages test
cmake -S . -B "$build" --log-level=WARNING -DGANGWAY_BUILD_TESTS=ON
cmake --build "$build" --parallel "$(nproc)"
# Most tests wait for timeouts, so two share a core.
ctest --test-dir "$build" --parallel "$((2 * $(nproc)))" --output-on-failure --no-tests=error "$@"
