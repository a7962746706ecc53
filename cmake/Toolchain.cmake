# Language levels, output folders and build accelerators.

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_C_STANDARD 99)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)

if(PROJECT_IS_TOP_LEVEL)
  set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
  set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
  set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

  find_program(SYNCSCOPE_CCACHE ccache)
  if(SYNCSCOPE_CCACHE AND CMAKE_HOST_UNIX)
    # The base directory lets checkouts share results; the sloppiness admits precompiled headers.
    set(CMAKE_CXX_COMPILER_LAUNCHER env CCACHE_BASEDIR=${PROJECT_SOURCE_DIR}
        CCACHE_SLOPPINESS=pch_defines,time_macros,include_file_mtime,include_file_ctime ${SYNCSCOPE_CCACHE})
  endif()

  find_program(SYNCSCOPE_MOLD mold)
  if(SYNCSCOPE_MOLD AND LINUX)
    add_link_options(-fuse-ld=mold)
  endif()

  set(SYNCSCOPE_SANITIZE "" CACHE STRING "What follows -fsanitize=, such as address,undefined")
  if(SYNCSCOPE_SANITIZE AND MSVC)
    message(FATAL_ERROR "SYNCSCOPE_SANITIZE needs GCC or Clang")
  elseif(SYNCSCOPE_SANITIZE)
    add_compile_options(-fsanitize=${SYNCSCOPE_SANITIZE} -fno-sanitize-recover=all
      -fno-omit-frame-pointer -D_GLIBCXX_ASSERTIONS)
    add_link_options(-fsanitize=${SYNCSCOPE_SANITIZE})
  endif()
endif()

# Qt 6.4's moc fails on two of GCC 12's headers in some orders of inclusion. Their include guards
# keep it out of them.
set(CMAKE_AUTOMOC_MOC_OPTIONS -D_COMPARE -D_GLIBCXX_CONCEPTS)
