# Small games and simulated matches of them, for netcore's tests, benchmarks and fuzzing.
add_library(syncscope_netcore_rig STATIC)
syncscope_configure(syncscope_netcore_rig FOLDERS .)
target_precompile_headers(syncscope_netcore_rig REUSE_FROM syncscope_standard_headers)
target_include_directories(syncscope_netcore_rig PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(syncscope_netcore_rig PUBLIC Syncscope::netcore Syncscope::samples_common)
