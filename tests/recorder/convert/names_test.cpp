#include "named_match.hpp"
#include "race.hpp"
#include "support/suite.hpp"

#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>

using namespace syncscope;
using namespace syncscope::recorder;
using namespace syncscope::test;

class NamesTest : public QObject {
    Q_OBJECT

    Scratch folder_;
    std::filesystem::path file_ = folder_ / "named.syncdb";
    QString match_ = argumentOf(file_);
    const QString first_ = NamedMatch::kClients[0];
    const QString second_ = NamedMatch::kClients[1];

    static QJsonArray findingsOf(const QStringList& words) {
        const Outcome outcome = run("syncscope", QStringList{"analyze", "--format=json"} + words);
        return QJsonDocument::fromJson(outcome.out.toUtf8())["findings"].toArray();
    }

    /// The keys that the names hash to, in decimal.
    static QStringList hashedKeys() {
        QStringList keys;
        for (const int each : {0, 1}) {
            keys << QString::number(keyOfName(NameSubject::Client, NamedMatch::kClients.at(each)))
                 << QString::number(keyOfName(NameSubject::Text, NamedMatch::kLabels.at(each)));
        }
        return keys << QString::number(keyOfName(NameSubject::Entity, NamedMatch::kPilots[0]));
    }

    /// The file's bytes, its tables as text, and its records.
    static QString everythingIn(const std::filesystem::path& file) {
        return QString::fromLatin1(QByteArray::fromStdString(readFile(file))) +
               run("sqlite3", {argumentOf(file), ".dump"}).out +
               run("syncscope", {"export", argumentOf(file)}).out;
    }

private slots:
    void initTestCase() { NamedMatch::write(file_); }

    void peopleSeeNamesAndNoKeys_data() {
        QTest::addColumn<QStringList>("words");
        for (const char* command : {"info", "analyze", "tune", "report"}) {
            QTest::newRow(command) << QStringList{command, match_};
        }
        QTest::newRow("merge") << QStringList{"merge", match_, "-o",
                                              argumentOf(folder_ / "m.syncdb")};
    }

    void peopleSeeNamesAndNoKeys() {
        QFETCH(QStringList, words);
        const Outcome outcome = run("syncscope", words);
        QVERIFY2(outcome.out.contains(first_), qPrintable(outcome.out + outcome.err));
        for (const QString& key : hashedKeys()) {
            QVERIFY2(!outcome.out.contains(key), qPrintable(outcome.out));
        }
    }

    void aClientIsChosenByName() {
        const QJsonArray findings = findingsOf({match_, "--client", first_});
        QVERIFY(!findings.empty());
        for (const QJsonValue finding : findings) {
            QCOMPARE(finding["client_name"].toString(), first_);
            QCOMPARE(finding["entity_name"].toString(), "hero xQ");
            QVERIFY(finding["summary"].toString().startsWith("Client " + first_));
            QVERIFY(finding["command"].toString().endsWith(
                " --client='-o'\\''Neil, <b>' --entity 'hero xQ'"));
        }
        QCOMPARE(findingsOf({match_, "--client", second_}).first()["client"].toInteger(),
                 0xeb630ffa);
        const Outcome unknown = run("syncscope", {"analyze", match_, "--client", "nobody"});
        QCOMPARE(unknown.exitCode, 2);
        QVERIFY(unknown.err.contains("no client nobody"));
    }

    void stateTablesHaveNamesTextsAndNulls() {
        QCOMPARE(rowsOf(file_, "SELECT entity_name, nick, foe_name, ammo IS NULL FROM "
                               "received_state WHERE tick = 7 AND client_name LIKE '765%'"),
                 QStringList({"hero xQ,Zelda," + second_ + ",0", second_ + ",'=Yorick,hero xQ,1"}));
        const QStringList csv =
            run("syncscope", {"export", match_, "--format=csv", "--ticks=7"}).out.split('\n');
        QVERIFY2(csv[0].contains(",entity_name,foe_name"), qPrintable(csv[0]));
        QVERIFY2(csv[2].contains(",'=Yorick," + hashedKeys().last() + ",,"), qPrintable(csv[2]));
    }

    void theGamesOwnRecordsHaveTables() {
        QCOMPARE(rowsOf(file_, "SELECT side_name, seconds, tick, entity_name, level, category, "
                               "substr(text, 1, 5) FROM logs WHERE client_name LIKE '-o%'"),
                 QStringList("server,5,100,hero xQ,warning,combat,ZELDA"));
        QCOMPARE(rowsOf(file_, "SELECT name, value, c.client_name, topic, amount FROM counters c, "
                               "notices"),
                 QStringList("shots,2.5,,overtime,"));
    }

    void stockSqliteShowsNames() {
        const auto plain = [&](const QString& sql) {
            return run("sqlite3", {match_, sql}).out.trimmed();
        };
        QCOMPARE(plain("SELECT action_client_name, fields FROM events"),
                 first_ + "|{\"said\":\"meet at \\\"Kings Road\\\"\",\"channel\":null}");
        QCOMPARE(plain("SELECT DISTINCT client_name, entity_name FROM corrections ORDER BY 1"),
                 first_ + "|hero xQ\n" + second_ + '|' + second_);
        QCOMPARE(plain("SELECT name FROM names WHERE subject = 'client' AND id = 0xeb630ffa"),
                 second_);
    }

    void formatOneAnswersTheSameQueries() {
        QCOMPARE(rowsOf(sourceFile("tests/recorder/diagnosis/format1.syncdb"),
                        "SELECT (SELECT count(*) FROM names) + (SELECT count(*) FROM logs), "
                        "(SELECT min(entity_name = printf('%llu', entity)) FROM server_state), "
                        "(SELECT min(client_name = CAST(client AS TEXT)) FROM packets)"),
                 QStringList("0,1,1"));
    }

    void aClipOfOneClientLacksTheOthersName() {
        const auto clip = folder_ / "second.syncdb";
        run("syncscope",
            {"clip", match_, "--client", second_, "--ticks=90..110", "-o", argumentOf(clip)});
        QCOMPARE(rowsOf(clip, "SELECT name FROM names WHERE subject = 'client'"),
                 QStringList(second_));
        QVERIFY(!everythingIn(clip).contains("Neil"));
    }

    void redactionLeavesNothingOfATablesTextsOrItsFilesName() {
        const auto table =
            folder_.write("zelda-laptop.csv",
                          "tick,time,entity,x,y,account\n1,0.1,1,0,0,Yorick\n2,0.2,1,1,0,Yorick\n");
        const auto log = folder_.write(
            "zelda-laptop.jsonl", R"({"tick":1,"time_s":0.1,"id":1,"x":0,"y":0,"account":"Yorick"}
{"tick":2,"time_s":0.2,"id":1,"x":1,"y":0,"account":"Yorick"})");
        for (const auto& input : {table, log}) {
            const auto clip = folder_ / "redacted-import.syncdb";
            QCOMPARE(run("syncscope",
                         {"clip", argumentOf(input), "--redact", "--force", "-o", argumentOf(clip)})
                         .exitCode,
                     0);
            QCOMPARE(rowsOf(clip, "SELECT count(*), count(DISTINCT account) FROM server_state"),
                     QStringList("2,1"));
            QVERIFY(!everythingIn(clip).contains(QRegularExpression("zelda|Yorick")));
        }
    }

    void redactionLeavesNoNameAndNothingToConfirmAGuessWith() {
        const auto clip = folder_ / "redacted.syncdb";
        QCOMPARE(run("syncscope", {"clip", match_, "--redact", "-o", argumentOf(clip)}).exitCode,
                 0);
        const QString before = everythingIn(file_);
        const QString after = everythingIn(clip);
        const Match source = Match::open(file_);
        const QString viewHash =
            QString::number(source.first<Snapshot>({0}, TickRange{{9}, {9}})->viewHash.value());
        for (const QString& secret : hashedKeys() + QStringList{"Neil", second_, "hero xQ", "Zelda",
                                                                "Yorick", "Kings Road", viewHash}) {
            QVERIFY2(before.contains(secret), qPrintable(secret));
            QVERIFY2(!after.contains(secret, Qt::CaseInsensitive), qPrintable(secret));
        }
        QCOMPARE(rowsOf(clip, "SELECT text FROM logs"),
                 QStringList("[redacted] ([redacted]) shot steam[redacted] twice"));
        QCOMPARE(
            rowsOf(clip, "SELECT client, entity, nick, foe FROM received_state WHERE tick = 7"),
            QStringList({"1,3,text 1,4", "1,4,text 2,3", "2,3,text 1,4", "2,4,text 2,3"}));

        const auto outline = [](const QString& file) {
            QStringList lines;
            for (const QJsonValue finding : findingsOf({file})) {
                lines << QString("%1 %2 %3")
                             .arg(finding["fingerprint"].toString())
                             .arg(finding["tick"].toInt())
                             .arg(finding["occurrences"].toInt());
            }
            lines.sort();
            return lines;
        };
        QCOMPARE(outline(argumentOf(clip)), outline(match_));
    }
};

SYNCSCOPE_SUITE(NamesTest)
#include "names_test.moc"
