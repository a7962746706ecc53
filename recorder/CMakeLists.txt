syncscope_library(recorder FOLDERS store write read text analysis analysis/causes report convert)
target_link_libraries(syncscope_recorder
  PUBLIC Syncscope::schema
  PRIVATE SQLite::SQLite3 zstd::libzstd_shared Threads::Threads
          Syncscope::external::pcap Syncscope::external::simdjson Syncscope::external::tomlplusplus)

add_subdirectory(capi)
if(SYNCSCOPE_CLI)
  add_subdirectory(cli)
endif()
