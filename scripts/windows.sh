#!/usr/bin/env bash
# Cross-builds for Windows x64 in build-windows/, packs the zip, and tests that under Wine. The
# argument chooses tests by name. The Linux programs and windows-tests must be built already.
set -euo pipefail
cd "$(dirname "$0")/.."

folder=$PWD/build-windows
host=x86_64-w64-mingw32

pack() {
    local stage=$folder/packages/$name
    rm -rf "$folder/packages"
    mkdir -p "$stage"/{bin,lib,licenses}
    "$host-strip" -o "$stage/bin/syncscope.exe" "$folder/bin/syncscope.exe"
    "$host-strip" -o "$stage/bin/syncscope.dll" "$folder/bin/syncscope.dll"
    cp "$folder/lib/syncscope.lib" "$stage/lib"
    cp -r recorder/capi/include docs README.md LICENSE "$stage"
    cp "$folder"/dependencies/licenses/* "$stage/licenses"
    (cd "$folder/packages" && zip -qr "$name.zip" "$name")
    rm -r "$stage"
}

# The tests use what a user gets: the zip, and a game that is built from it alone.
unpack_for_tests() {
    local trial=$folder/trial
    rm -rf "$trial"
    unzip -q "$folder/packages/$name.zip" -d "$folder"
    mv "$folder/$name" "$trial"
    "$host-g++-posix" -std=c++20 -static -Wall -Werror tests/windows/game/game.cpp \
        -I "$trial/include" "$trial/lib/syncscope.lib" -o "$trial/bin/game.exe"
}

scripts/windows-dependencies.sh
[[ -f $folder/build.ninja ]] || cmake --preset mingw --log-level=WARNING
cmake --build "$folder" --parallel "$(nproc)"
name=syncscope-$(sed -n 's/^CMAKE_PROJECT_VERSION:STATIC=//p' "$folder/CMakeCache.txt")-windows-x64
pack
unpack_for_tests

# A Windows of the tests' own, which offers to download nothing and adds no desktop entry. Wine
# names files by the locale.
export WINEPREFIX=$folder/wine WINEDEBUG=-all LC_ALL=C.UTF-8
export WINEDLLOVERRIDES='mscoree,mshtml,winemenubuilder.exe='
unset DISPLAY WAYLAND_DISPLAY
mkdir -p "$WINEPREFIX"
trap 'wineserver --kill' EXIT
wineserver --persistent
wine wineboot --init >"$folder/wine.log" 2>&1
wine winecfg -v win10 >>"$folder/wine.log" 2>&1

SYNCSCOPE_WINDOWS_BUILD=$folder ctest --test-dir build --parallel "$(nproc)" --output-on-failure \
    --no-tests=error -R "^windows/.*${1:-}"
echo "The zip is build-windows/packages/$name.zip"
