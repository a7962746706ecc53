find_package(SQLite3 REQUIRED)
find_package(zstd REQUIRED)

syncscope_tests(recording LINK Syncscope::recorder SQLite::SQLite3 zstd::libzstd_shared)
