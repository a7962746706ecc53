syncscope_library(moba FOLDERS game server client loop)
target_link_libraries(syncscope_moba PUBLIC Syncscope::netcore Syncscope::samples_common)

# What the two programs share: arguments, tickets and recording.
syncscope_library(moba_programs FOLDERS programs)
find_package(CLI11 REQUIRED)
target_link_libraries(syncscope_moba_programs
  PUBLIC Syncscope::moba Syncscope::recorder
  PRIVATE CLI11::CLI11)

syncscope_program(syncscope-moba FOLDERS cli)
target_include_directories(syncscope-moba PRIVATE .)
target_link_libraries(syncscope-moba PRIVATE Syncscope::moba_programs Syncscope::netcore_replay)

if(SYNCSCOPE_QT)
  syncscope_program(syncscope-moba-play FOLDERS play)
  target_include_directories(syncscope-moba-play PRIVATE .)
  target_link_libraries(syncscope-moba-play PRIVATE Syncscope::moba_programs Qt6::Widgets)
endif()
