syncscope_program(syncscope-minimal FOLDERS .)
target_link_libraries(syncscope-minimal PRIVATE Syncscope::netcore_replay)
