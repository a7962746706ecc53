syncscope_tests(inspector LINK Syncscope::inspector Qt6::Widgets
  NEEDS syncscope syncscope-inspector syncscope-moba)
