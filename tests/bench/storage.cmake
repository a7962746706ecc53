target_include_directories(syncscope-bench PRIVATE ${PROJECT_SOURCE_DIR}/recorder)
