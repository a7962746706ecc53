pkg_check_modules(sodium REQUIRED IMPORTED_TARGET GLOBAL libsodium)

syncscope_library(netcore FOLDERS wire snapshot server client sim udp)
target_sources(syncscope_netcore PRIVATE ${PROJECT_BINARY_DIR}/empty.cpp)
target_link_libraries(syncscope_netcore
  PUBLIC Syncscope::schema
  PRIVATE PkgConfig::sodium Threads::Threads)
