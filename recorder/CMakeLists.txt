find_package(SQLite3 REQUIRED)
find_package(zstd REQUIRED)

syncscope_library(recorder FOLDERS store write read text analysis analysis/causes report convert)
target_link_libraries(syncscope_recorder
  PUBLIC Syncscope::schema
  PRIVATE SQLite::SQLite3 zstd::libzstd_shared Threads::Threads)

# A part that needs another library, or is a target of its own, says so in its folder.
file(GLOB parts CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(part IN LISTS parts)
  cmake_path(GET part PARENT_PATH part)
  add_subdirectory(${part})
endforeach()
