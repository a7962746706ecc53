syncscope_tests(moba LINK Syncscope::moba Syncscope::recorder NEEDS syncscope syncscope-moba)
