#include "recorder/collect/rig.hpp"
#include "support/suite.hpp"

#include <syncscope/recorder/match.hpp>
#include <syncscope/recorder/recorder.hpp>

using namespace syncscope;
using namespace syncscope::recorder;
using namespace syncscope::test;

class SendTest : public QObject {
    Q_OBJECT

    static constexpr std::chrono::milliseconds kPatience{kPatienceMs};

    /// The last tick that a reader of the folder has; -1 before it has any.
    static std::int64_t follow(std::optional<Match>& match, const std::filesystem::path& folder) {
        if (match) {
            match = match->refreshed().value_or(*match);
        } else if (std::filesystem::exists(folder) && filesIn(folder).contains(".syncdb")) {
            match = Match::open(folder);
        }
        return match && match->ticks() ? match->ticks()->last.value : -1;
    }

private slots:
    void aLiveMatchIsFollowedThroughRestartsOfBothEnds() {
        CollectorProcess collector;
        const auto file = collector.scratch / "live.syncdb";
        const auto copy = collector.folder() / "drones-1";
        std::optional<Process> sender(std::in_place, "syncscope",
                                      collector.send({pathText(file), "--follow"}));
        Recorder recorder(file, {.queue = {.waitWhenFull = true}});
        Tap& server = recorder.addSide(DroneMatch::serverInfo());
        Tap& client = recorder.addSide(DroneMatch::clientInfo());
        DroneMatch game(server, client);
        std::optional<Match> watched;
        game.playUntil(200);
        QTRY_VERIFY_WITH_TIMEOUT(follow(watched, copy) >= 191, kPatienceMs);
        game.playUntil(330);
        QTRY_VERIFY_WITH_TIMEOUT(follow(watched, copy) >= 319, kPatienceMs);

        collector.kill();
        QVERIFY(Match::open(copy).ticks()->last.value >= 319);
        game.playUntil(460);
        QTRY_VERIFY_WITH_TIMEOUT(sender->outcome().err.contains("trying again"), kPatienceMs);
        collector.start();
        QTRY_VERIFY_WITH_TIMEOUT(follow(watched, copy) >= 447, kPatienceMs);

        sender.reset();
        game.playUntil(590);
        sender.emplace("syncscope", collector.send({pathText(file), "--follow"}));
        QTRY_VERIFY_WITH_TIMEOUT(follow(watched, copy) >= 575, kPatienceMs);
        game.playUntil(640);
        recorder.finish();
        QVERIFY(sender->wait(kPatience));
        QCOMPARE(sender->outcome().exitCode, 0);
        QCOMPARE(follow(watched, copy), 640);
        QVERIFY(watched->complete());
        QCOMPARE(exported(copy), exported(file));
        QCOMPARE(findRecordings({&copy, 1}).size(), 1U);
    }

    void aWatchedFolderSendsEachNewRecording() {
        const CollectorProcess collector;
        const Scratch outbox;
        const Process sender("syncscope", collector.send({pathText(outbox / "later"), "--follow"}));
        QTRY_VERIFY_WITH_TIMEOUT(sender.outcome().err.contains("waiting for it"), kPatienceMs);
        std::filesystem::create_directory(outbox / "later");
        outbox.write("later/a.syncdb",
                     recordingOf({DroneMatch::serverInfo()}, DroneSides::get().server.records()));
        QTRY_COMPARE_WITH_TIMEOUT(sender.outcome().out.count("stored as"), 1, kPatienceMs);
        outbox.write("later/b.syncdb",
                     recordingOf({DroneMatch::clientInfo()}, DroneSides::get().client.records()));
        QTRY_COMPARE_WITH_TIMEOUT(sender.outcome().out.count("stored as"), 2, kPatienceMs);
        QCOMPARE(filesIn(collector.folder()), "drones-1/client4-#.syncdb drones-1/server-#.syncdb");
    }

    void theFirstReleasesFilesArriveAsTheyAreAndABadOneStopsNoOther() {
        CollectorProcess collector;
        const auto outbox = collector.scratch / "outbox";
        std::filesystem::copy(sourceFile("tests/release/0.1.0/recordings"), outbox,
                              std::filesystem::copy_options::recursive);
        std::filesystem::remove(outbox / "records.jsonl");
        const Outcome first = run("syncscope", collector.send({pathText(outbox)}));
        QCOMPARE(first.exitCode, 3);
        QVERIFY(first.err.contains("killed.syncdb: the recording is incomplete"));
        collector.kill();
        const auto records = [](const std::filesystem::path& match) {
            return exported(match).replace(R"("format":1)", R"("format":2)");
        };
        QCOMPARE(records(collector.folder() / "drones-2"), records(outbox / "clip"));
        QCOMPARE(records(collector.folder() / "drones-3"), records(outbox / "match.syncdb"));
        const Match killed = Match::open(outbox / "killed.syncdb");
        QCOMPARE(Match::open(collector.folder() / killed.id()).ticks()->last, killed.ticks()->last);

        collector.start();
        collector.scratch.write("outbox/bad.syncdb", "not a recording");
        const Outcome second = run("syncscope", collector.send({pathText(outbox)}));
        QCOMPARE(second.exitCode, 1);
        QVERIFY(second.err.contains("bad.syncdb: refused"));
        QCOMPARE(second.out.count("already stored"), 5);
    }

    void recordingsThatBeginAlikeAreBothSent() {
        const CollectorProcess collector;
        const Scratch outbox;
        const std::span records(DroneSides::get().server.records());
        outbox.write("a.syncdb", recordingOf({DroneMatch::serverInfo(), 1}, records.first(1000)));
        outbox.write("b.syncdb", recordingOf({DroneMatch::serverInfo(), 1}, records));
        for (const int repeated : {0, 2}) {
            QCOMPARE(
                run("syncscope", collector.send({pathText(outbox.path())})).out.count("already"),
                repeated);
        }
        QCOMPARE(Match::open(collector.folder() / "drones-1").ticks()->last.value, 640);
    }

    void aSenderThatCannotSendSaysWhy() {
        CollectorProcess collector;
        const QString file = pathText(
            collector.scratch.write("a.syncdb", recordingOf({DroneMatch::serverInfo()}, {})));
        const auto complaint = [&](const QStringList& words) {
            const Outcome outcome = run("syncscope", collector.send(words));
            return outcome.exitCode == 1 ? outcome.err : "";
        };
        const auto withToken = [&](const std::string& token) {
            return complaint(
                {file, "--token-file", pathText(collector.scratch.write("token", token))});
        };
        QVERIFY(withToken("wrong").contains("neither the collector's secret"));
        QVERIFY(withToken(recorder::collect::mintToken(kSecret, {"drones-1", "4"}, Micros(1)))
                    .contains("expired"));
        QVERIFY(withToken(CollectorRig::tokenOf("4")).contains("the upload is of the server"));
        QVERIFY(complaint({file + "x"}).contains("no such file"));
        collector.kill();
        QVERIFY(complaint({file, "--retry", "0"}).contains("connect"));
    }
};

SYNCSCOPE_SUITE(SendTest)
#include "send_test.moc"
