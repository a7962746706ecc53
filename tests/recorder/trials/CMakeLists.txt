# Matches of the C game with and without a fault, for the diagnosis' tests and benchmark.
add_library(syncscope_trials STATIC)
syncscope_configure(syncscope_trials FOLDERS .)
target_precompile_headers(syncscope_trials REUSE_FROM syncscope_standard_headers)
target_include_directories(syncscope_trials PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(syncscope_trials PUBLIC Syncscope::c_game Syncscope::recorder Syncscope::netcore)
