# Gives Syncscope::writer, Syncscope::c, Syncscope::recorder and Syncscope::netcore. The last two
# can be linked only where their own libraries are installed (Dependencies.cmake).

# The libraries are C++, and Cap'n Proto's package configuration needs C.
enable_language(C CXX)
include(${CMAKE_CURRENT_LIST_DIR}/Dependencies.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/SyncscopeTargets.cmake)
