syncscope_tests(udp LINK Syncscope::netcore)
