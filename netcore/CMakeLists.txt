syncscope_can_build(can_build netcore sodium)
if(NOT can_build)
  return()
endif()

syncscope_library(netcore FOLDERS wire snapshot server client sim udp)
syncscope_capnp(syncscope_netcore syncscope/netcore wire/control.capnp)
target_link_libraries(syncscope_netcore
  PUBLIC Syncscope::schema
  PRIVATE Syncscope::external::sodium Threads::Threads $<$<PLATFORM_ID:Windows>:ws2_32>)

# answerReplay() reads JSON. It is a library of its own, so that other games need no parser.
syncscope_can_build(can_build netcore_replay simdjson)
if(can_build)
  syncscope_library(netcore_replay FOLDERS replay)
  target_link_libraries(syncscope_netcore_replay
    PUBLIC Syncscope::netcore
    PRIVATE Syncscope::external::simdjson)
endif()
