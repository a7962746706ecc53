syncscope_tests(minimal NEEDS syncscope-minimal)
