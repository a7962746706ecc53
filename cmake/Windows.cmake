# What a target needs on Windows.

function(syncscope_configure_for_windows target)
  target_compile_definitions(${target} PRIVATE _WIN32_WINNT=0x0A00 WIN32_LEAN_AND_MEAN NOMINMAX=1)
  get_target_property(type ${target} TYPE)
  if(MINGW AND type MATCHES "EXECUTABLE|SHARED_LIBRARY")
    # So that it needs none of the compiler's DLLs.
    target_link_options(${target} PRIVATE -static)
  endif()
  if(NOT type STREQUAL EXECUTABLE)
    return()
  endif()
  # The manifest makes a program's arguments UTF-8. The object file expands their wildcards, which
  # no shell does there. Threads get the 8 MB of stack that they have on Linux.
  set(manifest ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/program.manifest)
  if(MSVC)
    target_sources(${target} PRIVATE ${manifest})
    target_link_options(${target} PRIVATE setargv.obj /STACK:8388608)
  else()
    set(script ${PROJECT_BINARY_DIR}/manifest.rc)
    file(CONFIGURE OUTPUT ${script} CONTENT "1 24 \"${manifest}\"\n")
    set_source_files_properties(${script} PROPERTIES OBJECT_DEPENDS ${manifest})
    target_sources(${target} PRIVATE ${script}
      ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/utf8_paths_win32.cpp)
    target_link_options(${target} PRIVATE -l:CRT_glob.o LINKER:--stack,8388608
      LINKER:--wrap=mbrtowc)
  endif()
endfunction()
