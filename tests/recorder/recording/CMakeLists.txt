syncscope_tests(recording LINK Syncscope::recorder SQLite::SQLite3 zstd::libzstd_shared)
