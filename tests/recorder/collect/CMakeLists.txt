if(TARGET syncscope_collect)
  syncscope_tests(collect LINK syncscope_collect NEEDS syncscope)
endif()
