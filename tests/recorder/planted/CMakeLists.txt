# Apart from the other tests of the diagnosis, as the C game's names clash with the recorder's after
# another file's `using namespace`.
syncscope_tests(planted LINK syncscope_trials)
