syncscope_tests(schema)
