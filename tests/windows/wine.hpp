#pragma once

#include "support/patience.hpp"
#include "support/program.hpp"

#include <functional>

/// Stands first in each suite.
#define SKIP_WITHOUT_WINDOWS_BUILD()                                                               \
    if (::syncscope::test::windowsBuild().isEmpty()) {                                             \
        QSKIP("there is no Windows build in this run; ./dev windows makes and tests one");         \
    }

namespace syncscope::test {

/// The folder that SYNCSCOPE_WINDOWS_BUILD names. The zip is unpacked in its `trial/`.
QString windowsBuild();

/// A program that runs in a folder. One whose name ends in ".exe" runs under Wine.
class ProgramIn : public Process {
public:
    ProgramIn(const Scratch& folder, const QString& name, const QStringList& arguments,
              const QByteArray& input = {});

    /// Waits until it has printed a text.
    bool says(const QString& text);
    Outcome end();
};

Outcome runIn(const Scratch& folder, const QString& name, const QStringList& arguments,
              const QByteArray& input = {});

/// Runs tests/windows/game with these commands.
Outcome playIn(const Scratch& folder, const QString& commands);

/// The first value that a query gives, as text; what went wrong if it gives none.
QString answerOf(const Scratch& folder, const QString& program, const QString& file,
                 const QString& sql);

/// The path as a Windows program names it, such as Z:\tmp\a.
QString withDriveLetter(const std::filesystem::path& path);

QStringList filesIn(const std::filesystem::path& folder);

bool eventually(const std::function<bool()>& condition);

} // namespace syncscope::test
