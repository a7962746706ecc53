find_package(SQLite3 REQUIRED)
target_link_libraries(syncscope-bench PRIVATE Syncscope::moba SQLite::SQLite3)
