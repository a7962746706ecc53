# The toolchain file for cross-building 64-bit Windows programs on Debian.

set(CMAKE_SYSTEM_NAME Windows)
set(CMAKE_SYSTEM_PROCESSOR AMD64)
# In GCC 12, only the "posix" variant has std::thread.
set(CMAKE_C_COMPILER x86_64-w64-mingw32-gcc-posix)
set(CMAKE_CXX_COMPILER x86_64-w64-mingw32-g++-posix)
set(CMAKE_RC_COMPILER x86_64-w64-mingw32-windres)

# The dependencies are where scripts/windows-dependencies.sh puts them.
cmake_path(GET CMAKE_CURRENT_LIST_DIR PARENT_PATH syncscope_source)
set(CMAKE_FIND_ROOT_PATH ${syncscope_source}/build-windows/dependencies /usr/x86_64-w64-mingw32)
set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)
set(CMAKE_FIND_ROOT_PATH_MODE_LIBRARY ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_INCLUDE ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_PACKAGE ONLY)
