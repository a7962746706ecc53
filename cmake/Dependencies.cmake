# What the libraries link. The installed package configuration reads this file too.

# All that a game needs in order to record.
find_package(CapnProto REQUIRED)
find_package(fmt REQUIRED)
find_package(SQLite3 REQUIRED)
find_package(Threads REQUIRED)
find_package(zstd REQUIRED)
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
    find_library(SYNCSCOPE_${name}_LIBRARY ${name})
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
find_package(Iconv)
syncscope_find_external(archive archive.h)
syncscope_find_external(pcap pcap/pcap.h)
syncscope_find_external(simdjson simdjson.h)
syncscope_find_external(tomlplusplus toml++/toml.h OR_HEADER_ONLY TOML_HEADER_ONLY=1)
syncscope_find_external(utfcpp utf8.h HEADER_ONLY)
syncscope_find_external(z zlib.h)
