syncscope_tests(inspector LINK Syncscope::inspector syncscope_styles Qt6::Widgets
  NEEDS syncscope syncscope-c-game syncscope-inspector syncscope-moba)
