syncscope_tests(ticks LINK syncscope_styles Syncscope::netcore)
