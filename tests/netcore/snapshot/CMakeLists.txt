syncscope_tests(snapshot LINK Syncscope::netcore)
