syncscope_tests(report LINK Syncscope::recorder NEEDS syncscope)
