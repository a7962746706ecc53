syncscope_library(schema FOLDERS .)
syncscope_capnp(syncscope_schema syncscope/schema description.capnp records.capnp recording.capnp)
target_link_libraries(syncscope_schema PUBLIC fmt::fmt)
