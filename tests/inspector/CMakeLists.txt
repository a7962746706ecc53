syncscope_tests(inspector LINK Syncscope::inspector Qt6::Widgets
  NEEDS syncscope syncscope-c-game syncscope-inspector syncscope-moba)
