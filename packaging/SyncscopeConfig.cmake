# Gives Syncscope::netcore, Syncscope::recorder and Syncscope::c.

# The libraries are C++, and Cap'n Proto's package configuration needs C.
enable_language(C CXX)
include(${CMAKE_CURRENT_LIST_DIR}/Dependencies.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/SyncscopeTargets.cmake)
