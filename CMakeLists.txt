cmake_minimum_required(VERSION 3.25)
# Cap'n Proto's package configuration needs the C language too.
project(Syncscope VERSION 0.1.0 LANGUAGES C CXX)

option(SYNCSCOPE_QT "Build the programs that need Qt" ${PROJECT_IS_TOP_LEVEL})
option(SYNCSCOPE_SAMPLES "Build the sample games" ${PROJECT_IS_TOP_LEVEL})
option(SYNCSCOPE_TESTS "Build the tests and benchmarks (needs Qt and the samples)" ${PROJECT_IS_TOP_LEVEL})

include(cmake/Toolchain.cmake)
include(cmake/Targets.cmake)

find_package(CapnProto REQUIRED)
find_package(fmt REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
if(SYNCSCOPE_QT)
  find_package(Qt6 6.4 REQUIRED COMPONENTS Widgets PrintSupport Svg)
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

if(SYNCSCOPE_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
