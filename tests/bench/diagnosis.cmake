target_link_libraries(syncscope-bench PRIVATE syncscope_trials Syncscope::moba)
