cmake_minimum_required(VERSION 3.25)
# Cap'n Proto's package configuration needs the C language too.
project(Syncscope VERSION 0.1.0 LANGUAGES C CXX
  DESCRIPTION "Replay recorder, inspector and analytics for server-authoritative netcode")

# Inside another project, only the libraries are built.
option(SYNCSCOPE_CLI "Build the syncscope command" ${PROJECT_IS_TOP_LEVEL})
option(SYNCSCOPE_QT "Build the programs that need Qt" ${PROJECT_IS_TOP_LEVEL})
option(SYNCSCOPE_SAMPLES "Build the sample games" ${PROJECT_IS_TOP_LEVEL})
option(SYNCSCOPE_INSTALL "Make the install rules and the Debian packages" ${PROJECT_IS_TOP_LEVEL})
include(CMakeDependentOption)
cmake_dependent_option(SYNCSCOPE_TESTS "Build the tests and benchmarks" ${PROJECT_IS_TOP_LEVEL}
  "SYNCSCOPE_CLI;SYNCSCOPE_QT;SYNCSCOPE_SAMPLES;SYNCSCOPE_INSTALL" OFF)

# The unity build is the tested one, and much the quicker. Another project's targets are left alone.
if(NOT DEFINED CMAKE_UNITY_BUILD)
  set(CMAKE_UNITY_BUILD ON)
endif()

include(cmake/Toolchain.cmake)
include(cmake/Targets.cmake)
include(cmake/Dependencies.cmake)
if(SYNCSCOPE_QT)
  find_package(Qt6 6.4 REQUIRED COMPONENTS Widgets PrintSupport Svg)
endif()

if(NOT PROJECT_IS_TOP_LEVEL AND NOT (SYNCSCOPE_CLI OR SYNCSCOPE_QT OR SYNCSCOPE_SAMPLES OR
                                     SYNCSCOPE_INSTALL))
  # The other project then compiles only the libraries that it links.
  set_property(DIRECTORY PROPERTY EXCLUDE_FROM_ALL ON)
endif()

add_subdirectory(schema)
add_subdirectory(netcore)
add_subdirectory(recorder)
if(SYNCSCOPE_SAMPLES)
  add_subdirectory(samples)
endif()
if(SYNCSCOPE_QT)
  add_subdirectory(inspector)
endif()
if(SYNCSCOPE_INSTALL)
  add_subdirectory(packaging)
endif()
if(SYNCSCOPE_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
