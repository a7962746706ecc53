# What the libraries link. The installed package configuration reads this file too.

find_package(CapnProto REQUIRED)
find_package(fmt REQUIRED)
find_package(SQLite3 REQUIRED)
find_package(Threads REQUIRED)
find_package(zstd REQUIRED)

# Declares the target Syncscope::external::<name>. These libraries have no CMake package, or one
# whose definitions would reach every source that links it.
function(syncscope_find_external name header)
  if(NOT TARGET Syncscope::external::${name})
    find_library(SYNCSCOPE_${name}_LIBRARY ${name} REQUIRED)
    find_path(SYNCSCOPE_${name}_HEADERS ${header} REQUIRED)
    add_library(Syncscope::external::${name} UNKNOWN IMPORTED)
    set_target_properties(Syncscope::external::${name} PROPERTIES
      IMPORTED_LOCATION ${SYNCSCOPE_${name}_LIBRARY}
      INTERFACE_INCLUDE_DIRECTORIES ${SYNCSCOPE_${name}_HEADERS})
  endif()
endfunction()

syncscope_find_external(pcap pcap/pcap.h)
syncscope_find_external(simdjson simdjson.h)
syncscope_find_external(sodium sodium.h)
syncscope_find_external(tomlplusplus toml++/toml.h)
