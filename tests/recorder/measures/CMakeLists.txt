syncscope_tests(measures LINK Syncscope::recorder)
