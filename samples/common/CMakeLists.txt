syncscope_library(samples_common FOLDERS .)
target_link_libraries(syncscope_samples_common PUBLIC Syncscope::netcore PRIVATE Syncscope::recorder)
