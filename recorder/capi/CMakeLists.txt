# libsyncscope: the recorder behind its C header.
add_library(syncscope_c SHARED)
add_library(Syncscope::c ALIAS syncscope_c)
syncscope_configure(syncscope_c FOLDERS .)
target_compile_definitions(syncscope_c PRIVATE SYNCSCOPE_BUILDING)
target_include_directories(syncscope_c
  PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include> PRIVATE ..)
target_link_libraries(syncscope_c PRIVATE Syncscope::writer)
set_target_properties(syncscope_c PROPERTIES
  EXPORT_NAME c OUTPUT_NAME syncscope VERSION ${PROJECT_VERSION} SOVERSION 1)
add_dependencies(syncscope_programs syncscope_c)

# Hidden visibility alone would still export the standard library's templates, which could then
# clash with an engine's own.
if(WIN32)
  # syncscope.dll and syncscope.lib, whatever the compiler. syncscope.pdb is the program's.
  set_target_properties(syncscope_c PROPERTIES
    PREFIX "" IMPORT_PREFIX "" IMPORT_SUFFIX .lib PDB_NAME syncscope_c)
elseif(APPLE)
  target_link_options(syncscope_c PRIVATE "LINKER:-exported_symbol,_syncscope_*")
elseif(UNIX)
  set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
  target_link_options(syncscope_c PRIVATE LINKER:--version-script=${exports})
  # A sanitizer's runtime comes with the program.
  if(NOT SYNCSCOPE_SANITIZE)
    target_link_options(syncscope_c PRIVATE LINKER:--no-undefined)
  endif()
  set_target_properties(syncscope_c PROPERTIES LINK_DEPENDS ${exports})
endif()
