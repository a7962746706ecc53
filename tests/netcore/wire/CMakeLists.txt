syncscope_tests(wire LINK Syncscope::netcore)
target_include_directories(wire-tests PRIVATE ${PROJECT_SOURCE_DIR}/netcore)
