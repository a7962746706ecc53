syncscope_tests(snapshot LINK syncscope_netcore_rig)
target_sources(snapshot-tests PRIVATE ${PROJECT_SOURCE_DIR}/tests/bench/allocations.cpp)
