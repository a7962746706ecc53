syncscope_tests(diagnosis LINK syncscope_styles Syncscope::netcore NEEDS syncscope syncscope-c-game)
