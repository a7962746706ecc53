#include "packaging/workshop.hpp"

#include "support/paths.hpp"
#include "support/program.hpp"

#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>
#include <QProcess>
#include <QTest>

namespace syncscope::test {

QString sourcePath(const QString& name) {
    return QString::fromUtf8(sourceFolder()) + '/' + name;
}

QString Workshop::path(const QString& name) const {
    return QString::fromStdString((scratch_ / name.toStdString()).string());
}

QString Workshop::run(const QString& program, const QStringList& arguments) const {
    if (QTest::currentTestFailed()) {
        return {};
    }
    QProcess process;
    process.setWorkingDirectory(path("."));
    process.start(program, arguments);
    const bool done = process.waitForFinished(-1) && process.exitStatus() == QProcess::NormalExit &&
                      process.exitCode() == 0;
    const QString out = QString::fromUtf8(process.readAllStandardOutput());
    if (!done) {
        const QString told = program + ' ' + arguments.join(' ') + '\n' + out.right(1500) +
                             QString::fromUtf8(process.readAllStandardError()).right(1500);
        QTest::qFail(qPrintable(told), __FILE__, __LINE__);
    }
    return out;
}

int Workshop::ticksOf(const QString& recording) const {
    const QString info = run(programPath("syncscope"), {"info", recording, "--format", "json"});
    return QJsonDocument::fromJson(info.toUtf8())["ticks"].toInt();
}

void Workshop::configureGame(const QStringList& settings) const {
    run("cp", {"-ruT", sourcePath("tests/packaging/game"), "game"});
    run("cp", {sourcePath("samples/minimal/main.cpp"), sourcePath("samples/recording/record.cpp"),
               sourcePath("samples/recording/record.c"), "game"});
    run("cmake", QStringList{"-S", "game", "-B", "built", "-G", "Ninja",
                             "-DCMAKE_DISABLE_FIND_PACKAGE_Qt6=ON",
                             "-DCMAKE_DISABLE_FIND_PACKAGE_CLI11=ON"} +
                     settings);
}

void Workshop::buildAndPlayGame(const QStringList& settings) const {
    configureGame(settings);
    run("cmake", {"--build", "built", "--parallel", "2", "--target", "play", "record"});

    QCOMPARE(run(path("built/play")), run(programPath("syncscope-minimal")));
    QFile::remove(path("ships.syncdb"));
    run(path("built/record"));
    QCOMPARE(ticksOf("ships.syncdb"), 500);
    QVERIFY(!run("ldd", {"built/play", "built/record"}).contains("Qt"));

    const QJsonArray commands =
        QJsonDocument::fromJson(
            QByteArray::fromStdString(readFile(scratch_ / "built/compile_commands.json")))
            .array();
    QCOMPARE(commands.size(), 2);
    for (const auto& each : commands) {
        const QString command = each.toObject()["command"].toString();
        QVERIFY2(!command.contains(" -W") && !command.contains(" -f"), qPrintable(command));
    }
}

} // namespace syncscope::test
