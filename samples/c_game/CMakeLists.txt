# The game is a library too, so that the tests and benchmarks can play it.
add_library(syncscope_c_game STATIC)
add_library(Syncscope::c_game ALIAS syncscope_c_game)
syncscope_configure(syncscope_c_game FOLDERS .)
target_include_directories(syncscope_c_game PUBLIC ${CMAKE_CURRENT_SOURCE_DIR}/..)
target_link_libraries(syncscope_c_game PUBLIC Syncscope::c PRIVATE Syncscope::samples_common
  $<$<NOT:$<PLATFORM_ID:Windows>>:m>)

add_executable(syncscope-c-game)
syncscope_configure(syncscope-c-game FOLDERS program)
target_link_libraries(syncscope-c-game PRIVATE Syncscope::c_game)
add_dependencies(syncscope_programs syncscope-c-game)

# The step function for `syncscope replay`. It needs nothing of Syncscope's, only a JSON library.
syncscope_find_external(jansson jansson.h)
if(TARGET Syncscope::external::jansson)
  add_executable(syncscope-c-game-replay game.c)
  syncscope_configure(syncscope-c-game-replay FOLDERS replay)
  target_include_directories(syncscope-c-game-replay PRIVATE ..
    $<TARGET_PROPERTY:Syncscope::c,INTERFACE_INCLUDE_DIRECTORIES>)
  target_link_libraries(syncscope-c-game-replay PRIVATE Syncscope::external::jansson
    $<$<NOT:$<PLATFORM_ID:Windows>>:m>)
  add_dependencies(syncscope_programs syncscope-c-game-replay)
endif()
