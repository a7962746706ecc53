syncscope_tests(sim LINK Syncscope::netcore)
