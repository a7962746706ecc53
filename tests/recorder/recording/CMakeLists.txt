syncscope_tests(recording LINK Syncscope::recorder SQLite3::SQLite3 zstd::libzstd_shared)
