# One small game in five styles of netcode, for the diagnosis' tests and benchmark.
add_library(syncscope_styles STATIC)
syncscope_configure(syncscope_styles FOLDERS .)
target_precompile_headers(syncscope_styles REUSE_FROM syncscope_standard_headers)
target_include_directories(syncscope_styles PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(syncscope_styles PUBLIC Syncscope::recorder PRIVATE Syncscope::samples_common)

add_subdirectory(tests)
