# What the libraries link. The installed package configuration reads this file too.

# All that a game needs in order to record.
find_package(CapnProto REQUIRED)
find_package(fmt REQUIRED)
find_package(SQLite3 REQUIRED)
find_package(Threads REQUIRED)
find_package(zstd REQUIRED)

# Declares the target Syncscope::external::<name>, if the library is installed. These libraries
# have no CMake package, or one whose definitions would reach every source that links it.
function(syncscope_find_external name header)
  set(target Syncscope::external::${name})
  find_path(SYNCSCOPE_${name}_HEADERS ${header})
  find_library(SYNCSCOPE_${name}_LIBRARY ${name})
  if(NOT TARGET ${target} AND SYNCSCOPE_${name}_HEADERS AND SYNCSCOPE_${name}_LIBRARY)
    add_library(${target} INTERFACE IMPORTED)
    target_include_directories(${target} INTERFACE ${SYNCSCOPE_${name}_HEADERS})
    target_link_libraries(${target} INTERFACE ${SYNCSCOPE_${name}_LIBRARY})
  endif()
endfunction()

# For netcore.
syncscope_find_external(sodium sodium.h)
# For reading, importing and reporting.
find_package(Iconv)
syncscope_find_external(archive archive.h)
syncscope_find_external(pcap pcap/pcap.h)
syncscope_find_external(simdjson simdjson.h)
syncscope_find_external(tomlplusplus toml++/toml.h)
syncscope_find_external(utfcpp utf8.h HEADER_ONLY)
syncscope_find_external(z zlib.h)
