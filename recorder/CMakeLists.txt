find_package(SQLite3 REQUIRED)
find_package(zstd REQUIRED)

syncscope_library(recorder FOLDERS store write read text analysis analysis/causes report convert)
target_sources(syncscope_recorder PRIVATE ${PROJECT_BINARY_DIR}/empty.cpp)
target_link_libraries(syncscope_recorder
  PUBLIC Syncscope::schema
  PRIVATE SQLite::SQLite3 zstd::libzstd_shared Threads::Threads)
