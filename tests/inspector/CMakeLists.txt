syncscope_tests(inspector LINK Syncscope::inspector Qt6::Widgets NEEDS syncscope-inspector)
set_source_files_properties(sparse_recording_test.cpp PROPERTIES
  COMPILE_DEFINITIONS "SYNCSCOPE_FIXTURES=\"${PROJECT_SOURCE_DIR}/tests/recorder/diagnosis\"")
