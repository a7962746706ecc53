#include "release/pins.hpp"
#include "support/program.hpp"
#include "support/suite.hpp"

#include <QRegularExpression>

using namespace syncscope::test;

class FlagsTest : public QObject {
    Q_OBJECT
private slots:
    void aCommandKeepsItsFlags_data() {
        QTest::addColumn<QStringList>("flags");
        for (const QString& line : listedLines(pinPath("flags.txt"))) {
            const qsizetype first = line.indexOf(" -");
            QTest::newRow(qPrintable(line.left(first))) << line.mid(first + 1).split(' ');
        }
    }

    void aCommandKeepsItsFlags() {
        QFETCH(QStringList, flags);
        const QStringList command = QString(QTest::currentDataTag()).split(' ');
        const Outcome help = run(command[0], command.mid(1) << "--help");
        QCOMPARE(help.exitCode, 0);
        for (QString flag : flags) {
            const bool takesValue = flag.endsWith('=');
            flag.remove('=');
            // Help lists a flag at the start of a line, with the name of its value after a space.
            const QRegularExpression listing("(?m)^ +(?:-[\\w-]+, *)*" + flag +
                                             "(?![\\w-])(?:, *-[\\w-]+)*( (?!Needs|Excludes)\\S)?");
            const QRegularExpressionMatch found = listing.match(help.out);
            QVERIFY2(found.hasMatch(), qPrintable(flag + " is gone"));
            QVERIFY2(
                !flag.startsWith("--") || found.hasCaptured(1) == takesValue,
                qPrintable(flag + (takesValue ? " takes no value now" : " needs a value now")));
        }
    }
};

SYNCSCOPE_SUITE(FlagsTest)
#include "flags_test.moc"
