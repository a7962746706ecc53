find_package(CLI11 REQUIRED)

syncscope_program(syncscope FOLDERS .)
target_include_directories(syncscope PRIVATE ${CMAKE_CURRENT_SOURCE_DIR}/..)
target_link_libraries(syncscope PRIVATE Syncscope::recorder CLI11::CLI11)
if(TARGET syncscope_collect)
  target_link_libraries(syncscope PRIVATE syncscope_collect)
  target_compile_definitions(syncscope PRIVATE SYNCSCOPE_COLLECT)
endif()
# Parsing a few words needs no speed, and CLI11 takes three times as long to optimise.
if(NOT MSVC)
  set_source_files_properties(parse.cpp PROPERTIES COMPILE_OPTIONS -O0 SKIP_PRECOMPILE_HEADERS ON)
endif()
