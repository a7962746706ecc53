#pragma once

#include <QObject>
#include <QTest>
#include <memory>

namespace syncscope::test {

using SuiteFactory = std::unique_ptr<QObject> (*)();

/// Files a Qt Test class under the name of its source file, less `_test.cpp`.
bool addSuite(const char* file, SuiteFactory factory) noexcept;

/// Runs the suite that the first argument names, or every suite when there is no argument.
/// Further arguments go to Qt Test.
int runSuites(int argc, char** argv);

} // namespace syncscope::test

/// Stands once in each `*_test.cpp`, before the include of its `.moc` file.
#define SYNCSCOPE_SUITE(Class)                                                                     \
    [[maybe_unused]] static const bool kAdded##Class = ::syncscope::test::addSuite(                \
        __FILE__, []() -> std::unique_ptr<QObject> { return std::make_unique<Class>(); });
