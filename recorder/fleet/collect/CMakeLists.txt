# `syncscope collect`, `send` and `token`. Only the command and the tests link this, so that no
# library needs a network library. Where one is missing, the target is too.
find_package(CURL QUIET)
syncscope_find_external(microhttpd microhttpd.h)
if(NOT UNIX OR NOT CURL_FOUND OR NOT TARGET Syncscope::external::microhttpd OR
   NOT TARGET Syncscope::external::sodium)
  message(STATUS "syncscope collect, send and token are left out: they need a Unix system with "
                 "libmicrohttpd, libcurl and libsodium")
  return()
endif()

add_library(syncscope_collect STATIC)
syncscope_configure(syncscope_collect FOLDERS .)
target_precompile_headers(syncscope_collect REUSE_FROM syncscope_standard_headers)
target_include_directories(syncscope_collect PUBLIC ${PROJECT_SOURCE_DIR}/recorder)
target_link_libraries(syncscope_collect PUBLIC Syncscope::recorder
  PRIVATE CURL::libcurl Syncscope::external::microhttpd Syncscope::external::sodium
          Syncscope::external::z ${SYNCSCOPE_ZSTD})
