syncscope_tests(drawn-report LINK Syncscope::recorder NEEDS syncscope syncscope-inspector)
