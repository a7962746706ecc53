syncscope_tests(diagnosis LINK syncscope_trials syncscope_styles NEEDS syncscope syncscope-c-game)
# The C game's names would clash with the recorder's after another file's `using namespace`.
set_target_properties(diagnosis-tests PROPERTIES UNITY_BUILD OFF)
