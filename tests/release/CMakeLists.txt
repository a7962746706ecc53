# The release's C sample: compiled with the release's headers, linked with today's library.
add_executable(released-c-sample 0.1.0/c_sample/record.c)
target_include_directories(released-c-sample PRIVATE 0.1.0/c_sample)
target_link_libraries(released-c-sample PRIVATE $<LINK_ONLY:Syncscope::c>)
set_target_properties(released-c-sample PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
if(SYNCSCOPE_SANITIZE)
  # The library then needs the sanitizers' C++ part from the program.
  set_target_properties(released-c-sample PROPERTIES LINKER_LANGUAGE CXX)
endif()

# release/flags also runs the programs that have a window.
syncscope_tests(release LINK Syncscope::recorder
  NEEDS syncscope syncscope-moba syncscope-c-game released-c-sample)
