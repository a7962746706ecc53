#pragma once

#include "support/files.hpp"

#include <QString>
#include <QStringList>
#include <chrono>
#include <sys/types.h>

namespace syncscope::test {

struct Outcome {
    int exitCode = -1; ///< -1 when the program crashed, hung or did not start.
    QString out;
    QString err;
};

/// The path of one of the project's programs, such as "syncscope".
QString programPath(const QString& name);

/// One of the project's programs, or else one on the PATH, running beside the test. It is killed
/// with this object. QProcess would not do: ThreadSanitizer stops at its call of clone().
class Process {
public:
    Process(const QString& name, const QStringList& arguments, const QByteArray& input = {});
    Process(const Process&) = delete;
    Process& operator=(const Process&) = delete;
    ~Process();

    void signal(int number) const;
    /// Waits until it ends, or for so long. Returns whether it has ended.
    bool wait(std::chrono::milliseconds longest);
    /// What it has printed so far, and its exit code once wait() has seen it end.
    [[nodiscard]] Outcome outcome() const;

private:
    Scratch streams_;
    pid_t id_ = 0; ///< 0 unless it runs.
    int exitCode_ = -1;
};

/// Runs a program to its end.
Outcome run(const QString& name, const QStringList& arguments, const QByteArray& input = {});

} // namespace syncscope::test
