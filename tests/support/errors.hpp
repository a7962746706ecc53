#pragma once

#include <QString>
#include <syncscope/schema/error.hpp>

namespace syncscope::test {

/// The message of the Error that `action` throws; empty when it throws none.
template <class Action>
QString errorOf(Action action) {
    try {
        action();
    } catch (const Error& error) {
        return QString::fromUtf8(error.what());
    }
    return {};
}

} // namespace syncscope::test

/// Checks that a statement throws an Error whose message contains `text`.
#define VERIFY_ERROR(text, ...)                                                                    \
    do {                                                                                           \
        const QString thrown = ::syncscope::test::errorOf([&] { (void)(__VA_ARGS__); });           \
        QVERIFY2(thrown.contains(text), qPrintable("the error was: \"" + thrown + '"'));           \
    } while (false)
