# How the project's libraries and programs are declared.

include(${CMAKE_CURRENT_LIST_DIR}/Windows.cmake)

# Under CMAKE_UNITY_BUILD, a folder's C++ sources compile ten at a time. Private names need only be
# unique within their folder.
function(syncscope_group_for_unity folder)
  cmake_path(RELATIVE_PATH folder BASE_DIRECTORY ${PROJECT_SOURCE_DIR} OUTPUT_VARIABLE name)
  string(MAKE_C_IDENTIFIER ${name} name)
  list(FILTER ARGN INCLUDE REGEX "\\.cpp$")
  set(index 0)
  foreach(source IN LISTS ARGN)
    math(EXPR batch "${index} / 10")
    math(EXPR index "${index} + 1")
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${name}${batch})
  endforeach()
endfunction()

# Gives a target the project's compiler options, which are private, so that none reaches a game.
function(syncscope_compiler_options target)
  if(MSVC)
    # It fuses no multiply-add unless asked to. 4068 and 5030 are about GCC's hints, and 4996 about
    # the standard C library.
    target_compile_options(${target} PRIVATE /fp:precise /utf-8 /bigobj /permissive- /W3
      /wd4068 /wd5030 /wd4996)
    return()
  endif()
  if(NOT CMAKE_CXX_COMPILER_ID MATCHES "GNU|Clang")
    return()
  endif()
  # Fused multiply-add would make prediction differ between processors.
  target_compile_options(${target} PRIVATE -ffp-contract=off $<$<NOT:$<PLATFORM_ID:Windows>>:-fPIC>
    -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-sign-conversion
    -Wno-missing-field-initializers
    $<$<COMPILE_LANGUAGE:CXX>:-Wnon-virtual-dtor -Woverloaded-virtual>)
  # GCC 12 reports these falsely inside std::string and std::optional, and Clang that one inside
  # std::stable_sort.
  target_compile_options(${target} PRIVATE
    $<$<COMPILE_LANG_AND_ID:CXX,GNU>:-Wno-restrict -Wno-maybe-uninitialized>
    $<$<COMPILE_LANG_AND_ID:CXX,Clang>:-Wno-deprecated-declarations>)
  if(CMAKE_UNITY_BUILD)
    # GCC takes a source that a unity file includes for a header.
    target_compile_options(${target} PRIVATE
      $<$<COMPILE_LANG_AND_ID:CXX,GNU>:-Wno-subobject-linkage>)
  endif()
  if(MINGW)
    target_compile_options(${target} PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-Wa,-mbig-obj>)
  endif()
endfunction()

# Gives a target the project's options and the sources of FOLDERS (relative, not recursive). Of
# those, `*_posix.cpp` is left out on Windows, and `*_win32.cpp` everywhere else.
function(syncscope_configure target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "FOLDERS")
  foreach(folder IN LISTS arg_FOLDERS)
    cmake_path(ABSOLUTE_PATH folder NORMALIZE)
    file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp ${folder}/*.hpp ${folder}/*.c)
    if(WIN32)
      list(FILTER sources EXCLUDE REGEX "_posix\\.[ch]pp$")
      target_sources(${target} PRIVATE ${sources})
    endif()
    # On Windows these stay out of the unity groups, as <windows.h> makes macros of common words.
    list(FILTER sources EXCLUDE REGEX "_win32\\.[ch]pp$")
    target_sources(${target} PRIVATE ${sources})
    syncscope_group_for_unity(${folder} ${sources})
  endforeach()
  set_target_properties(${target} PROPERTIES UNITY_BUILD_MODE GROUP)
  syncscope_compiler_options(${target})
  target_compile_definitions(${target} PRIVATE SYNCSCOPE_VERSION="${PROJECT_VERSION}")
  if(WIN32)
    syncscope_configure_for_windows(${target})
  endif()
endfunction()

# Parsing the standard library is half the cost of a small file, so optimised targets share one
# precompiled copy of it. It is valid only under equal options, so programs take -fPIC too.
set(SYNCSCOPE_STANDARD_HEADERS <algorithm> <array> <chrono> <cmath> <deque> <filesystem>
    <functional> <map> <memory> <mutex> <optional> <set> <span> <string> <unordered_map> <variant>
    <vector>)
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/empty.cpp CONTENT "")
add_library(syncscope_standard_headers OBJECT ${PROJECT_BINARY_DIR}/empty.cpp)
syncscope_configure(syncscope_standard_headers)
# Some builds of Cap'n Proto give -pthread to all that uses it.
target_link_libraries(syncscope_standard_headers PRIVATE CapnProto::capnp)
list(TRANSFORM SYNCSCOPE_STANDARD_HEADERS REPLACE "<(.*)>"
     "$<$<COMPILE_LANGUAGE:CXX>:<\\1$<ANGLE-R>>" OUTPUT_VARIABLE cxx_only)
target_precompile_headers(syncscope_standard_headers PRIVATE ${cxx_only})

# Declares the static library syncscope_<name>, also known as Syncscope::<name>. Its public
# headers are under include/; its private ones are included by their path from this folder.
function(syncscope_library name)
  add_library(syncscope_${name} STATIC)
  add_library(Syncscope::${name} ALIAS syncscope_${name})
  syncscope_configure(syncscope_${name} ${ARGN})
  target_precompile_headers(syncscope_${name} REUSE_FROM syncscope_standard_headers)
  set_target_properties(syncscope_${name} PROPERTIES EXPORT_NAME ${name})
  target_compile_features(syncscope_${name} PUBLIC cxx_std_20)
  target_include_directories(syncscope_${name}
    PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
    PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
endfunction()

# Sets `result` to whether the external libraries that Syncscope::<name> needs are installed. A
# project that wants only the writer may lack them; the programs and the install rules may not.
function(syncscope_can_build result name)
  set(missing "")
  foreach(external IN LISTS ARGN)
    if(NOT TARGET Syncscope::external::${external})
      list(APPEND missing ${external})
    endif()
  endforeach()
  set(${result} ON PARENT_SCOPE)
  if(missing)
    list(JOIN missing ", " missing)
    set(level STATUS)
    if(SYNCSCOPE_CLI OR SYNCSCOPE_QT OR SYNCSCOPE_SAMPLES OR SYNCSCOPE_INSTALL)
      set(level FATAL_ERROR)
    endif()
    message(${level} "Syncscope::${name} cannot be built without these libraries: ${missing}")
    set(${result} OFF PARENT_SCOPE)
  endif()
endfunction()

# Compiles .capnp files of this folder into a target. `prefix` is the path under which their
# headers are included, such as syncscope/schema.
function(syncscope_capnp target prefix)
  set(root ${CMAKE_CURRENT_BINARY_DIR}/generated)
  set(CAPNPC_OUTPUT_DIR ${root}/${prefix})
  file(MAKE_DIRECTORY ${CAPNPC_OUTPUT_DIR})
  capnp_generate_cpp(sources headers ${ARGN})
  target_sources(${target} PRIVATE ${sources} ${headers})
  # Clang takes Cap'n Proto's headers only after the declarations in ours.
  set(include $<IF:$<BOOL:${MSVC}>,/FI,--include=>)
  set_source_files_properties(${sources} PROPERTIES
    COMPILE_OPTIONS $<$<CXX_COMPILER_ID:Clang>:${include}syncscope/schema/capnp.hpp>)
  target_include_directories(${target} SYSTEM PUBLIC $<BUILD_INTERFACE:${root}>)
  target_link_libraries(${target} PUBLIC CapnProto::capnp)
endfunction()

# Declares a program for build/bin/ from the sources of FOLDERS. `./dev build` builds them all.
add_custom_target(syncscope_programs)
function(syncscope_program name)
  add_executable(${name})
  syncscope_configure(${name} ${ARGN})
  target_precompile_headers(${name} REUSE_FROM syncscope_standard_headers)
  add_dependencies(syncscope_programs ${name})
endfunction()
