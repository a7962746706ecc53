# Instrumented libraries would need the same sanitizer in the programs that link them.
if(NOT SYNCSCOPE_SANITIZE)
  syncscope_tests(packaging NEEDS syncscope_programs)
  # It compiles the libraries again, so it starts first.
  set_tests_properties(packaging/fetch PROPERTIES COST 1000)
endif()
