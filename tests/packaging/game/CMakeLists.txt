# A stranger's project. The tests give it a git URL or an installed Syncscope, and copy the
# samples' sources beside this file.
cmake_minimum_required(VERSION 3.25)
project(Game LANGUAGES CXX)

if(SYNCSCOPE_URL)
  include(FetchContent)
  FetchContent_Declare(Syncscope GIT_REPOSITORY ${SYNCSCOPE_URL} GIT_TAG main)
  FetchContent_MakeAvailable(Syncscope)
else()
  find_package(Syncscope 0.1 REQUIRED)
endif()

if(ONLY_RECORD)
  enable_language(C)
  add_executable(write record.cpp)
  target_link_libraries(write PRIVATE Syncscope::writer)
  add_executable(write-c record.c)
  target_link_libraries(write-c PRIVATE Syncscope::c)
  return()
endif()

add_executable(play main.cpp)
target_link_libraries(play PRIVATE Syncscope::netcore_replay)

add_executable(record record.cpp)
target_link_libraries(record PRIVATE Syncscope::recorder)

set_target_properties(play record PROPERTIES EXPORT_COMPILE_COMMANDS ON)
