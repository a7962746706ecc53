find_package(Qt6 6.4 REQUIRED COMPONENTS Core Test)
find_package(rapidcheck REQUIRED)

# Qt defines each test's own folders as macros, which would keep tests from sharing one
# precompiled header.
set_property(TARGET Qt6::Test PROPERTY INTERFACE_COMPILE_DEFINITIONS QT_TESTLIB_LIB)

set(SYNCSCOPE_DATA_DIR ${PROJECT_SOURCE_DIR}/../shared/data CACHE PATH
    "Real matches and network traces; the tests that use them skip without it")

configure_file(support/paths.cpp.in paths.cpp @ONLY)
add_library(syncscope_test_files STATIC support/files.cpp ${CMAKE_CURRENT_BINARY_DIR}/paths.cpp)
syncscope_configure(syncscope_test_files)
target_include_directories(syncscope_test_files PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})

# The rest of support/ needs Qt.
add_library(syncscope_test_support STATIC)
syncscope_configure(syncscope_test_support FOLDERS support)
get_target_property(sources syncscope_test_support SOURCES)
list(FILTER sources EXCLUDE REGEX "/files\\.cpp$")
set_target_properties(syncscope_test_support PROPERTIES SOURCES "${sources}")
target_compile_options(syncscope_test_support PRIVATE -O0)
target_precompile_headers(syncscope_test_support PRIVATE <QTest> ${SYNCSCOPE_STANDARD_HEADERS})
target_link_libraries(syncscope_test_support
  PUBLIC syncscope_test_files Syncscope::schema Qt6::Test rapidcheck)

# Builds the sources of the calling folder into build/tests/bin/<name>-tests, and gives CTest one
# test, <name>/<stem>, for each <stem>_test.cpp.
#   LINK   libraries under test; with Qt6::Widgets among them the tests get a QApplication
#   NEEDS  programs that the tests run
# Tests compile unoptimised, which is three times faster; what they exercise is optimised.
function(syncscope_tests name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "LINK;NEEDS")
  set(target ${name}-tests)
  add_executable(${target} ${PROJECT_SOURCE_DIR}/tests/main/main.cpp)
  syncscope_configure(${target} FOLDERS .)
  set_target_properties(${target} PROPERTIES
    AUTOMOC ON RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
  target_compile_options(${target} PRIVATE -O0)
  if(Qt6::Widgets IN_LIST arg_LINK)
    target_precompile_headers(${target} PRIVATE <QTest> <QtWidgets> ${SYNCSCOPE_STANDARD_HEADERS})
  else()
    target_precompile_headers(${target} REUSE_FROM syncscope_test_support)
  endif()
  target_link_libraries(${target} PRIVATE syncscope_test_support ${arg_LINK})
  if(arg_NEEDS)
    add_dependencies(${target} ${arg_NEEDS})
  endif()

  file(GLOB files CONFIGURE_DEPENDS *_test.cpp)
  foreach(file IN LISTS files)
    cmake_path(GET file STEM stem)
    string(REGEX REPLACE "_test$" "" stem ${stem})
    add_test(NAME ${name}/${stem} COMMAND ${target} ${stem})
    # The limit only ends a hang. No test may reach it because the machine is slow or busy.
    set_tests_properties(${name}/${stem} PROPERTIES TIMEOUT 7200
      ENVIRONMENT "QT_QPA_PLATFORM=offscreen;RC_PARAMS=seed=1")
    if(SYNCSCOPE_SANITIZE)
      # Tests fork writers in order to kill them. Qt is not instrumented, so its locks are unseen.
      set_property(TEST ${name}/${stem} APPEND PROPERTY ENVIRONMENT UBSAN_OPTIONS=print_stacktrace=1
        TSAN_OPTIONS=die_after_fork=0:ignore_noninstrumented_modules=1)
    endif()
  endforeach()
endfunction()

file(GLOB folders CONFIGURE_DEPENDS */CMakeLists.txt */*/CMakeLists.txt)
# That one is a project of its own, which the packaging tests build.
list(FILTER folders EXCLUDE REGEX /packaging/game/)
foreach(folder IN LISTS folders)
  cmake_path(GET folder PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
