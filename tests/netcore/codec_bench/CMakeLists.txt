syncscope_tests(codec-bench NEEDS syncscope-bench)
