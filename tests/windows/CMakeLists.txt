# They run what `./dev windows` built, under Wine, and skip in any other run.
syncscope_tests(windows NEEDS syncscope syncscope-moba)

# That command builds the game for Windows. This target gives the linter its compile command.
add_executable(scripted-game EXCLUDE_FROM_ALL)
syncscope_configure(scripted-game FOLDERS game)
target_link_libraries(scripted-game PRIVATE Syncscope::c)
