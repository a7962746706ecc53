#!/usr/bin/env bash
# Cross-builds the static libraries that the Windows build links, from Debian's source packages,
# into build-windows/dependencies/. A library is built once; delete that folder to start again.
set -euo pipefail
cd "$(dirname "$0")/.."

toolchain=$PWD/cmake/MinGW.cmake
prefix=$PWD/build-windows/dependencies
work=$PWD/build-windows/sources
host=x86_64-w64-mingw32

# Runs apt-get with a private list of sources, which leaves the system's own settings alone.
apt_for_sources() {
    apt-get -qq -o Dir::Etc::SourceList="$work/apt/sources.list" -o Dir::Etc::SourceParts=- \
        -o Dir::State::Lists="$work/apt/lists" -o Dir::Cache="$work/apt" \
        -o APT::Sandbox::User="$(id -un)" "$@"
}

# Unpacks a source package, with Debian's patches, into a folder of its name.
fetch() {
    if [[ ! -e $work/apt/updated ]]; then
        mkdir -p "$work/apt/lists/partial"
        # shellcheck disable=SC2016
        apt-get indextargets --no-release-info --format 'deb-src $(REPO_URI) $(RELEASE) main' \
            'Identifier: Packages' 'Release: bookworm' 'Component: main' |
            sort -u >"$work/apt/sources.list"
        apt_for_sources update
        touch "$work/apt/updated"
    fi
    rm -rf "${work:?}/$1" "$work/$1"_*
    (cd "$work" && apt_for_sources source --download-only "$1" &&
        dpkg-source -q -x --no-check "$1"_*.dsc "$1")
}

# Usage: configure SOURCE_FOLDER [OPTION...]
configure() {
    cmake -S "$1" -B out -G Ninja --log-level=WARNING -Wno-dev --toolchain "$toolchain" \
        -DCMAKE_BUILD_TYPE=Release -DCMAKE_{C,CXX}_FLAGS_RELEASE='-O2 -DNDEBUG' \
        -DCMAKE_INSTALL_PREFIX="$prefix" -DBUILD_SHARED_LIBS=OFF -DBUILD_TESTING=OFF "${@:2}"
}

install_with_cmake() {
    configure "$@"
    cmake --build out --parallel "$(nproc)" --target install
}

# Usage: archive NAME COMPILER_ARGUMENT...
archive() {
    mkdir objects
    (cd objects && "$host-gcc-posix" -O2 -DNDEBUG -w -c "${@:2}")
    "$host-ar" rcs "$prefix/lib/lib$1.a" objects/*.o
}

build_sqlite3() {
    make -f Makefile.linux-gcc TOP=. sqlite3.c
    # What Debian's build also has, of all that a query can reach.
    archive sqlite3 -DSQLITE_ENABLE_MATH_FUNCTIONS -DSQLITE_LIKE_DOESNT_MATCH_BLOBS \
        -DSQLITE_SOUNDEX -DSQLITE_MAX_VARIABLE_NUMBER=250000 "$PWD/sqlite3.c"
    cp sqlite3.h "$prefix/include"
}

build_libzstd() {
    install_with_cmake build/cmake -DZSTD_BUILD_{SHARED,PROGRAMS,TESTS}=OFF \
        -DZSTD_{LEGACY,MULTITHREAD}_SUPPORT=OFF
}

build_fmtlib() {
    install_with_cmake . -DFMT_{DOC,TEST}=OFF
}

build_capnproto() {
    # This release's archive lacks the header.
    printf '#pragma once\n#define WIN32_LEAN_AND_MEAN\n' >src/kj/win32-api-version.h
    configure . -DEXTERNAL_CAPNP=ON -DWITH_OPENSSL=OFF -DCMAKE_CXX_STANDARD=14
    # Its install rules want the RPC libraries and the compiler too.
    cmake --build out --parallel "$(nproc)" --target kj capnp
    cp out/src/kj/libkj.a out/src/capnp/libcapnp.a "$prefix/lib"
    (cd src && cp --parents {kj,capnp}/*.h capnp/*.capnp "$prefix/include")
    local config=$prefix/lib/cmake/CapnProto
    mkdir -p "$config"
    cp cmake/CapnProtoMacros.cmake "$config"
    cat >"$config/CapnProtoConfig.cmake" <<'CMAKE'
cmake_path(SET root NORMALIZE ${CMAKE_CURRENT_LIST_DIR}/../../../)
find_program(CAPNP_EXECUTABLE capnp REQUIRED)
find_program(CAPNPC_CXX_EXECUTABLE capnpc-c++ REQUIRED)
set(CAPNP_INCLUDE_DIRECTORY ${root}include)
add_library(CapnProto::capnp INTERFACE IMPORTED)
target_include_directories(CapnProto::capnp INTERFACE ${root}include)
target_link_libraries(CapnProto::capnp INTERFACE ${root}lib/libcapnp.a ${root}lib/libkj.a)
include(${CMAKE_CURRENT_LIST_DIR}/CapnProtoMacros.cmake)
CMAKE
}

# The source package has no configure script. These are the steps of its Visual Studio project.
build_libsodium() {
    local headers=$PWD/src/libsodium/include sources
    cp builds/msvc/version.h "$headers/sodium"
    mapfile -t sources < <(find "$PWD/src/libsodium" -name '*.c')
    archive sodium -DCONFIGURED -DSODIUM_STATIC -DNATIVE_LITTLE_ENDIAN -DHAVE_TI_MODE \
        -fno-strict-aliasing -fno-strict-overflow -I "$headers/sodium" "${sources[@]}"
    cp -r "$headers"/sodium{,.h} "$prefix/include"
}

build_simdjson() {
    archive simdjson -std=c++17 "$PWD/singleheader/simdjson.cpp"
    cp singleheader/simdjson.h "$prefix/include"
}

build_xz-utils() {
    configure .
    cmake --build out --parallel "$(nproc)" --target liblzma
    cp out/liblzma.a "$prefix/lib"
    cp -r src/liblzma/api/lzma{,.h} "$prefix/include"
}

build_libarchive() {
    configure . -DENABLE_{OPENSSL,LIBB2,LZ4,ZLIB,BZip2,LIBXML2,EXPAT,PCREPOSIX,LibGCC,CNG}=OFF \
        -DENABLE_{TAR,CPIO,CAT,XATTR,ACL,ICONV,TEST,WERROR}=OFF
    cmake --build out --parallel "$(nproc)" --target archive_static
    cp out/libarchive/libarchive*.a "$prefix/lib/libarchive.a"
    cp libarchive/archive{,_entry}.h "$prefix/include"
}

mkdir -p "$work" "$prefix"/{include,lib,licenses,share/cmake}
for package in sqlite3 libzstd fmtlib capnproto libsodium simdjson xz-utils libarchive; do
    # The licence comes last, and so marks a library as built.
    [[ ! -e $prefix/licenses/$package.txt ]] || continue
    echo "Building $package for Windows; the log is $work/$package.log"
    fetch "$package"
    (
        cd "$work/$package"
        "build_$package"
    ) >"$work/$package.log" 2>&1
    cp "$work/$package/debian/copyright" "$prefix/licenses/$package.txt"
    rm -rf "${work:?}/$package" "$work/$package"_*
done

# These need no building: three are headers alone, and Debian has zlib for Windows.
cp -rpu /usr/include/{CLI,toml++,utf8,utf8.h} --dereference "$prefix/include"
cp -rpu /usr/share/cmake/CLI11 "$prefix/share/cmake"
cp -pu "/usr/$host/lib/libz.a" "$prefix/lib"
for package in libcli11-dev libtomlplusplus-dev libutfcpp-dev libz-mingw-w64-dev mingw-w64-common \
    gcc-mingw-w64-base; do
    cp "/usr/share/doc/$package/copyright" "$prefix/licenses/${package%-dev}.txt"
done
