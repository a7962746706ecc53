syncscope_tests(schema)
target_compile_definitions(schema-tests PRIVATE SYNCSCOPE_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
