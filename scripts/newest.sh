#!/usr/bin/env bash
# Builds and tests with the newest compiler, CMake and libraries of conda-forge, in build-newest/.
# conda-forge has no QCustomPlot, so the inspector is compiled, but neither linked nor run.
set -euo pipefail
cd "$(dirname "$0")/.."

# shellcheck source=scripts/packages.sh
source scripts/packages.sh

folder=$PWD/build-newest
prefix=$folder/conda
packages=(
    gcc gxx cmake ninja pkg-config
    capnproto sqlite zstd fmt cli11 libsodium rapidcheck tomlplusplus libpcap simdjson
    libarchive utfcpp zlib jansson libiconv libmicrohttpd libcurl qt6-main libgl-devel
)

need_conda "$prefix" "${packages[@]}"
export PATH=$prefix/bin:$PATH CMAKE_PREFIX_PATH=$prefix CC=$prefix/bin/gcc CXX=$prefix/bin/g++

# Debian's header, without the library, which was built for Debian's Qt.
mkdir -p "$folder/qcustomplot"
cp -u /usr/include/qcustomplot.h "$folder/qcustomplot"
cat >"$folder/qcustomplot/QCustomPlotQt6Config.cmake" <<'CMAKE'
add_library(QCustomPlotQt6::QCustomPlotQt6 INTERFACE IMPORTED)
target_include_directories(QCustomPlotQt6::QCustomPlotQt6 INTERFACE ${CMAKE_CURRENT_LIST_DIR})
CMAKE
cmake --preset newest --log-level=WARNING

# These tests run or install the inspector.
left_out='^(inspector|drawn-report|packaging)[-/]|^release/flags'
mapfile -t tests < <(ninja -C "$folder" -t targets all |
    sed -n 's/^\([a-z-]*-tests\): phony$/\1/p' | grep -Ev "$left_out")
ninja -C "$folder" -j "$(nproc)" -k 0 "${tests[@]}" syncscope_inspector syncscope-moba-play
ctest --test-dir "$folder" --parallel "$(nproc)" --output-on-failure --no-tests=error \
    -R "${1:-.}" -E "$left_out"
