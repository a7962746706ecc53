#pragma once

#include <QProcess>
#include <QString>
#include <QStringList>

namespace syncscope::test {

struct Outcome {
    int exitCode = -1; ///< -1 when the program crashed, hung or did not start.
    QString out;
    QString err;
};

/// A QProcess that starts its child with fork(): ThreadSanitizer fails at Qt's own clone().
struct Process : QProcess {
    Process() {
        setChildProcessModifier([] {});
    }
};

/// The path of one of the project's programs, such as "syncscope".
QString programPath(const QString& name);

/// Runs one of the project's programs, or else one on the PATH, to its end.
Outcome run(const QString& name, const QStringList& arguments, const QByteArray& input = {});

} // namespace syncscope::test
