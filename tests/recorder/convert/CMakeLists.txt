syncscope_tests(convert LINK Syncscope::recorder NEEDS syncscope)
