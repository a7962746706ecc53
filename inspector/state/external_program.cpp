#include "state/external_program.hpp"

#include <QCoreApplication>
#include <QFileInfo>
#include <QStandardPaths>

namespace syncscope::inspector {
namespace {

constexpr int kProgramPollMs = 50;

} // namespace

QString findProgram(const QString& name) {
    const QString beside =
        QStandardPaths::findExecutable(name, {QCoreApplication::applicationDirPath()});
    return beside.isEmpty() ? QStandardPaths::findExecutable(name) : beside;
}

ExternalProgram::ExternalProgram(const QString& path, const QStringList& arguments,
                                 std::function<bool()> carryOn)
    : carryOn_(std::move(carryOn)) {
    process_.setStandardOutputFile(QProcess::nullDevice());
    process_.start(path, arguments);
    if (!process_.waitForStarted(-1)) {
        throw Error(("cannot run " + path + ": " + process_.errorString()).toStdString());
    }
}

ExternalProgram::~ExternalProgram() {
    process_.kill();
    process_.waitForFinished(-1);
}

void ExternalProgram::checkCancelled() const {
    if (!carryOn_()) {
        throw recorder::Cancelled();
    }
}

void ExternalProgram::fail() {
    constexpr qsizetype kLinesTold = 3;
    process_.waitForFinished(20 * kProgramPollMs);
    checkCancelled(); // Ctrl+C ends it too.
    const QStringList lines =
        QString::fromUtf8(process_.readAllStandardError()).split('\n', Qt::SkipEmptyParts);
    const QString said = lines.last(std::min(lines.size(), kLinesTold)).join("; ");
    throw Error((QFileInfo(process_.program()).fileName() + " failed" +
                 (said.isEmpty() ? " without a message" : ": " + said))
                    .toStdString());
}

void ExternalProgram::write(QByteArrayView bytes) {
    if (process_.state() != QProcess::Running) {
        fail();
    }
    process_.write(bytes.data(), bytes.size());
    while (process_.bytesToWrite() > 0) {
        checkCancelled();
        if (!process_.waitForBytesWritten(kProgramPollMs) &&
            (process_.state() != QProcess::Running || process_.error() == QProcess::WriteError)) {
            fail();
        }
    }
}

void ExternalProgram::finish() {
    process_.closeWriteChannel();
    while (process_.state() == QProcess::Running) {
        checkCancelled();
        process_.waitForFinished(kProgramPollMs);
    }
    if (process_.exitStatus() != QProcess::NormalExit || process_.exitCode() != 0) {
        fail();
    }
}

} // namespace syncscope::inspector
