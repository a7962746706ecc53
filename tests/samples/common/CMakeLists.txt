syncscope_tests(links LINK Syncscope::samples_common)
