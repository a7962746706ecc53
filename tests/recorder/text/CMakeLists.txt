syncscope_tests(text LINK Syncscope::recorder zstd::libzstd_shared)
