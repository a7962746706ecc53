syncscope_tests(triage LINK syncscope_styles NEEDS syncscope)
target_include_directories(triage-tests PRIVATE ${PROJECT_SOURCE_DIR}/recorder)
