#include "recorder/styles/fleet_match.hpp"
#include "support/errors.hpp"
#include "support/program.hpp"
#include "support/suite.hpp"

#include <syncscope/recorder/internal/triage.hpp>

#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>

using namespace syncscope;

class TriageTest : public QObject {
    Q_OBJECT

    static constexpr const char* kTurnBug = "rules-diverge/skiff/heading";
    static constexpr const char* kDragBug = "rules-diverge/skiff/speed_east";

    std::optional<test::Scratch> scratch_;
    test::Outcome last_;

    [[nodiscard]] QString path(const std::string& name = "") const {
        return (*scratch_ / name).c_str();
    }

    void record(const styles::FleetMatch& match, std::string folder = "") const {
        folder = folder.empty() ? std::to_string(match.seed) : folder;
        styles::recordFleetMatch(match, *scratch_ / folder / "server.syncdb",
                                 *scratch_ / folder / "client.syncdb");
    }

    void recordClipAlone(const styles::FleetMatch& match) const {
        styles::recordFleetMatch(match, {},
                                 *scratch_ / std::to_string(match.seed) / "client.syncdb");
    }

    QJsonDocument triaged(const QStringList& more = {}) {
        last_ = test::run("syncscope", QStringList{"triage", path(), "--format", "json"} + more);
        return QJsonDocument::fromJson(last_.out.toUtf8());
    }

    /// A line for each group: its fingerprint, its trend, and its matches in each build.
    static QStringList groupsOf(const QJsonDocument& json) {
        QStringList lines;
        for (const QJsonValue group : json["groups"].toArray()) {
            QString line = group["fingerprint"].toString() + ' ' + group["trend"].toString();
            for (const QJsonValue build : group["builds"].toArray()) {
                line += QString(" %1:%2/%3")
                            .arg(build["build"].toString())
                            .arg(build["matches"].toInt())
                            .arg(build["of_matches"].toInt());
            }
            lines << line;
        }
        return lines;
    }

private slots:
    void init() { scratch_.emplace(); }

    void groupsOneBugAcrossMatchesAndKeepsTwoApart() {
        record({1, "9", "turn-rate"});
        record({2, "9"});
        record({3, "10", "turn-rate"});
        record({4, "10", "drag"});
        record({5, "10"});
        const QJsonDocument json = triaged();
        QCOMPARE(last_.exitCode, 0);
        QCOMPARE(groupsOf(json), QStringList({QString(kDragBug) + " new 10:1/3",
                                              QString(kTurnBug) + " steady 9:1/2 10:1/3"}));
        const QJsonValue turning = json["groups"][1];
        QCOMPARE(turning["class"].toString(), "bug");
        QCOMPARE(turning["matches"].toInt(), 2);
        QCOMPARE(turning["players"].toInt(), 2);
        QCOMPARE(turning["examples"][0]["match_id"].toString(), "skiffs-3");
        QVERIFY(turning["examples"][0]["command"].toString().contains("3/server.syncdb"));
        // One player is hit in two matches, of which clients recorded 10 s each.
        QVERIFY(std::abs(turning["builds"][0]["players_per_player_hour"].toDouble() - 3600.0 / 20) <
                9);

        triaged({"--fail-on", "worse"});
        QCOMPARE(last_.exitCode, 0);
        triaged({"--fail-on", "new"});
        QCOMPARE(last_.exitCode, 4);
        QVERIFY(last_.err.contains(kDragBug) && !last_.err.contains(kTurnBug));
        QVERIFY(last_.err.contains("syncscope open ") && last_.err.contains("4/server.syncdb"));
        triaged({"--fail-on", "new", "--builds", "10,9"});
        QCOMPARE(last_.exitCode, 0);
        triaged({"--fail-on", "new", "--known", kDragBug});
        QCOMPARE(last_.exitCode, 0);
        triaged({"--fail-on", "new", "--reopen", kDragBug});
        QCOMPARE(last_.exitCode, 4);
    }

    void aRowOfCsvOpensAMatchOfItsOwnBuild() {
        record({1, "9", "turn-rate"});
        record({2, "10", "turn-rate"});
        const QStringList lines =
            test::run("syncscope", {"triage", path(), "--format", "csv"}).out.split('\n');
        QVERIFY(lines.value(1).contains(",9,") && lines.value(1).contains("/1/server.syncdb"));
        QVERIFY(lines.value(2).contains(",10,") && lines.value(2).contains("/2/server.syncdb"));
    }

    void starvingIsCountedAmongThoseWhoRecordedFrames() {
        record({1, "9"});
        triaged();
        // Ten players play for an hour. One sends a clip of 36 s, in which it starves twice.
        QCOMPARE(test::run("sqlite3", {path("triage.sqlite"), R"(
            DELETE FROM players; DELETE FROM findings;
            INSERT INTO players (match_id, client, client_name, player_name, client_build, seconds,
                                 recorded_seconds, starved_percent)
              SELECT 'skiffs-1', value, '', '', '', 3600, iif(value = 1, 36, 0),
                     iif(value = 1, 5, NULL) FROM generate_series(1, 10);
            INSERT INTO findings (match_id, client, client_name, client_build, fingerprint, cause,
                class, field, occurrences, cites_server, cites_client, round, tick, entity_name)
              SELECT 'skiffs-1', 1, '', '', column1, column2, 'network', '', 2, 1, 1, 1, 1, ''
              FROM (VALUES ('buffer-starved', 'buffer-starved'), ('stall', 'stall'),
                           ('stall/head-of-line', 'stall')))"})
                     .exitCode,
                 0);
        const QString text =
            test::run("syncscope", {"triage", path("triage.sqlite")}).out.simplified();
        QVERIFY(text.contains("buffer-starved 1 of 1 200.0"));
        QVERIFY(text.contains("stall 1 of 10 0.4"));
        QVERIFY(text.contains("The newest, 9, has 1 match, with 0 bugs."));
    }

    void readsOnlyWhatChanged() {
        record({1, "9"});
        styles::recordFleetMatch({2, "9", "turn-rate"}, *scratch_ / "servers/2.syncdb", {});
        QCOMPARE(triaged()["analysed"].toInt(), 2);
        QJsonDocument json = triaged();
        QCOMPARE(json["analysed"].toInt(-1), 0);
        QCOMPARE(json["matches"].toInt(), 2);
        QCOMPARE(groupsOf(json), QStringList());

        styles::recordFleetMatch({2, "9", "turn-rate"}, {}, *scratch_ / "late/clips/2.syncdb");
        json = triaged();
        QCOMPARE(json["analysed"].toInt(), 1);
        QCOMPARE(groupsOf(json), QStringList{QString(kTurnBug) + " new 9:1/2"});

        std::filesystem::remove_all(*scratch_ / "late");
        std::filesystem::remove_all(*scratch_ / "1");
        json = triaged();
        QCOMPARE(json["analysed"].toInt(), 1);
        QCOMPARE(json["matches"].toInt(), 1);
        QCOMPARE(groupsOf(json), QStringList());
        QCOMPARE(triaged({"--again"})["analysed"].toInt(), 1);
    }

    void anInterruptedRunResumes() {
        const int matches = 6;
        for (int seed = 1; seed <= matches; ++seed) {
            record({static_cast<std::uint64_t>(seed), "9", seed == 2 ? "turn-rate" : ""});
        }
        const std::array folders{scratch_->path()};
        recorder::TriageIndex index(*scratch_ / "triage.sqlite");
        recorder::TriageIndex watcher(*scratch_ / "triage.sqlite");
        // With many cores, all may be done before it is told to stop.
        const QString error = test::errorOf([&] {
            index.update(folders,
                         {.progress = [&](double) { return watcher.read().matches == 0; }});
        });
        const auto done = watcher.read().matches;
        QVERIFY(done > 0);
        QVERIFY(done == matches || error == "cancelled");
        const QJsonDocument json = triaged();
        QCOMPARE(json["analysed"].toInt(), matches - done);
        QCOMPARE(groupsOf(json), QStringList{QString(kTurnBug) + " new 9:1/6"});
    }

    void aBadFileIsListedAndStopsNothing() {
        record({1, "9", "turn-rate"});
        const std::string whole = test::readFile(*scratch_ / "1/client.syncdb");
        scratch_->write("1/cut.syncdb", whole.substr(0, whole.size() / 2));
        scratch_->write("empty.syncdb", "");
        scratch_->write("text.syncdb", "<html>502</html>");
        scratch_->write(".upload.syncdb", "half");
        scratch_->write("clip.jsonl", "{}");
        std::filesystem::create_directory_symlink(scratch_->path(), *scratch_ / "1/loop");
        for (int run = 0; run < 2; ++run) {
            const QJsonDocument json = triaged();
            QCOMPARE(last_.exitCode, 3);
            QCOMPARE(groupsOf(json), QStringList{QString(kTurnBug) + " new 9:1/1"});
            QStringList names;
            for (const QJsonValue message : json["unreadable"].toArray()) {
                names << message.toString().section(':', 0, 0).section('/', -1);
            }
            QCOMPARE(names, QStringList({"cut.syncdb", "empty.syncdb", "text.syncdb"}));
            QVERIFY(json["notes"][0].toString().contains("1 file in JSON Lines"));
        }
    }

    void oneIdInTwoBuildsIsTwoMatches() {
        record({1, "9"}, "monday");
        record({1, "10", "turn-rate"}, "tuesday");
        const QJsonDocument json = triaged();
        QCOMPARE(last_.exitCode, 0);
        QCOMPARE(json["matches"].toInt(), 2);
        QCOMPARE(groupsOf(json), QStringList{QString(kTurnBug) + " new 10:1/1"});
    }

    void aBuildWithoutClipsCannotShowThatAClientsBugIsGone() {
        for (std::uint64_t seed = 1; seed <= 5; ++seed) {
            record({seed, "9", "turn-rate"});
            styles::recordFleetMatch({seed + 10, "10"},
                                     *scratch_ / std::to_string(seed + 10) / "server.syncdb", {});
        }
        const QJsonDocument json = triaged();
        QCOMPARE(groupsOf(json), QStringList{QString(kTurnBug) + " unseen 9:5/5"});
        QVERIFY(json["notes"][0].toString().startsWith("No match of the newest build has both"));
        triaged({"--fail-on", "new,worse"});
        QCOMPARE(last_.exitCode, 1);
        QVERIFY(last_.err.contains("10 cannot be judged"));
        for (std::uint64_t seed = 11; seed <= 15; ++seed) {
            record({seed, "10"});
        }
        QCOMPARE(groupsOf(triaged()), QStringList{QString(kTurnBug) + " gone 9:5/5"});
    }

    void aBugIsCountedAmongMatchesWithTheSidesThatItWasFoundWith() {
        for (std::uint64_t seed = 1; seed <= 5; ++seed) {
            record({seed, "9", "turn-rate"});
            recordClipAlone({seed + 10, "10", "turn-rate"});
        }
        record({20, "10"});
        triaged();
        // Some rules read the server's records, and cite only the client's.
        QCOMPARE(
            test::run("sqlite3", {path("triage.sqlite"), "UPDATE findings SET cites_server = 0"})
                .exitCode,
            0);
        const QJsonDocument json = triaged();
        QCOMPARE(groupsOf(json), QStringList{QString(kTurnBug) + " unseen 9:5/5"});
        QVERIFY(json["groups"][0]["trend_text"].toString().startsWith("0 of 1 match in 10"));
    }

    void aLabelThatNoServerHasIsNoBuild() {
        // By the time of play, or as text, 10 would come before 9.
        record({1, "10", "turn-rate"});
        record({2, "9"});
        recordClipAlone({3, "9999"});
        QCOMPARE(triaged({"--builds", "9,10,9999"})["matches"].toInt(), 3);
        recordClipAlone({4, "dev"});
        for (const QStringList& view : {QStringList(), QStringList{"--client-builds"}}) {
            const QJsonDocument json = triaged(view + QStringList{"--fail-on", "new,worse"});
            QCOMPARE(last_.exitCode, 4);
            QCOMPARE(groupsOf(json), QStringList{QString(kTurnBug) + " new 10:1/1"});
            QCOMPARE(json["matches"].toInt(), 2);
            QCOMPARE(json["builds"].toArray().size(), 2);
            QVERIFY(last_.err.contains("Not counted: 2 matches of") && last_.err.contains("9999"));
        }
        QVERIFY(last_.err.contains("4 players who sent no file"));
    }

    void aGameThatRecordsOnlyOneSideIsJudgedWithANote() {
        recordClipAlone({1, "9"});
        recordClipAlone({2, "10"});
        QCOMPARE(triaged({"--fail-on", "new"})["builds"].toArray().size(), 2);
        QCOMPARE(last_.exitCode, 0);
        QVERIFY(last_.err.contains("No match of the newest build has both"));
    }

    void roundTripsByAcksAreKeptApart() {
        // One of three players has a file, on a link of 80 ms.
        record({1, "9"});
        const QJsonValue build = triaged()["builds"][0];
        QVERIFY(std::abs(build["round_trip_ms"].toDouble() - 80) < 35);
        QVERIFY(build["ack_round_trip_ms"].toDouble() > build["round_trip_ms"].toDouble());
        QCOMPARE(build["players_measured"]["round_trip_ms"].toInt(), 1);
        QCOMPARE(build["players_measured"]["ack_round_trip_ms"].toInt(), 2);
        QCOMPARE(build["players_measured"]["starved_percent"].toInt(), 1);

        QCOMPARE(test::run("sqlite3", {path("triage.sqlite"),
                                       "ALTER TABLE players DROP COLUMN ack_round_trip_ms; "
                                       "PRAGMA user_version = 1"})
                     .exitCode,
                 0);
        QCOMPARE(triaged()["builds"][0], build);
    }

    void aFixedBugReturnsOnlyInALaterBuild() {
        record({1, "9", "turn-rate"});
        triaged({"--fixed", kTurnBug});
        record({2, "9", "turn-rate"});
        const QJsonDocument same = triaged({"--fail-on", "new,returned"});
        QCOMPARE(same["groups"][0]["status"].toString(), "fixed");
        QCOMPARE(last_.exitCode, 0);
        record({3, "10", "turn-rate"});
        const QJsonDocument later = triaged({"--fail-on", "new"});
        QCOMPARE(later["groups"][0]["trend"].toString(), "returned");
        QCOMPARE(last_.exitCode, 4);
        record({4, "11"});
        const test::Outcome past = test::run("syncscope", {"triage", path(), "--fail-on", "new"});
        QVERIFY(past.out.contains("The newest, 11, has 1 match, with 0 bugs."));
        QVERIFY(past.out.contains("returned"));
        QCOMPARE(past.exitCode, 0);
    }

    void labelsStayTextInEveryForm() {
        record({1, "=1+1');<b>|*", "turn-rate"});
        const auto printed = [&](const char* form) {
            return test::run("syncscope", {"triage", path(), "--format", form}).out;
        };
        QVERIFY(printed("csv").contains(",\"'=1+1');<b>|*\","));
        QVERIFY(printed("md").contains("=1+1") && !printed("md").contains("<b>|"));
        QVERIFY(printed("table").contains("=1+1');<b>|*"));
    }

    void refusesWhatWouldLoseOrHideSomething() {
        record({1, "9"});
        const std::string before = test::readFile(*scratch_ / "1/server.syncdb");
        triaged({"--index", path("1/server.syncdb")});
        QCOMPARE(last_.exitCode, 1);
        QVERIFY(last_.err.contains("not a triage index"));
        QCOMPARE(test::readFile(*scratch_ / "1/server.syncdb"), before);
        for (const QStringList& words :
             {QStringList{"--fail-on", "old"}, QStringList{"--builds", "8"},
              QStringList{"--known", "x"}, QStringList{"-o", path("triage.sqlite"), "--force"}}) {
            triaged(words);
            QCOMPARE(last_.exitCode, 2);
        }
        std::filesystem::remove_all(*scratch_ / "1");
        triaged({"--fail-on", "new"});
        QCOMPARE(last_.exitCode, 1);
    }

    void theIndexIsReadWithoutItsFilesAndByStockSqlite() {
        record({1, "9", "turn-rate", "I spun round"});
        const QJsonDocument first = triaged();
        std::filesystem::remove_all(*scratch_ / "1");
        const test::Outcome later =
            test::run("syncscope", {"triage", path("triage.sqlite"), "--format", "json"});
        QCOMPARE(QJsonDocument::fromJson(later.out.toUtf8())["groups"], first["groups"]);
        QCOMPARE(test::run("sqlite3",
                           {path("triage.sqlite"), "SELECT build, client, text, fingerprint FROM "
                                                   "marks JOIN matches USING (match_id)"})
                     .out,
                 QString("9|1|I spun round|%1\n").arg(kTurnBug));
    }
};

SYNCSCOPE_SUITE(TriageTest)
#include "triage_test.moc"
