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

    /// Configures game/ into built/, with these CMake settings and without Qt.
    void configureGame(const QStringList& settings) const;

    /// Configures and builds game/, runs its programs, and checks what they made and how they were
    /// compiled.
    void buildAndPlayGame(const QStringList& settings) const;

    /// The ticks of a recording in the folder.
    [[nodiscard]] int ticksOf(const QString& recording) const;

private:
    Scratch scratch_;
};

QString sourcePath(const QString& name);

} // namespace syncscope::test
