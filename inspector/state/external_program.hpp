#pragma once

#include <syncscope/recorder/analysis/progress.hpp>

#include <QProcess>

namespace syncscope::inspector {

/// The path of a program that is beside this one or on the PATH; empty if there is none.
QString findProgram(const QString& name);

/// Another program, run without a shell, and killed with this object. Calls block, so it belongs in
/// a job. They ask `carryOn` as they wait, and throw Cancelled if it says no. If the program
/// fails, they throw an Error with the end of what it printed.
class ExternalProgram {
public:
    ExternalProgram(const QString& path, const QStringList& arguments,
                    std::function<bool()> carryOn);
    ExternalProgram(const ExternalProgram&) = delete;
    ExternalProgram& operator=(const ExternalProgram&) = delete;
    ~ExternalProgram();

    /// To its standard input.
    void write(QByteArrayView bytes);
    /// Closes that, and waits for its end.
    void finish();

private:
    void checkCancelled() const;
    [[noreturn]] void fail();

    QProcess process_;
    std::function<bool()> carryOn_;
};

} // namespace syncscope::inspector
