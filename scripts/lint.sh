#!/usr/bin/env bash
# Checks the given folders, or the whole tree. With --format, formats the tree instead.
set -euo pipefail
cd "$(dirname "$0")/.."

# Lists the files under the chosen folders whose path matches a pattern.
list() {
    git ls-files --cached --others --exclude-standard -- "${folders[@]}" | { grep -E "$1" || true; } |
        while read -r file; do [[ ! -f $file ]] || echo "$file"; done
}

# Most of clang-tidy's time goes into library headers, so the files of one folder are checked as
# one translation unit. Where their private names clash, they are checked one by one.
tidy_folder() {
    local files=() others=() file report status=0
    # The Linux build has no command for Windows' files.
    for file in "$1"/*.cpp; do
        [[ $file == *_win32.cpp ]] || files+=("$file")
    done
    ((${#files[@]} > 0)) || return 0
    local tidy=(clang-tidy-19 --quiet -p build/lint --extra-arg=-Wno-unknown-warning-option
        --extra-arg=-Wno-error)
    for file in "${files[@]:1}"; do
        others+=(--extra-arg=-include "--extra-arg=$PWD/$file")
    done
    report=$("${tidy[@]}" "${others[@]}" "${files[0]}" 2>&1) || status=1
    if [[ $report == *clang-diagnostic-error* ]]; then
        echo "note: checking $1 file by file, which is slower: $(grep -m1 'error:' <<<"$report")"
        status=0
        report=$("${tidy[@]}" "${files[@]}" 2>&1) || status=1
    fi
    ((status == 0)) || grep -v 'warnings\? generated' <<<"$report"
    return "$status"
}
export -f tidy_folder

sources='\.(c|h|cpp|hpp)$'
scripts='\.sh$|^dev$|^\.ci/run$'

if [[ ${1:-} == --format ]]; then
    folders=(.)
    list "$sources" | xargs -r clang-format-19 -i
    list "$scripts" | xargs -r shfmt -i 4 -w
    list '\.py$' | xargs -r black --quiet
    exit
fi

folders=("${@:-.}")
list "$sources" | xargs -r clang-format-19 --dry-run --Werror
list "$scripts" | xargs -r shfmt -i 4 -d
list "$scripts" | xargs -r shellcheck -x
list '\.py$' | xargs -r black --quiet --check --diff
list '\.py$' | xargs -r flake8 --max-line-length 100 --extend-ignore E203
list '^recorder/.*\.py$' | xargs -r mypy --no-error-summary

# clang-tidy needs one command for each file, without GCC's precompiled headers. The generated
# sources are those of the build itself.
cmake --preset default -B build/lint/configured --log-level=ERROR -DCMAKE_UNITY_BUILD=OFF \
    -DCMAKE_DISABLE_PRECOMPILE_HEADERS=ON >/dev/null
jq 'unique_by(.file)' build/lint/configured/compile_commands.json |
    sed 's#/build/lint/configured#/build#g' >build/lint/compile_commands.json
list '\.c$' | xargs -r clang-tidy-19 --quiet -p build/lint
# shellcheck disable=SC2016
list '\.cpp$' | xargs -r dirname | sort -u | xargs -r -n 1 -P "$(nproc)" bash -c 'tidy_folder "$1"' _
echo "Lint passed."
