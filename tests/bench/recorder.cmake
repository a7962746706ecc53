target_link_libraries(syncscope-bench PRIVATE Syncscope::moba SQLite3::SQLite3)
