add_dependencies(syncscope-bench syncscope)
target_include_directories(syncscope-bench PRIVATE ${PROJECT_SOURCE_DIR}/recorder)
