#pragma once

#include "support/files.hpp"

#include <QStringList>

namespace syncscope::test {

/// A folder outside the checkout, in which a stranger installs Syncscope and builds against it.
class Workshop {
public:
    [[nodiscard]] QString path(const QString& name) const;

    /// Runs a program in the folder, and returns what it printed. If it fails, so does the test.
    QString run(const QString& program, const QStringList& arguments = {}) const;

    /// Builds game/ with these CMake settings and without Qt, runs its programs, and checks what
    /// they made and how they were compiled.
    void buildAndPlayGame(const QStringList& settings) const;

    /// The ticks of a recording in the folder.
    [[nodiscard]] int ticksOf(const QString& recording) const;

private:
    Scratch scratch_;
};

QString sourcePath(const QString& name);

} // namespace syncscope::test
