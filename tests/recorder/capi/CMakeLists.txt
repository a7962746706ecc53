syncscope_tests(capi LINK Syncscope::c Syncscope::recorder)
target_compile_definitions(capi-tests PRIVATE "SYNCSCOPE_C_LIBRARY=\"$<TARGET_FILE:syncscope_c>\"")
target_sources(capi-tests PRIVATE ${PROJECT_SOURCE_DIR}/tests/bench/allocations.cpp)
