#pragma once

// Where this build finds things. Only paths.cpp.in differs between checkouts.

namespace syncscope::test {

const char* dataFolder();
const char* programFolder();
const char* sourceFolder();
const char* buildFolder();

} // namespace syncscope::test
