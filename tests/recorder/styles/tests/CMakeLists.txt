syncscope_tests(styles LINK syncscope_styles)
