# Each folder here is a part with a target of its own. A part uses only those declared before it,
# which tests/schema/layering_test.cpp checks. Users link the two libraries that the parts make up.

# Declares the object library syncscope_<part> from the folder of that name and its SUBFOLDERS, and
# adds it to `library`. LINK names what it needs from outside.
function(syncscope_part library part)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "" "SUBFOLDERS;LINK")
  list(TRANSFORM arg_SUBFOLDERS PREPEND ${part}/)
  add_library(syncscope_${part} OBJECT)
  syncscope_configure(syncscope_${part} FOLDERS ${part} ${arg_SUBFOLDERS})
  target_precompile_headers(syncscope_${part} REUSE_FROM syncscope_standard_headers)
  target_include_directories(syncscope_${part} PRIVATE include .)
  target_link_libraries(syncscope_${part} PRIVATE Syncscope::schema ${arg_LINK})
  target_sources(syncscope_${library} PRIVATE $<TARGET_OBJECTS:syncscope_${part}>)
  target_link_libraries(syncscope_${library} PRIVATE ${arg_LINK})
endfunction()

# What a game links in order to record.
syncscope_library(writer)
target_link_libraries(syncscope_writer PUBLIC Syncscope::schema)
syncscope_part(writer store LINK SQLite3::SQLite3 ${SYNCSCOPE_ZSTD} Threads::Threads
  $<$<PLATFORM_ID:Windows>:bcrypt>)
syncscope_part(writer write LINK Threads::Threads)
add_subdirectory(capi)

# Windows decodes text itself, and has no capture import.
if(NOT WIN32)
  set(iconv Iconv::Iconv)
  set(pcap pcap)
  set(captures SUBFOLDERS capture LINK Syncscope::external::pcap)
endif()
syncscope_can_build(can_build recorder archive ${pcap} simdjson tomlplusplus utfcpp z)
if(NOT can_build)
  return()
endif()

# The writer, and all that reads recordings.
syncscope_library(recorder)
target_link_libraries(syncscope_recorder PUBLIC Syncscope::writer)
syncscope_part(recorder text LINK ${SYNCSCOPE_ZSTD} ${iconv} Syncscope::external::archive
  Syncscope::external::simdjson Syncscope::external::z $<BUILD_INTERFACE:Syncscope::external::utfcpp>)
syncscope_part(recorder read SUBFOLDERS ticks)
syncscope_part(recorder analysis LINK Threads::Threads)
syncscope_part(recorder diagnosis SUBFOLDERS reading model facts rules findings LINK Threads::Threads)
syncscope_part(recorder report LINK Syncscope::external::tomlplusplus Threads::Threads)
syncscope_part(recorder edit)
syncscope_part(recorder query LINK SQLite3::SQLite3)
syncscope_part(recorder jsonl)
syncscope_part(recorder import ${captures})
syncscope_part(recorder export)
syncscope_part(recorder verify)
syncscope_part(recorder replay)
syncscope_part(recorder fleet SUBFOLDERS triage LINK Threads::Threads)

if(SYNCSCOPE_CLI)
  add_subdirectory(fleet/collect)
  add_subdirectory(cli)
endif()
