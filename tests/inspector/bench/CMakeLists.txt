# A program of its own, so that syncscope-bench needs no Qt.
syncscope_program(syncscope-inspector-bench FOLDERS .)
target_sources(syncscope-inspector-bench PRIVATE ${PROJECT_SOURCE_DIR}/tests/bench/bench.cpp)
target_include_directories(syncscope-inspector-bench PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(syncscope-inspector-bench PRIVATE Syncscope::inspector syncscope_test_files)
