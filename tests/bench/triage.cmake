add_dependencies(syncscope-bench syncscope)
