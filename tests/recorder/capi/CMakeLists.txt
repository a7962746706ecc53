syncscope_tests(capi LINK Syncscope::c Syncscope::recorder)
set_source_files_properties(interface_test.cpp PROPERTIES
  COMPILE_DEFINITIONS "SYNCSCOPE_C_LIBRARY=\"$<TARGET_FILE:syncscope_c>\"")
target_sources(capi-tests PRIVATE ${PROJECT_SOURCE_DIR}/tests/bench/allocations.cpp)
