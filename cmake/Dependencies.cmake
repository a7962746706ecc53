# What the libraries link. The installed package configuration reads this file too.

# All that a game needs in order to record.
find_package(CapnProto REQUIRED)
find_package(fmt REQUIRED)
find_package(SQLite3 REQUIRED)
find_package(Threads REQUIRED)
find_package(zstd REQUIRED)
set(SYNCSCOPE_ZSTD zstd::libzstd_shared)
if(NOT TARGET ${SYNCSCOPE_ZSTD})
  set(SYNCSCOPE_ZSTD zstd::libzstd_static)
endif()
# Newer versions of CMake use this name, and warn of the other.
if(NOT TARGET SQLite3::SQLite3)
  add_library(SQLite3::SQLite3 ALIAS SQLite::SQLite3)
endif()

# Declares the target Syncscope::external::<name>, if the library is installed. These libraries
# have no CMake package, or one whose definitions would reach every source that links it.
#   HEADER_ONLY     it has nothing to link
#   OR_HEADER_ONLY  some systems package only its headers, which then need this definition
function(syncscope_find_external name header)
  cmake_parse_arguments(PARSE_ARGV 2 arg HEADER_ONLY OR_HEADER_ONLY "")
  set(target Syncscope::external::${name})
  find_path(SYNCSCOPE_${name}_HEADERS ${header})
  if(NOT arg_HEADER_ONLY)
    find_library(SYNCSCOPE_${name}_LIBRARY NAMES ${name} lib${name} ${name}lib)
  endif()
  if(TARGET ${target} OR NOT SYNCSCOPE_${name}_HEADERS OR
     NOT (SYNCSCOPE_${name}_LIBRARY OR arg_HEADER_ONLY OR arg_OR_HEADER_ONLY))
    return()
  endif()
  add_library(${target} INTERFACE IMPORTED)
  target_include_directories(${target} INTERFACE ${SYNCSCOPE_${name}_HEADERS})
  if(SYNCSCOPE_${name}_LIBRARY)
    target_link_libraries(${target} INTERFACE ${SYNCSCOPE_${name}_LIBRARY})
  else()
    target_compile_definitions(${target} INTERFACE ${arg_OR_HEADER_ONLY})
  endif()
endfunction()

# For netcore.
syncscope_find_external(sodium sodium.h)
# For reading, importing and reporting.
syncscope_find_external(archive archive.h)
syncscope_find_external(simdjson simdjson.h)
syncscope_find_external(tomlplusplus toml++/toml.h OR_HEADER_ONLY TOML_HEADER_ONLY=1)
# vcpkg keeps its header in a folder.
find_path(SYNCSCOPE_utfcpp_HEADERS utf8.h)
find_path(SYNCSCOPE_utfcpp_HEADERS utf8.h PATH_SUFFIXES utf8cpp)
syncscope_find_external(utfcpp utf8.h HEADER_ONLY)
syncscope_find_external(z zlib.h)

if(NOT WIN32)
  find_package(Iconv)
  syncscope_find_external(pcap pcap/pcap.h)
  return()
endif()

# On Windows all are static, which two of them must be told, and libarchive needs its own.
if(TARGET Syncscope::external::sodium)
  target_compile_definitions(Syncscope::external::sodium INTERFACE SODIUM_STATIC)
endif()
if(TARGET Syncscope::external::archive)
  find_package(LibLZMA REQUIRED)
  target_compile_definitions(Syncscope::external::archive INTERFACE LIBARCHIVE_STATIC)
  target_link_libraries(Syncscope::external::archive INTERFACE
    LibLZMA::LibLZMA ${SYNCSCOPE_ZSTD} ${SYNCSCOPE_z_LIBRARY} bcrypt)
endif()
