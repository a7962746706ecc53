#include "drone_files.hpp"
#include "support/errors.hpp"
#include "support/suite.hpp"

#include <syncscope/recorder/analysis/marks.hpp>
#include <syncscope/recorder/analysis/measures.hpp>
#include <syncscope/recorder/analysis/overview.hpp>

#include <numeric>

using namespace syncscope;
using namespace syncscope::recorder;
using test::DroneMatch;
using test::droneTime;

namespace {

constexpr ClientId kPilot = DroneMatch::kClient;

ValueStats statsOver(const Match& match, Measure measure, TimeRange range) {
    std::vector<double> values;
    for (const TimedValue& each : measured(match, kPilot, measure, range)) {
        values.push_back(each.value);
    }
    return statsOf(values);
}

std::vector<std::int64_t> sequencesThatWere(const Match& match, Delivery delivery) {
    std::vector<std::int64_t> sequences;
    for (const Passage& each : passagesOf(match, kPilot, Direction::Down, match.range())) {
        if (each.delivery == delivery) {
            sequences.push_back(each.sequence->value);
        }
    }
    return sequences;
}

/// A server sends a packet each 100 ms for 10 s. `arrive` reports each to the client, or does not.
Match scriptedLink(const test::Scratch& folder, const std::function<void(Tap&, Packet)>& arrive) {
    Recorder recorder(folder / "link.syncdb", {.queue = {.waitWhenFull = true}});
    Tap& server = recorder.addSide(DroneMatch::serverInfo());
    Tap& client = recorder.addSide(DroneMatch::clientInfo());
    for (std::int64_t number = 0; number < 100; ++number) {
        Packet packet{.time = Time(Micros(100'000 * number)),
                      .client = kPilot,
                      .sequence = PacketSeq{number},
                      .bytes = 60};
        server.record(packet);
        packet.time += Micros(20'000);
        packet.fate = Fate::Accepted;
        client.record(Notice{.time = packet.time, .topic = "alive"});
        arrive(client, packet);
    }
    recorder.finish();
    return Match::open(folder / "link.syncdb");
}

std::vector<Delivery> worstBySecond(const Match& match) {
    std::vector<Delivery> worst;
    const auto overview = overviewOf(match);
    for (const Glance& glance : overview.front().glances) {
        if (glance.direction == Direction::Down) {
            worst.push_back(glance.delivery);
        }
    }
    return worst;
}

} // namespace

class MeasuresTest : public QObject {
    Q_OBJECT
    test::DroneFiles files_;

private slots:
    void theRoundTripIsBothTransits() {
        const ValueStats trips =
            statsOver(files_.both(), Measure::RoundTrip, {droneTime(64), droneTime(127)});
        QCOMPARE(trips.count, 64U);
        QCOMPARE(trips.least, 62.5);
        QCOMPARE(trips.greatest, 62.5);
    }

    void theServerAloneTakesTheRoundTripFromAcks() {
        const Match match = Match::open(files_.server);
        QVERIFY(basisOf(match, kPilot, Measure::RoundTrip).note.starts_with("from acks"));
        const ValueStats trips =
            statsOver(match, Measure::RoundTrip, {droneTime(64), droneTime(126)});
        QCOMPARE(trips.count, 21U);
        QCOMPARE(trips.mean, 62.5);
        QVERIFY(!basisOf(match, kPilot, Measure::BufferDepth).recorded);
    }

    void eitherSideAloneFindsTheLostPacket() {
        for (const Match& match :
             {files_.both(), Match::open(files_.server), Match::open(files_.client)}) {
            QCOMPARE(sequencesThatWere(match, Delivery::Lost), std::vector<std::int64_t>{100});
        }
    }

    void lossIsPerWholeSecond() {
        // The fifth second has the snapshots 258 to 318, which are 21.
        const auto loss =
            measured(files_.both(), kPilot, Measure::LossDown, {droneTime(250), droneTime(330)});
        QCOMPARE(loss.size(), 2U);
        QCOMPARE(loss[0].time, droneTime(256));
        QCOMPARE(loss[0].value, 100.0 / 21);
        QCOMPARE(loss[1].value, 0.0);
    }

    void framesGiveDepthDelayAndError() {
        const Match match = files_.both();
        // Snapshot 297 is the newest until tick 305, when the last frame showed 298.5.
        QVERIFY(std::abs(statsOver(match, Measure::BufferDepth, match.range()).least +
                         1.5 * 15.625) < 0.001);
        QVERIFY(std::abs(statsOver(match, Measure::ViewDelay, match.range()).mean - 6 * 15.625) <
                0.002);
        QCOMPARE(
            statsOver(match, Measure::InterpolationError, {droneTime(0), droneTime(405)}).greatest,
            0.0);
        QCOMPARE(
            statsOver(match, Measure::InterpolationError, {droneTime(406), droneTime(416)}).least,
            0.25);
        const auto corrections =
            measured(match, kPilot, Measure::CorrectionMagnitude, match.range());
        QCOMPARE(corrections.size(), 1U);
        QCOMPARE(corrections[0].time, droneTime(203));
        QCOMPARE(corrections[0].value, 1.5);
    }

    void adjoiningRangesGiveTheSameValuesAsOne() {
        for (const Match& match :
             {files_.both(), Match::open(files_.server), Match::open(files_.client)}) {
            for (int index = 0; index <= static_cast<int>(Measure::CorrectionMagnitude); ++index) {
                const auto measure = static_cast<Measure>(index);
                const MatchTime cut = droneTime(300.5);
                QCOMPARE(measured(match, kPilot, measure, {match.range().first, cut}).size() +
                             measured(match, kPilot, measure, {cut + Micros(1), match.range().last})
                                 .size(),
                         measured(match, kPilot, measure, match.range()).size());
            }
        }
    }

    void jitterIsTheChangeOfTransit() {
        const test::Scratch folder;
        const Match match = scriptedLink(folder, [](Tap& client, Packet packet) {
            packet.time += Micros(packet.sequence->value % 2 * 7000);
            client.record(packet);
        });
        const ValueStats jitter = statsOver(match, Measure::JitterDown, match.range());
        QCOMPARE(jitter.count, 99U);
        QVERIFY(std::abs(jitter.least - 7) < 0.1 && std::abs(jitter.greatest - 7) < 0.1);
    }

    void aRecorderGapIsNotLoss() {
        const test::Scratch folder;
        const Match match = scriptedLink(folder, [](Tap& client, const Packet& packet) {
            if (packet.sequence->value == 45) {
                client.record(Gap{.time = packet.time,
                                  .until = packet.time,
                                  .kinds = RecordSet::all().bits,
                                  .dropped = 1});
            } else {
                client.record(packet);
            }
        });
        QCOMPARE(sequencesThatWere(match, Delivery::Unknown), std::vector<std::int64_t>{45});
        QCOMPARE(worstBySecond(match), std::vector(10, Delivery::Arrived));
    }

    void aLaterArrivalProvesALossUpToTheEnd() {
        const test::Scratch folder;
        const Match match = scriptedLink(folder, [](Tap& client, const Packet& packet) {
            if (packet.sequence->value != 97 && packet.sequence->value != 99) {
                client.record(packet);
            }
        });
        QCOMPARE(sequencesThatWere(match, Delivery::Lost), std::vector<std::int64_t>{97});
        QCOMPARE(sequencesThatWere(match, Delivery::Unknown), std::vector<std::int64_t>{99});
        const TimedValue last = measured(match, kPilot, Measure::LossDown, match.range()).back();
        QCOMPARE(last.value, 100.0 / 9);
        QCOMPARE(last.weight, 9.0);
    }

    void aLinkThatDiesLosesPacketsOnlyWhileTheClientListens() {
        const auto lostAfter50 = [](const std::function<void(Tap&, Packet)>& instead) {
            const test::Scratch folder;
            const Match match = scriptedLink(folder, [&](Tap& client, const Packet& packet) {
                packet.sequence->value < 50 ? client.record(packet) : instead(client, packet);
            });
            return sequencesThatWere(match, Delivery::Lost).size();
        };
        // Those of the last 2 s may still be under way.
        QCOMPARE(lostAfter50([](Tap&, const Packet&) {}), 30U);
        QCOMPARE(lostAfter50([](Tap& client, const Packet& packet) {
                     if (packet.sequence->value == 50) {
                         client.record(Connection{.time = packet.time,
                                                  .client = kPilot,
                                                  .change = ConnectionChange::Disconnected});
                     }
                 }),
                 0U);
        QCOMPARE(lostAfter50([](Tap& client, Packet packet) {
                     packet.epoch = {1};
                     client.record(packet);
                 }),
                 0U);
    }

    void acksShowALossUpToTheEndAndInALongBurst() {
        const test::Scratch folder;
        const auto lost = [](std::int64_t number) {
            return (number >= 40 && number < 48) || number == 97;
        };
        Recorder recorder(folder / "acks.syncdb", {.queue = {.waitWhenFull = true}});
        Tap& server = recorder.addSide(DroneMatch::serverInfo());
        for (std::int64_t number = 0; number < 100; ++number) {
            const Time time(Micros(100'000 * number));
            server.record(
                Packet{.time = time, .client = kPilot, .sequence = PacketSeq{number}, .bytes = 60});
            Ack ack{
                .time = time + Micros(40'000), .client = kPilot, .ackedPacket = PacketSeq{number}};
            for (int bit = 0; bit < 8 && bit < number; ++bit) {
                ack.ackedBefore |= lost(number - 1 - bit) ? 0U : 1U << bit;
            }
            if (!lost(number)) {
                server.record(ack);
            }
        }
        recorder.finish();
        QCOMPARE(sequencesThatWere(Match::open(folder / "acks.syncdb"), Delivery::Lost),
                 (std::vector<std::int64_t>{40, 41, 42, 43, 44, 45, 46, 47, 97}));
    }

    void theOverviewTellsLostFromOvertaken() {
        const test::Scratch folder;
        const Match match = scriptedLink(folder, [](Tap& client, Packet packet) {
            const std::int64_t number = packet.sequence->value;
            if (number != 18 && (number < 50 || number > 62)) {
                client.record(packet);
            }
            if (number == 20) {
                packet.sequence = PacketSeq{18};
                packet.fate = Fate::Stale;
                client.record(packet);
            }
        });
        QCOMPARE(sequencesThatWere(match, Delivery::Late), std::vector<std::int64_t>{18});
        QCOMPARE(sequencesThatWere(match, Delivery::Lost).size(), 13U);
        using enum Delivery;
        QCOMPARE(worstBySecond(match), (std::vector{Arrived, Late, Late, Arrived, Arrived, Lost,
                                                    Lost, Arrived, Arrived, Arrived}));
    }

    void percentilesAreByNearestRank() {
        std::vector<double> values(200);
        std::iota(values.rbegin(), values.rend(), 1.0);
        values.push_back(std::nan(""));
        const ValueStats stats = statsOf(values);
        QCOMPARE(stats.count, 200U);
        QCOMPARE((std::vector{stats.least, stats.mean, stats.p50, stats.p95, stats.p99}),
                 (std::vector{1.0, 100.5, 100.0, 190.0, 198.0}));
    }

    void bookmarksLieBesideTheRecording() {
        const test::DroneFiles files;
        const std::string before = test::readFile(files.client);
        addBookmark(files.both(), droneTime(100), kPilot, "two\nlines\tand a tab");
        const auto bookmarks = bookmarksOf(files.both());
        QCOMPARE(bookmarks.size(), 1U);
        QCOMPARE(bookmarks[0].time, droneTime(100));
        QCOMPARE(bookmarks[0].text, "two lines\tand a tab");
        QVERIFY(test::readFile(files.client) == before);
        VERIFY_ERROR("1000 bytes",
                     addBookmark(files.both(), droneTime(1), kPilot, std::string(1001, 'a')));

        files.folder.write("client.syncdb.bookmarks", "12345\t0\t4\tof another match\n");
        QVERIFY(bookmarksOf(files.both()).empty());
        files.folder.write("client.syncdb.bookmarks", "\nnonsense\n");
        VERIFY_ERROR("line 2", bookmarksOf(files.both()));
    }
};

SYNCSCOPE_SUITE(MeasuresTest)
#include "measures_test.moc"
