#include "support/files.hpp"
#include "support/suite.hpp"
#include "traffic_script.hpp"

#include <syncscope/recorder/analysis/findings.hpp>
#include <syncscope/recorder/analysis/passages.hpp>
#include <syncscope/recorder/convert/clip.hpp>
#include <syncscope/recorder/recorder.hpp>
#include <syncscope/recorder/report/budget.hpp>
#include <syncscope/recorder/report/compare.hpp>

using namespace syncscope;
using namespace syncscope::recorder;
using namespace syncscope::test;

namespace {

/// 20 s with an unnumbered message each way every 50 ms: 200 B down and 10 B up. They take 30 ms,
/// and keep their order. What is sent down in the last second never arrives.
struct StreamGame {
    explicit StreamGame(const std::function<std::int64_t(std::int64_t)>& extraMsDown) {
        for (SideScript* side : {&server, &client}) {
            side->piece.info.transport = Transport::WebSocket;
            side->piece.info.supplies = RecordSet::of({RecordKind::Connection, RecordKind::Packet});
            side->connect(kAda, 0, 23'000);
        }
        std::int64_t arrival = 0;
        for (std::int64_t ms = 0; ms < 20'000; ms += 50) {
            arrival = std::max(arrival, ms + 30 + extraMsDown(ms));
            server.packet(ms, kAda, Direction::Down, 200);
            if (ms < 19'000) {
                client.packet(arrival, kAda, Direction::Down, 200);
            }
            client.packet(ms, kAda, Direction::Up, 10);
            server.packet(ms + 30, kAda, Direction::Up, 10);
        }
    }

    SideScript server;
    SideScript client{kAda};
};

std::int64_t twoResends(std::int64_t ms) {
    return ms == 5000 ? 260 : ms == 12'000 ? 700 : 0;
}

} // namespace

class StreamTest : public QObject {
    Q_OBJECT

    Scratch scratch_;

    Match written(const StreamGame& game) {
        return Match::open(
            writeSides(scratch_ / QTest::currentTestFunction(), {&game.server, &game.client}));
    }

private slots:
    void countsStallsAndNoLoss() {
        const Match match = written(StreamGame(twoResends));
        const Quality quality = buildReport(match).clients.at(0).quality;
        QCOMPARE(quality.roundTripMs->p50, 60);
        QVERIFY(!quality.lossPercent.down && !quality.lossPercent.up);
        QCOMPARE(quality.stalls.down->count, 2);
        QCOMPARE(quality.stalls.down->longestMs, 700);
        QCOMPARE(quality.stalls.down->heldSeconds, 0.96);
        QCOMPARE(quality.stalls.up->count, 0);
        const auto down = passagesOf(match, kAda, Direction::Down, match.range());
        QCOMPARE(std::ranges::count(down, Delivery::Arrived, &Passage::delivery), 380);
        QCOMPARE(std::ranges::count(down, Delivery::Unknown, &Passage::delivery), 20);
    }

    void takesNoLongerRouteForAStall() {
        const StreamGame game([](std::int64_t ms) { return ms >= 8000 ? 150 : 0; });
        QCOMPARE(buildReport(written(game)).clients.at(0).quality.stalls.down->count, 0);
    }

    void tellsAStallAsHeadOfLineBlocking() {
        const Diagnosis diagnosis = diagnose(written(StreamGame(twoResends)));
        QCOMPARE(diagnosis.findings.size(), 1U);
        QCOMPARE(diagnosis.findings[0].fingerprint, "stall/head-of-line");
        QVERIFY(diagnosis.findings[0].fix.find("TCP_NODELAY") != std::string::npos);
    }

    void blamesNoStreamForAServerThatCatchesUp() {
        for (const std::int64_t workMs : {1, 70}) {
            // Four ticks of 50 ms begin while the messages of 5.03 to 5.28 s wait to be read.
            StreamGame game([](std::int64_t) { return 0; });
            SideScript server;
            server.piece = game.server.piece;
            server.piece.info.supplies.add(RecordKind::TickTiming);
            server.piece.info.description.tickRate = game.client.piece.info.description.tickRate =
                20;
            for (Record record : game.server.log.records()) {
                auto* packet = std::get_if<Packet>(&record);
                if (packet != nullptr && packet->direction == Direction::Up &&
                    packet->time > atMs(5000) && packet->time < atMs(5280)) {
                    packet->time = atMs(5280);
                }
                server.log.add(record);
            }
            for (std::int64_t tick = 0, ms = 0; tick < 400; ++tick) {
                const std::int64_t work = tick >= 100 && tick < 104 ? workMs : 1;
                server.log.add(TickTiming{atMs(ms), Tick{tick}, std::chrono::milliseconds(work)});
                ms = std::max(ms + work, 50 * (tick + 1));
            }
            const Diagnosis diagnosis = diagnose(Match::open(
                writeSides(scratch_ / ("work" + std::to_string(workMs)), {&server, &game.client})));
            QCOMPARE(diagnosis.findings.size(), 1U);
            QCOMPARE(diagnosis.findings[0].fingerprint,
                     workMs == 1 ? "stall/head-of-line" : "stall");
        }
    }

    void speaksOfMessagesAndAddsNoHeaders() {
        const Report report = buildReport(written(StreamGame(twoResends)));
        QCOMPARE(report.server.down.bytes, 400U * 200);
        const QString text = QString::fromStdString(toText(toDocument(report))).simplified();
        QVERIFY2(text.contains("Messages/s") && !text.contains("Loss") &&
                     !text.contains("IP and UDP"),
                 qPrintable(text));
        // 400 frames each way: with a 16-bit length down, and with a mask up.
        QVERIFY2(text.contains("adds 1,600 B down and 2,400 B up"), qPrintable(text));

        const auto checks = checkBudget(
            readBudget(scratch_.write("budget.toml", "[down]\nmessages_per_s = 5")), report);
        QCOMPARE(checks.at(0).description, "Message rate down");
        QVERIFY(!checks[0].passed());
        const Comparison same =
            compare(readJsonReport(scratch_.write("base.json", toJson(report))), report);
        QVERIFY(same.warnings.empty() && same.qualityBefore.stalls.down->count == 2);
    }

    void numbersNoMessageAfterAGapNotEvenInAClip() {
        StreamGame game(twoResends);
        game.server.log.add(Gap{.time = atMs(10'010),
                                .until = atMs(10'020),
                                .kinds = RecordSet::of({RecordKind::Packet}).bits,
                                .dropped = 1});
        const Match match = written(game);
        QCOMPARE(buildReport(match).server.down.packets, 400U);
        clip(match, scratch_ / "clip.syncdb",
             {.range = {MatchTime(std::chrono::seconds(15)), kAllTime.last}});
        for (const Match& each : {match, Match::open(scratch_ / "clip.syncdb")}) {
            const auto down = passagesOf(each, kAda, Direction::Down, each.range());
            QVERIFY(!down.empty());
            for (const Passage& message : down) {
                QCOMPARE(message.sequence.has_value(),
                         message.time <= MatchTime(std::chrono::seconds(10)));
            }
        }
    }

    void numbersEachConnectionFromItsFirstMessage() {
        const auto file = scratch_ / "live.syncdb";
        Recorder recorder(file);
        SideInfo info = SideScript().piece.info;
        info.transport = Transport::Tcp;
        Tap& tap = recorder.addSide(info);
        tap.record(Packet{.client = kBo}); // Its connection began before the recording.
        tap.record(Packet{.client = kAda, .purpose = Purpose::Handshake});
        tap.record(Packet{.client = kAda});
        tap.record(Connection{.client = kAda});
        tap.record(Packet{.client = kAda});
        tap.record(Snapshot{.client = kAda});
        tap.record(Connection{.client = kAda, .epoch = {1}});
        tap.record(Packet{.client = kAda, .epoch = {1}});
        QVERIFY(!recorder.finish().failing);

        const RecordLog log = Match::open(file).read({}, 0);
        std::vector<std::int64_t> numbers;
        for (const Packet& message : log.all<Packet>()) {
            numbers.push_back(message.sequence.value_or(PacketSeq()).value);
        }
        QCOMPARE(numbers, (std::vector<std::int64_t>{0, 0, 0, 2, 1}));
        QVERIFY(log.all<Snapshot>().at(0).packet == PacketSeq{2});
    }
};

SYNCSCOPE_SUITE(StreamTest)
#include "stream_test.moc"
