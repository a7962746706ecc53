syncscope_tests(diagnosis LINK syncscope_trials NEEDS syncscope syncscope-c-game)
set_source_files_properties(commands_test.cpp PROPERTIES
  COMPILE_DEFINITIONS "SYNCSCOPE_FIXTURES=\"${CMAKE_CURRENT_SOURCE_DIR}\"")
# The C game's names would clash with the recorder's after another file's `using namespace`.
set_target_properties(diagnosis-tests PROPERTIES UNITY_BUILD OFF)
