# What `cmake --install` puts where. Each component is one Debian package (Debian.cmake).

include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

set(config_dir ${CMAKE_INSTALL_LIBDIR}/cmake/Syncscope)

# tools: the command line, the C library, the samples without a window, and the manual.
install(TARGETS syncscope_c EXPORT Syncscope
  LIBRARY COMPONENT tools NAMELINK_COMPONENT development
  INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs
  DESTINATION ${CMAKE_INSTALL_DATAROOTDIR}/doc/syncscope COMPONENT tools)
install(FILES ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/LICENSE
  DESTINATION ${CMAKE_INSTALL_DATAROOTDIR}/doc/syncscope COMPONENT tools)
if(SYNCSCOPE_CLI)
  install(TARGETS syncscope COMPONENT tools)
  install(FILES ${PROJECT_SOURCE_DIR}/recorder/fleet/spark/triage_job.py
    DESTINATION ${CMAKE_INSTALL_DATAROOTDIR}/syncscope COMPONENT tools)
endif()
if(SYNCSCOPE_SAMPLES)
  file(RELATIVE_PATH to_libraries ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
  set_target_properties(syncscope-c-game PROPERTIES INSTALL_RPATH "$ORIGIN/${to_libraries}")
  install(TARGETS syncscope-moba syncscope-c-game COMPONENT tools)
  if(TARGET syncscope-c-game-replay)
    install(TARGETS syncscope-c-game-replay COMPONENT tools)
  endif()
endif()

# development: what a game builds against.
install(TARGETS syncscope_schema syncscope_netcore syncscope_netcore_replay syncscope_writer
  syncscope_recorder EXPORT Syncscope
  ARCHIVE COMPONENT development
  INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
foreach(library schema netcore recorder recorder/capi)
  install(DIRECTORY ${PROJECT_SOURCE_DIR}/${library}/include/ TYPE INCLUDE COMPONENT development
    PATTERN internal EXCLUDE)
endforeach()
foreach(message description records recording)
  install(FILES ${PROJECT_SOURCE_DIR}/schema/${message}.capnp
    DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/syncscope/schema COMPONENT development)
endforeach()

install(EXPORT Syncscope NAMESPACE Syncscope:: FILE SyncscopeTargets.cmake
  DESTINATION ${config_dir} COMPONENT development)
write_basic_package_version_file(SyncscopeConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES SyncscopeConfig.cmake ${CMAKE_CURRENT_BINARY_DIR}/SyncscopeConfigVersion.cmake
  ${PROJECT_SOURCE_DIR}/cmake/Dependencies.cmake DESTINATION ${config_dir} COMPONENT development)

# Paths in the pkg-config file start from its own folder, so the installed tree may move.
file(RELATIVE_PATH to_headers ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(syncscope.pc.in syncscope.pc @ONLY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/syncscope.pc
  DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig COMPONENT development)

# inspector: all that needs Qt.
if(SYNCSCOPE_QT)
  set(data ${CMAKE_INSTALL_DATAROOTDIR})
  install(TARGETS syncscope-inspector COMPONENT inspector)
  if(SYNCSCOPE_SAMPLES)
    install(TARGETS syncscope-moba-play COMPONENT inspector)
  endif()
  install(FILES syncscope-inspector.desktop DESTINATION ${data}/applications COMPONENT inspector)
  install(FILES syncscope.xml DESTINATION ${data}/mime/packages COMPONENT inspector)
  install(FILES ${PROJECT_SOURCE_DIR}/inspector/app/syncscope.svg
    DESTINATION ${data}/icons/hicolor/scalable/apps COMPONENT inspector)
  install(FILES ${PROJECT_SOURCE_DIR}/inspector/LICENSE
    DESTINATION ${data}/doc/syncscope-inspector COMPONENT inspector)
endif()

if(PROJECT_IS_TOP_LEVEL)
  include(Debian.cmake)
endif()
