#include "fixtures.hpp"
#include "support/errors.hpp"
#include "support/files.hpp"
#include "support/suite.hpp"

#include <syncscope/recorder/convert/clip.hpp>
#include <syncscope/recorder/flight_recorder.hpp>
#include <syncscope/recorder/recording_folder.hpp>

using namespace syncscope;
using namespace syncscope::recorder;
using namespace syncscope::test;

class LateClientTest : public QObject {
    Q_OBJECT

    static SideInfo withoutId() { return kiteClient(kNoClient.value); }

    /// Three packets of 20 B without an id, a log line about client 9, and then one of 100 B as
    /// client 4. The last two packets share a slice.
    static void join(Tap& tap, bool learns = true) {
        for (const Micros time : {100ms, 1100ms, 2100ms}) {
            tap.record(Packet{.time = at(time), .client = kNoClient, .bytes = 20});
        }
        tap.record(LogLine{.time = at(2150ms), .client = {9}, .text = "another player joined"});
        if (learns) {
            tap.record(Packet{.time = at(2200ms), .client = {4}, .bytes = 100});
        }
    }

    static std::uint64_t bytesOf(const Match& match, ClientId client) {
        std::uint64_t bytes = 0;
        match.forEach<Packet>(match.sides()[0].id, kAllTime, [&](const Packet& packet) {
            bytes += packet.client == client ? packet.bytes : 0;
        });
        return bytes;
    }

    static QString bytesInViews(const std::filesystem::path& file) {
        return shell(file, "SELECT client, sum(bytes) FROM packets GROUP BY 1");
    }

    static Clip flightClip(bool learns) {
        FlightRecorder flight(withoutId());
        join(flight.tap(), learns);
        flight.tap().record(Mark{.time = at(2300ms)});
        flight.finish();
        return flight.takeClip().value();
    }

private slots:
    void theHandshakeBelongsToTheClientThatTheSideBecomes() {
        const Scratch folder;
        recordSide(folder / "late.syncdb", withoutId(), [](Tap& tap) { join(tap); });
        const Match match = Match::open(folder / "late.syncdb");
        QCOMPARE(match.sides()[0].info.client.value, 4U);
        QCOMPARE(match.clients().front().sides.size(), 1U);
        QCOMPARE(bytesOf(match, {4}), 160U);
        const auto flows = match.sides()[0].slices.back().flows;
        QCOMPARE(flows.size(), 1U);
        QCOMPARE(flows[0].client.value, 4U);
        QCOMPARE(flows[0].bytes, 120U);
        QCOMPARE(bytesInViews(folder / "late.syncdb"), "4|160");
    }

    void aClipOfTheHandshakeKnowsItsClientAndJoinsItsSource() {
        const Scratch folder;
        recordSide(folder / "late.syncdb", withoutId(), [](Tap& tap) { join(tap); });
        clip(Match::open(folder / "late.syncdb"), folder / "clip.syncdb",
             {.range = {into(0ms), into(1500ms)}, .clients = {{4}}});
        QCOMPARE(bytesOf(Match::open(folder / "clip.syncdb"), {4}), 40U);
        QCOMPARE(bytesInViews(folder / "clip.syncdb"), "4|40");
        const Match both = Match::open(folder.path());
        QCOMPARE(both.sides().size(), 1U);
        QCOMPARE(bytesOf(both, {4}), 160U);
    }

    void aSideThatNeverLearnsItsIdOpens() {
        const Scratch folder;
        recordSide(folder / "never.syncdb", withoutId(), [](Tap& tap) { join(tap, false); });
        const Match match = Match::open(folder / "never.syncdb");
        const ClientId client = match.sides()[0].info.client;
        QCOMPARE(match.names().of(client), "unidentified");
        QCOMPARE(bytesOf(match, client), 60U);
        clip(match, folder / "clip.syncdb", {.clients = {client}});
        QCOMPARE(bytesOf(Match::open(folder / "clip.syncdb"), client), 60U);
    }

    void aFolderChecksAFlightClipByTheIdThatItLearnt() {
        const Scratch scratch;
        RecordingFolder folder(scratch.path());
        const std::string matchId = withoutId().matchId;
        const Clip learnt = flightClip(true);
        QVERIFY_THROWS_EXCEPTION(
            Error, folder.store(learnt.bytes, ClipSender{.matchId = matchId, .client = {5}}));
        QCOMPARE(
            bytesInViews(folder.store(learnt.bytes, ClipSender{.matchId = matchId, .client = {4}})),
            "4|160");
        QCOMPARE(bytesInViews(folder.store(flightClip(false).bytes,
                                           ClipSender{.matchId = matchId, .client = {5}})),
                 "5|60");
    }
};

SYNCSCOPE_SUITE(LateClientTest)
#include "late_client_test.moc"
