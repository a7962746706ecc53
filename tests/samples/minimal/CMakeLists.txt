syncscope_tests(minimal NEEDS syncscope-minimal)

# The guide promises that the code of its numbered steps is a whole program, so it is built.
set(guide ${PROJECT_SOURCE_DIR}/docs/netcore.md)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${guide})
file(READ ${guide} text)
string(REGEX REPLACE "\n## [^0-9].*" "" text "${text}")
set(code "")
while(text MATCHES "```cpp\n([^`]*)```(.*)")
  string(APPEND code "${CMAKE_MATCH_1}")
  set(text "${CMAKE_MATCH_2}")
endwhile()
file(CONFIGURE OUTPUT netcore_guide.cpp CONTENT "@code@" @ONLY)
add_executable(netcore-guide ${CMAKE_CURRENT_BINARY_DIR}/netcore_guide.cpp)
set_target_properties(netcore-guide PROPERTIES
  EXPORT_COMPILE_COMMANDS OFF RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
target_compile_options(netcore-guide PRIVATE -O0)
target_link_libraries(netcore-guide PRIVATE Syncscope::netcore Syncscope::writer)
add_dependencies(minimal-tests netcore-guide)
