#include "fixtures.hpp"
#include "support/errors.hpp"
#include "support/files.hpp"
#include "support/suite.hpp"

#include <syncscope/recorder/flight_recorder.hpp>
#include <syncscope/recorder/recording_folder.hpp>

using namespace syncscope;
using namespace syncscope::recorder;
using namespace syncscope::test;

namespace {

/// The clip of a side that plays for 70 s and makes a mark at 60 s.
std::optional<Clip> clipOf(const SideInfo& side, FlightOptions options = {}) {
    options.queue.waitWhenFull = true;
    FlightRecorder recorder(side, options);
    const bool isServer = side.role == SideRole::Server;
    Tap* const server = isServer ? &recorder.tap() : nullptr;
    Tap* const client = isServer ? nullptr : &recorder.tap();
    playKites(server, client, 0, 599);
    recorder.tap().record(
        Mark{.time = isServer ? at(60s) : KiteLink().clientTime(60s), .text = "here"});
    playKites(server, client, 600, 699);
    recorder.finish();
    return recorder.takeClip();
}

std::uint64_t bytesIn(const std::filesystem::path& folder) {
    std::uint64_t bytes = 0;
    for (const auto& entry : std::filesystem::directory_iterator(folder)) {
        std::error_code gone;
        const std::uint64_t size = entry.file_size(gone);
        bytes += gone ? 0 : size;
    }
    return bytes;
}

} // namespace

class FlightTest : public QObject {
    Q_OBJECT
private slots:
    void bothHalvesOfAMomentOpenAsOneMatch() {
        const Scratch scratch;
        RecordingFolder folder(scratch.path());
        folder.store(clipOf(kiteServer())->bytes);
        folder.store(clipOf(kiteClient(1))->bytes, ClipSender{"m1", {1}});
        QCOMPARE(listing(scratch.path()),
                 (QStringList{"m1-client1-clip.syncdb", "m1-server-clip.syncdb"}));

        const Match match = Match::open(scratch.path());
        QVERIFY(match.complete());
        QVERIFY(match.ticks()->first == Tick{300} && match.ticks()->last >= Tick{620});
        QVERIFY(match.ticks()->last < Tick{630});
        QVERIFY(match.range().first == into(30s));
        const Side& client = match.sides().at(1);
        QVERIFY(client.clock.toMatch(match.first<Mark>(client.id, kAllTime)->time) == into(60s));
    }

    void aClipCarriesWhatWasInForceAtItsStart() {
        const Scratch scratch;
        const Match match =
            Match::open(RecordingFolder(scratch.path()).store(clipOf(kiteClient(1))->bytes));
        const TimeRange before{kAllTime.first, match.range().first - 1us};
        QCOMPARE(match.clients().at(0).name, "kite one");
        QCOMPARE(match.select<Control>({0}, before).size(), 1U);
        // The last snapshot before the clip is of tick 299, with 297 as baseline and last intent.
        const auto views = match.select<ReceivedState>({0}, before);
        const auto intents = match.select<Intent>({0}, before);
        QVERIFY(views.size() == 3 && views[0].tick == Tick{297});
        QVERIFY(intents.size() == 3 && intents[0].sequence == IntentSeq{297});
        QVERIFY(match.select<Packet>({0}, before).empty());
    }

    void aClipKeepsToItsSizeAndKeepsItsMark() {
        const Scratch scratch;
        const std::size_t limit = clipOf(kiteServer())->bytes.size() * 3 / 4;
        const Clip clip = *clipOf(kiteServer(), {.clipBytes = limit});
        QVERIFY(clip.bytes.size() <= limit);
        const Match match = Match::open(RecordingFolder(scratch.path()).store(clip.bytes));
        QVERIFY(match.ticks()->first > Tick{300});
        QCOMPARE(match.select<Mark>({0}, kAllTime).size(), 1U);
        QVERIFY(!clipOf(kiteServer(), {.clipBytes = 100}));
    }

    void memoryBoundsHowFarBackAClipReaches() {
        const Scratch scratch;
        const Clip clip = *clipOf(kiteServer(), {.memoryBytes = 5000});
        QVERIFY(Match::open(RecordingFolder(scratch.path()).store(clip.bytes)).ticks()->first >
                Tick{450});
    }

    void onlyALargeCorrectionMakesAMark() {
        FlightRecorder recorder(kiteClient(1), {.correctionThreshold = 1.0});
        const auto correct = [&](Micros time, double magnitude) {
            recorder.tap().record(Reconcile{.time = at(time),
                                            .tick = {8},
                                            .decision = Decision::Corrected,
                                            .magnitude = magnitude});
            return recorder.takeCorrectionMark();
        };
        QVERIFY(!correct(1s, 0.9));
        QVERIFY(correct(2s, 1.1)->tick == Tick{8});
        QVERIFY(!correct(3s, 5));
        recorder.finish();
        QVERIFY(recorder.takeClip());
        QVERIFY(!recorder.takeClip());
    }

    void theFolderRefusesForgedAndBrokenClips() {
        const Scratch scratch;
        RecordingFolder folder(scratch.path());
        Clip clip = *clipOf(kiteClient(1));
        VERIFY_ERROR("another side or match", folder.store(clip.bytes, ClipSender{"m1", {2}}));
        VERIFY_ERROR("another side or match", folder.store(clip.bytes, ClipSender{"m2", {1}}));
        VERIFY_ERROR("another side or match",
                     folder.store(clipOf(kiteServer())->bytes, ClipSender{"m1", {1}}));
        clip.bytes.pop_back();
        VERIFY_ERROR("checksum", folder.store(clip.bytes));
        QCOMPARE(listing(scratch.path()), QStringList());
    }

    void filesAreNamedByMatchAndSideInsideTheFolder() {
        const Scratch scratch;
        RecordingFolder folder(scratch.path());
        SideInfo side = kiteClient(4);
        side.matchId = "../матч";
        folder.record(side);
        folder.record(side);
        QCOMPARE(listing(scratch.path()),
                 (QStringList{"___матч-client4-2.syncdb", "___матч-client4.syncdb"}));
    }

    void aQuotaIsNeverPassedAndDeletesNothing() {
        const Scratch scratch;
        RecordingFolder folder(scratch.path(),
                               {.quotaBytes = 1'600'000, .queue = {.waitWhenFull = true}});
        const auto started = folder.record(kiteServer());
        for (int tick = 0; tick < 12'000; tick += 100) {
            playKites(started.tap, nullptr, tick, tick + 99);
            QVERIFY(bytesIn(scratch.path()) <= 1'600'000);
        }
        const RecorderStatus status = started.recorder->finish();
        QVERIFY2(status.problem.find("quota") != std::string::npos, status.problem.c_str());
        QVERIFY(serverTicks(Match::open(scratch.path())).size() > 100);
        scratch.write("other.syncdb", std::string(600'000, 'x'));
        VERIFY_ERROR("quota of 1600000 bytes is used up", folder.record(kiteClient(1)));
        QCOMPARE(listing(scratch.path()).size(), 2);
    }

    void theOldestRecordingsMakeRoomWhenAllowed() {
        const Scratch scratch;
        const auto old = scratch.write("old.syncdb", std::string(600'000, 'x'));
        std::filesystem::last_write_time(old, std::filesystem::last_write_time(old) - 1h);
        scratch.write("newer.syncdb", std::string(600'000, 'x'));
        scratch.write("notes.txt", "not a recording");
        RecordingFolder(scratch.path(), {.quotaBytes = 2'500'000, .deleteOldest = true})
            .record(kiteServer());
        QCOMPARE(listing(scratch.path()),
                 (QStringList{"m1-server.syncdb", "newer.syncdb", "notes.txt"}));
    }
};

SYNCSCOPE_SUITE(FlightTest)
#include "flight_test.moc"
