syncscope_tests(server LINK syncscope_netcore_rig)
target_include_directories(server-tests PRIVATE ${PROJECT_SOURCE_DIR}/netcore)
