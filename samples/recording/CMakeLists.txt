# The two programs of docs/recording.md. They are built so that the guide cannot go stale.
add_executable(syncscope-record-cpp record.cpp)
syncscope_configure(syncscope-record-cpp)
target_link_libraries(syncscope-record-cpp PRIVATE Syncscope::writer)

add_executable(syncscope-record-c record.c)
syncscope_configure(syncscope-record-c)
target_link_libraries(syncscope-record-c PRIVATE Syncscope::c)
