#include "support/program.hpp"

#include "support/paths.hpp"

#include <QFile>

namespace syncscope::test {

QString programPath(const QString& name) {
    return QString::fromUtf8(programFolder()) + '/' + name;
}

Outcome run(const QString& name, const QStringList& arguments, const QByteArray& input) {
    constexpr int kTimeoutMs = 240'000;
    Process process;
    process.start(QFile::exists(programPath(name)) ? programPath(name) : name, arguments);
    process.write(input);
    process.closeWriteChannel();
    const bool exited =
        process.waitForFinished(kTimeoutMs) && process.exitStatus() == QProcess::NormalExit;
    return {.exitCode = exited ? process.exitCode() : -1,
            .out = QString::fromUtf8(process.readAllStandardOutput()),
            .err = QString::fromUtf8(process.readAllStandardError())};
}

} // namespace syncscope::test
