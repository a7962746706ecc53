# A program of its own, so that syncscope-bench needs no Qt.
syncscope_program(syncscope-inspector-bench FOLDERS .)
target_sources(syncscope-inspector-bench PRIVATE ${PROJECT_SOURCE_DIR}/tests/bench/bench.cpp)
set_source_files_properties(${PROJECT_SOURCE_DIR}/tests/bench/bench.cpp PROPERTIES
  COMPILE_DEFINITIONS "SYNCSCOPE_DATA_DIR=\"${SYNCSCOPE_DATA_DIR}\"")
target_include_directories(syncscope-inspector-bench PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(syncscope-inspector-bench PRIVATE Syncscope::inspector)
