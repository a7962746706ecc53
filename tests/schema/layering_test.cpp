#include "support/suite.hpp"

#include <QDirIterator>
#include <QRegularExpression>

namespace {

/// The lines of a folder's sources that match a pattern, each after its file's name.
QStringList linesMatching(const QString& folder, const QString& pattern, int& filesRead) {
    const QRegularExpression expression(pattern);
    QStringList found;
    QDirIterator files(SYNCSCOPE_SOURCE_DIR "/" + folder, {"*.cpp", "*.hpp", "*.c", "*.h"},
                       QDir::Files, QDirIterator::Subdirectories);
    for (; files.hasNext(); ++filesRead) {
        QFile file(files.next());
        file.open(QIODevice::ReadOnly);
        for (const QString& line : QString::fromUtf8(file.readAll()).split('\n')) {
            if (line.contains(expression)) {
                found << file.fileName() + ": " + line;
            }
        }
    }
    return found;
}

} // namespace

class LayeringTest : public QObject {
    Q_OBJECT
private slots:
    void aLayerKnowsOnlyThoseBelowIt_data() {
        QTest::addColumn<QString>("folder");
        QTest::addColumn<QString>("forbidden");
        const auto including = [](const QString& what) { return "#include *[<\"](" + what + ")"; };
        const auto allBut = [](const QString& layers) {
            return "\\.\\./|syncscope/(?!" + layers + ")";
        };
        const QString qt = "|Q[A-Zt]|qcustomplot";

        QTest::newRow("schema") << "schema" << including(allBut("schema") + qt);
        QTest::newRow("netcore") << "netcore" << including(allBut("schema|netcore") + qt);
        QTest::newRow("recorder") << "recorder"
                                  << including(allBut("schema|recorder|syncscope") + qt);
        QTest::newRow("inspector") << "inspector" << including(allBut("schema|recorder|inspector"));
        for (const char* core : {"wire", "snapshot", "server", "client", "sim", "include"}) {
            QTest::addRow("no I/O in %s", core)
                << QString("netcore/") + core
                << including("asio|thread|fstream|sys/|unistd") + "|_clock::now";
        }
        for (const char* general : {"schema", "netcore", "recorder", "inspector"}) {
            QTest::addRow("no one game's words in %s", general)
                << general << "(?i)\\b(hero(es)?|mana|minions?|skills?)\\b";
        }
    }

    void aLayerKnowsOnlyThoseBelowIt() {
        QFETCH(QString, folder);
        QFETCH(QString, forbidden);
        int filesRead = 0;
        QCOMPARE(linesMatching(folder, forbidden, filesRead).join('\n'), QString());
        QVERIFY(filesRead > 0);
    }
};

SYNCSCOPE_SUITE(LayeringTest)
#include "layering_test.moc"
