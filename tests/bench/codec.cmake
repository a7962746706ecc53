target_link_libraries(syncscope-bench PRIVATE zstd::libzstd_shared)
