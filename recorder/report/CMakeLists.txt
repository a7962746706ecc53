# By its file and not its package, whose definitions would reach every source of the library.
find_library(SYNCSCOPE_TOML tomlplusplus REQUIRED)
target_link_libraries(syncscope_recorder PRIVATE ${SYNCSCOPE_TOML})
