syncscope_program(syncscope-bench FOLDERS .)
target_include_directories(syncscope-bench PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(syncscope-bench PRIVATE Syncscope::netcore Syncscope::recorder syncscope_test_files)

# A benchmark that needs more says so in a .cmake file beside its source.
file(GLOB extras CONFIGURE_DEPENDS *.cmake)
foreach(extra IN LISTS extras)
  include(${extra})
endforeach()
