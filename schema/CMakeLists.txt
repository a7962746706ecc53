syncscope_library(schema FOLDERS .)
syncscope_capnp(syncscope_schema syncscope/schema description.capnp records.capnp recording.capnp)
target_link_libraries(syncscope_schema PUBLIC fmt::fmt)

file(READ tables.sql tables)
file(READ views.sql views)
string(REGEX REPLACE "@[(]([a-z_]+)[)]"
  "(\\1+n*\\1_step+iif(\\1_more ISNULL,0,nullif(unicode(substr(\\1_more,min(n,length(\\1_more)),1)),32)))"
  views "${views}")
string(REGEX REPLACE "@[(]([a-z_]+)[)]" "\\1,\\1_step,\\1_more" tables "${tables}")
string(REGEX REPLACE "@(client|entity)[(]([a-z_]+)[)]"
  "coalesce((SELECT name FROM name_rows WHERE subject = '\\1' AND key = \\2), CASE WHEN \\2 IS NOT NULL THEN printf('%llu', \\2) END)"
  views "${views}")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS tables.sql views.sql)
configure_file(sql.cpp.in sql.cpp @ONLY)
target_sources(syncscope_schema PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/sql.cpp)
