#!/usr/bin/env bash
# Runs fuzz targets, each for a time and under a memory cap: fuzz.sh [TARGET|all] [SECONDS]
set -euo pipefail
cd "$(dirname "$0")/.."

fuzzer=build-fuzz/bin/syncscope-fuzz
targets=("${1:-all}")
[[ ${targets[0]} != all ]] || mapfile -t targets < <("$fuzzer" 2>/dev/null)

# Imports write a file for each input, which is several times quicker in memory.
[[ ! -w /dev/shm ]] || export TMPDIR=/dev/shm
export ASAN_OPTIONS=quarantine_size_mb=32 UBSAN_OPTIONS=print_stacktrace=1

status=0
for target in "${targets[@]}"; do
    corpus=build-fuzz/corpus/$target
    log=build-fuzz/$target.log
    if "$fuzzer" --target="$target" --seed-into="$corpus" -max_total_time="${2:-600}" \
        -rss_limit_mb=1024 -malloc_limit_mb=512 -timeout=20 -artifact_prefix="build-fuzz/$target-" \
        "$corpus" 2>"$log"; then
        echo "$target: $(tail -n 1 "$log")"
    else
        grep -v "^#[0-9]" "$log" | tail -n 60
        echo "$target: failed; see $log"
        status=1
    fi
done
exit "$status"
