#!/usr/bin/env bash
# Runs the `storage` benchmark against a release and then against this checkout:
# bench_release.sh COMMIT [ARG...]. The arguments go to the benchmark.
set -euo pipefail
cd "$(dirname "$0")/.."

# shellcheck source=scripts/packages.sh
source scripts/packages.sh

commit=$(git rev-parse --short "${1:?give the commit of a release}")
shift
release=build/release-$commit
if [[ ! -d $release ]]; then
    mkdir -p "$release"
    git archive "$commit" | tar -x -C "$release"
    find "$release/tests/bench" -type f ! -name CMakeLists.txt ! -name main.cpp ! -name 'bench.*' \
        ! -name 'codec_table.*' ! -name 'allocations.*' ! -name codec.cmake ! -name moba.cmake -delete
fi
cp -p tests/bench/storage* "$release/tests/bench"

need_packages "${build_packages[@]}" libasio-dev
(cd "$release" && cmake --preset default --log-level=WARNING) >&2
cmake --build "$release/build" --parallel "$(nproc)" --target syncscope-bench >&2
./dev build syncscope-bench >&2

echo "Release $commit"
"$release/build/bin/syncscope-bench" storage "$@"
echo "This checkout"
build/bin/syncscope-bench storage "$@"
