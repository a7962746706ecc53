#include "windows/wine.hpp"

#include <QDeadlineTimer>
#include <QDir>
#include <thread>

namespace syncscope::test {
namespace {

QStringList commandIn(const Scratch& folder, const QString& name) {
    const QStringList start{"-C", QString::fromStdString(folder.path().string())};
    if (!name.endsWith(".exe")) {
        return start + QStringList{QFile::exists(programPath(name)) ? programPath(name) : name};
    }
    for (const char* const place : {"/trial/bin/", "/bin/"}) {
        if (const QString path = windowsBuild() + place + name; QFile::exists(path)) {
            return start + QStringList{"wine", path};
        }
    }
    return start + QStringList{"wine", name};
}

} // namespace

QString windowsBuild() {
    return qEnvironmentVariable("SYNCSCOPE_WINDOWS_BUILD");
}

ProgramIn::ProgramIn(const Scratch& folder, const QString& name, const QStringList& arguments,
                     const QByteArray& input)
    : Process("env", commandIn(folder, name) + arguments, input) {}

bool ProgramIn::says(const QString& text) {
    const auto said = [&] { return (outcome().out + outcome().err).contains(text); };
    return eventually([&] { return wait(std::chrono::milliseconds(1)) || said(); }) && said();
}

Outcome ProgramIn::end() {
    wait(std::chrono::milliseconds(kPatienceMs));
    return outcome();
}

Outcome runIn(const Scratch& folder, const QString& name, const QStringList& arguments,
              const QByteArray& input) {
    return ProgramIn(folder, name, arguments, input).end();
}

Outcome playIn(const Scratch& folder, const QString& commands) {
    return runIn(folder, "game.exe", {}, commands.toUtf8());
}

QString answerOf(const Scratch& folder, const QString& program, const QString& file,
                 const QString& sql) {
    const Outcome outcome = runIn(folder, program, {"query", file, sql, "--format", "csv"});
    return outcome.out.split('\n').value(1, outcome.err).trimmed();
}

QString withDriveLetter(const std::filesystem::path& path) {
    return "Z:" + QString::fromStdString(path.string()).replace('/', '\\');
}

QStringList filesIn(const std::filesystem::path& folder) {
    return QDir(folder).entryList(QDir::AllEntries | QDir::Hidden | QDir::NoDotAndDotDot);
}

bool eventually(const std::function<bool()>& condition) {
    for (const QDeadlineTimer deadline(kPatienceMs); !deadline.hasExpired();) {
        if (condition()) {
            return true;
        }
        std::this_thread::sleep_for(std::chrono::milliseconds(50));
    }
    return false;
}

} // namespace syncscope::test
