#include "fixtures.hpp"
#include "support/errors.hpp"
#include "support/files.hpp"
#include "support/patience.hpp"
#include "support/suite.hpp"

#include <syncscope/recorder/recorder.hpp>
#include <syncscope/recorder/recording_writer.hpp>

#include <QRandomGenerator>
#include <cmath>
#include <numeric>

using namespace syncscope;
using namespace syncscope::recorder;
using namespace syncscope::test;

namespace {

void recordBothSides(const Scratch& folder, std::int64_t ticks, const KiteLink& link) {
    recordSide(folder / "server.syncdb", kiteServer(),
               [&](Tap& tap) { playKites(&tap, nullptr, 0, ticks - 1, link); });
    recordSide(folder / "client.syncdb", kiteClient(1),
               [&](Tap& tap) { playKites(nullptr, &tap, 0, ticks - 1, link); });
}

/// How far off the reader's idea of a moment on the client is, in microseconds.
std::int64_t clockError(const Match& match, const KiteLink& link, Micros serverTime) {
    const Side& client = match.side(match.clients().at(0).sides.at(0));
    return (client.clock.toMatch(link.clientTime(serverTime)) - into(serverTime)).count();
}

/// Writes those records of a recording that `keep` takes, as a piece of the same side.
void copyPart(const std::filesystem::path& from, const std::filesystem::path& to,
              const std::function<void(Piece&)>& describe,
              const std::function<bool(const Record&)>& keep) {
    const RecordingFile source = RecordingFile::open(from);
    Piece piece = source.pieces().at(0);
    describe(piece);
    RecordingWriter writer(to);
    writer.addPiece(piece);
    for (const StoredSlice& slice : source.slices()) {
        const RecordLog log = source.read(slice);
        for (const Record& record : log.records()) {
            if (keep(record)) {
                writer.append(0, record);
            }
        }
    }
    writer.finish();
}

} // namespace

class MatchTest : public QObject {
    Q_OBJECT
private slots:
    void joinsTheSidesInAFolder() {
        const Scratch folder;
        recordBothSides(folder, 50, {});
        const Match match = Match::open(folder.path());
        QVERIFY(match.complete());
        QCOMPARE(match.sides().size(), 2U);
        QCOMPARE(match.clients().at(0).name, "kite one");
        QVERIFY(match.ticks() == (TickRange{{0}, {49}}));
        QVERIFY(match.range() == (TimeRange{into(0s), into(4960ms)}));
        QCOMPARE(match.tickAt(into(1250ms)), 12.5);
        QVERIFY(match.timeOfTick(60.0) == into(6s));

        const SideId client = *match.sideOf({1}, into(1s));
        const auto states = match.select<ReceivedState>(client, TickRange{{9}, {21}});
        QCOMPARE(states.size(), 13U);
        QCOMPARE(states[12].values[0].asReal(), 5.25);
        // Tick 20 reaches the client at 2.03 s.
        QCOMPARE(match.last<ReceivedState>(client, TimeRange{into(0s), into(2029ms)})->tick.value,
                 19);
        QCOMPARE(match.first<ReceivedState>(client, TimeRange{into(2029ms), into(9s)})->tick.value,
                 20);
    }

    void findsAClockThatIsHoursOffAndDrifts() {
        const Scratch folder;
        const KiteLink link{.offset = -5h, .driftPpm = 180};
        recordBothSides(folder, 600, link);
        const Match match = Match::open(folder.path());
        const ClockMap& clock = match.sides().at(1).clock;
        QVERIFY(clock.basis == ClockBasis::BothWays);
        QVERIFY(std::abs(clock.driftPpm - 180) < 0.5);
        QVERIFY(std::abs(clock.uncertainty->count() - 30'000) < 20);
        QVERIFY(std::abs(clockError(match, link, 1s)) < 20);
        QVERIFY(std::abs(clockError(match, link, 59s)) < 20);
    }

    void unequalDelaysStayWithinTheStatedUncertainty() {
        const Scratch folder;
        const KiteLink link{.down = 70ms, .up = 10ms};
        recordBothSides(folder, 100, link);
        const Match match = Match::open(folder.path());
        QVERIFY(std::abs(clockError(match, link, 5s) + 30'000) < 5);
        QVERIFY(std::abs(match.sides().at(1).clock.uncertainty->count() - 40'000) < 5);
    }

    void jitterLeavesEveryTimeWithinTheStatedUncertainty() {
        const Scratch folder;
        for (std::uint32_t seed = 1; seed <= 12; ++seed) {
            // The two clocks are the same, and packets take up to 80 ms, seldom much less.
            QRandomGenerator random(seed);
            const auto file = folder / (std::to_string(seed) + ".syncdb");
            RecordingWriter writer(file);
            const std::array pieces{writer.addPiece({.info = kiteServer()}),
                                    writer.addPiece({.info = kiteClient(1)})};
            std::array<std::vector<Packet>, 2> packets;
            for (std::int64_t number = 0; number < 400; ++number) {
                for (const int sender : {0, 1}) {
                    Packet packet{.time = at(number * 100ms), .client = {1}};
                    packet.direction = sender == 0 ? Direction::Down : Direction::Up;
                    packet.sequence = PacketSeq{number};
                    packet.fate = Fate::Sent;
                    packets[sender].push_back(packet);
                    packet.time += fromSeconds(0.08 * std::sqrt(random.generateDouble()));
                    packet.fate = Fate::Accepted;
                    packets[1 - sender].push_back(packet);
                }
            }
            for (const int side : {0, 1}) {
                std::ranges::stable_sort(packets[side], {}, &Packet::time);
                for (const Packet& packet : packets[side]) {
                    writer.append(pieces[side], packet);
                }
            }
            writer.finish();
            const Match match = Match::open(file);
            const ClockMap& clock = match.side({1}).clock;
            for (const Micros time : {1s, 20s, 39s}) {
                const Micros error =
                    clock.toMatch(at(time)) - match.side({0}).clock.toMatch(at(time));
                QVERIFY2(std::chrono::abs(error) <= clock.uncertainty,
                         qPrintable(QString::number(seed)));
            }
            QVERIFY(clock.uncertainty < 80ms);
        }
    }

    void findsTheClockWithoutPackets() {
        const Scratch folder;
        const Scratch parts;
        const KiteLink link;
        recordBothSides(folder, 100, link);
        for (const char* name : {"server.syncdb", "client.syncdb"}) {
            copyPart(
                folder / name, parts / name, [](Piece&) {},
                [](const Record& record) { return kindOf(record) != RecordKind::Packet; });
        }
        QVERIFY(std::abs(clockError(Match::open(parts.path()), link, 5s)) < 5);
    }

    void aClientsFileIsUsefulAlone() {
        const Scratch folder;
        recordBothSides(folder, 50, {});
        const Match match = Match::open(folder / "client.syncdb");
        QVERIFY(!match.server());
        QVERIFY(match.ticks() == (TickRange{{0}, {49}}));
        QVERIFY(match.timeOfTick(Tick{25}) == into(2530ms));
    }

    void overlappingClipsGiveEachRecordOnce() {
        const Scratch folder;
        const Scratch clips;
        recordBothSides(folder, 100, {});
        const auto cut = [&](const char* name, Time from, Time to) {
            copyPart(
                folder / "server.syncdb", clips / name,
                [&](Piece& piece) { piece.wholeFrom = from; },
                [&](const Record& record) {
                    return from <= timeOf(record) && timeOf(record) <= to;
                });
        };
        cut("a.syncdb", at(1500ms), at(3450ms));
        cut("b.syncdb", at(3200ms), at(5000ms));
        cut("c.syncdb", at(8000ms), at(8100ms));
        const Match match = Match::open(clips.path());
        std::vector<std::int64_t> expected(36);
        std::iota(expected.begin(), expected.end(), 15);
        expected.insert(expected.end(), {80, 81});
        QVERIFY(serverTicks(match) == expected);
        QCOMPARE(match.sides().at(0).coverage.size(), 2U);
        QVERIFY(match.recorded({0}, RecordKind::Packet, {into(2s), into(4500ms)}));
        QVERIFY(!match.recorded({0}, RecordKind::Packet, {into(4s), into(8s)}));

        const std::array both{clips.path(), folder / "server.syncdb"};
        QCOMPARE(serverTicks(Match::open(both)).size(), 100U);
    }

    void absenceIsEvidenceOnlyOutsideGapsAndForWhatIsSupplied() {
        const Scratch folder;
        SideInfo side = kiteServer();
        side.supplies = RecordSet::of({RecordKind::Packet, RecordKind::Intent});
        recordSide(folder / "a.syncdb", side, [](Tap& tap) {
            playKites(&tap, nullptr, 0, 9);
            tap.record(Gap{at(1s), at(2s), RecordSet::of({RecordKind::Packet}).bits, 12});
            playKites(&tap, nullptr, 21, 30);
        });
        const Match match = Match::open(folder / "a.syncdb");
        QCOMPARE(match.droppedRecords(), 12U);
        QVERIFY(match.recorded({0}, RecordKind::Packet, {into(0s), into(900ms)}));
        QVERIFY(!match.recorded({0}, RecordKind::Packet, {into(0s), into(1s)}));
        QVERIFY(match.recorded({0}, RecordKind::Intent, {into(0s), into(3s)}));
        QVERIFY(!match.recorded({0}, RecordKind::Intent, {into(0s), into(4s)}));
        QVERIFY(!match.recorded({0}, RecordKind::Influence, {into(0s), into(900ms)}));
    }

    void refusesFilesOfDifferentMatchesOrServers() {
        const Scratch folder;
        recordBothSides(folder, 5, {});
        recordSide(folder / "again.syncdb", kiteServer(), [](Tap&) {});
        VERIFY_ERROR("two different servers recorded match m1", Match::open(folder.path()));
        SideInfo other = kiteServer();
        other.matchId = "m2";
        recordSide(folder / "other.syncdb", other, [](Tap&) {});
        VERIFY_ERROR("2 different matches", Match::open(folder.path()));

        folder.write("junk.syncdb", "junk");
        const Grouping grouping = groupByMatch(std::array{folder.path()});
        QCOMPARE(grouping.matches.size(), 2U);
        QCOMPARE(grouping.matches[0].files.size(), 3U);
        QCOMPARE(grouping.unreadable.size(), 1U);
    }

    void aTinyCacheChangesNoResult() {
        const Scratch folder;
        recordBothSides(folder, 50, {});
        const Match match = Match::open(folder.path(), {.cacheBytes = 1});
        const auto states = match.select<ServerState>({0}, kAllTime);
        QCOMPARE(serverTicks(match).size(), 50U);
        QCOMPARE(states[3].values[0].asReal(), 0.75);
    }

    void followsALiveMatchAndItsFolder() {
        const Scratch folder;
        Recorder recorder(folder / "server.syncdb");
        Tap& tap = recorder.addSide(kiteServer());
        playKites(&tap, nullptr, 0, 14);
        QTRY_VERIFY_WITH_TIMEOUT(recorder.status().bytesWritten > 0, kPatienceMs);
        Match match = Match::open(folder.path());
        QVERIFY(!match.complete());
        const auto ticksNow = [&] {
            match = match.refreshed().value_or(match);
            return serverTicks(match).size();
        };
        // The game is idle, and yet its last half second arrives.
        QTRY_COMPARE_WITH_TIMEOUT(ticksNow(), 15U, kPatienceMs);

        playKites(&tap, nullptr, 15, 29);
        recordSide(folder / "client.syncdb", kiteClient(1),
                   [](Tap& own) { playKites(nullptr, &own, 0, 29); });
        QVERIFY(!recorder.finish().failing);
        QCOMPARE(listing(folder.path()), (QStringList{"client.syncdb", "server.syncdb"}));
        QCOMPARE(ticksNow(), 30U);
        QCOMPARE(match.sides().size(), 2U);
        QVERIFY(match.complete());
        QVERIFY(!match.refreshed());
    }
};

SYNCSCOPE_SUITE(MatchTest)
#include "match_test.moc"
