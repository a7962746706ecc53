# The programs of docs/recording.md. They are built so that the guide cannot go stale.
foreach(program record room)
  add_executable(syncscope-${program}-cpp ${program}.cpp)
  syncscope_configure(syncscope-${program}-cpp)
  target_link_libraries(syncscope-${program}-cpp PRIVATE Syncscope::writer)

  add_executable(syncscope-${program}-c ${program}.c)
  syncscope_configure(syncscope-${program}-c)
  target_link_libraries(syncscope-${program}-c PRIVATE Syncscope::c)
endforeach()
