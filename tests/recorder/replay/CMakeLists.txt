# The step function of the game in styles/, as a program.
add_executable(skiff-step)
syncscope_configure(skiff-step FOLDERS skiff_step)
set_target_properties(skiff-step PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
target_include_directories(skiff-step PRIVATE ${PROJECT_SOURCE_DIR}/recorder)
target_link_libraries(skiff-step PRIVATE syncscope_styles)

syncscope_tests(step-replay LINK syncscope_styles
  NEEDS skiff-step syncscope syncscope-c-game syncscope-c-game-replay syncscope-minimal syncscope-moba)
