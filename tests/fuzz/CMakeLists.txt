# The targets register themselves, so they are linked as objects.
add_library(syncscope_fuzz_targets OBJECT)
syncscope_configure(syncscope_fuzz_targets FOLDERS .)
target_precompile_headers(syncscope_fuzz_targets REUSE_FROM syncscope_standard_headers)
# They reach behind the public headers, past checksums and encryption that would stop a fuzzer.
target_include_directories(syncscope_fuzz_targets
  PRIVATE ${PROJECT_SOURCE_DIR}/netcore ${PROJECT_SOURCE_DIR}/recorder)
target_link_libraries(syncscope_fuzz_targets
  PUBLIC Syncscope::recorder Syncscope::c_game syncscope_netcore_rig syncscope_test_files)
if(TARGET syncscope_collect)
  target_link_libraries(syncscope_fuzz_targets PUBLIC syncscope_collect)
  target_compile_definitions(syncscope_fuzz_targets PRIVATE SYNCSCOPE_COLLECT)
endif()

if(SYNCSCOPE_SANITIZE MATCHES fuzzer)
  add_executable(syncscope-fuzz)
  target_link_options(syncscope-fuzz PRIVATE -fsanitize=fuzzer)
else()
  add_library(syncscope-fuzz OBJECT)
endif()
syncscope_configure(syncscope-fuzz FOLDERS main)
target_link_libraries(syncscope-fuzz PRIVATE syncscope_fuzz_targets)
