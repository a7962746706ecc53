target_link_libraries(syncscope-bench PRIVATE Syncscope::moba SQLite::SQLite3)
