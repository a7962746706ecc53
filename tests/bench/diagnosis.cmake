target_link_libraries(syncscope-bench PRIVATE syncscope_trials syncscope_styles Syncscope::moba)
