#include "fixtures.hpp"
#include "support/errors.hpp"
#include "support/files.hpp"
#include "support/suite.hpp"

using namespace syncscope;
using namespace syncscope::recorder;
using namespace syncscope::test;

class ViewsTest : public QObject {
    Q_OBJECT
    Scratch folder_;
    std::filesystem::path file_ = folder_ / "a.syncdb";

private slots:
    void initTestCase() {
        recordSide(file_, kiteClient(3), [](Tap& tap) {
            const ClientId me{3};
            const Epoch epoch{2};
            const Time now = at(7'000'001us);
            tap.record(Packet{.time = now,
                              .client = me,
                              .epoch = epoch,
                              .sequence = PacketSeq{900},
                              .bytes = 123,
                              .fate = Fate::Accepted,
                              .snapshotTick = Tick{70},
                              .events = std::array{EventId{4}, EventId{6}}});
            tap.record(Snapshot{.time = now,
                                .client = me,
                                .epoch = epoch,
                                .tick = {70},
                                .packet = PacketSeq{900},
                                .part = 1,
                                .parts = 3,
                                .baseline = Tick{66},
                                .lastIntent = IntentSeq{41},
                                .outcome = SnapshotOutcome::Applied});
            tap.record(Ack{.time = now,
                           .client = me,
                           .epoch = epoch,
                           .direction = Direction::Down,
                           .packet = PacketSeq{900},
                           .ackedPacket = PacketSeq{55},
                           .ackedBefore = 0b1011,
                           .ackedIntent = IntentSeq{43}});
            tap.record(Snapshot{.time = now + 2us,
                                .client = me,
                                .epoch = epoch,
                                .tick = {69},
                                .full = true,
                                .outcome = SnapshotOutcome::Stale});
            tap.record(Ack{.time = now + 3us,
                           .client = me,
                           .epoch = epoch,
                           .direction = Direction::Down,
                           .ackedBefore = 0b0110,
                           .ackedSnapshot = Tick{68},
                           .ackedEvent = EventId{5}});
            tap.record(Packet{.time = now + 4us,
                              .client = kNoClient,
                              .direction = Direction::Up,
                              .bytes = 40,
                              .purpose = Purpose::Handshake,
                              .firstIntent = IntentSeq{44},
                              .intentCount = 2});
            tap.record(Intent{.time = now,
                              .client = me,
                              .epoch = epoch,
                              .sequence = {45},
                              .tick = Tick{73},
                              .values = std::array{Value::real(7 * 0.01), Value::integer(1)}});
            tap.record(Reconcile{.time = now, .client = me, .epoch = epoch, .tick = {69}});
            tap.record(Reconcile{.time = now,
                                 .client = me,
                                 .epoch = epoch,
                                 .tick = {70},
                                 .entity = {7},
                                 .ackedIntent = IntentSeq{41},
                                 .decision = Decision::Snapped,
                                 .replayed = 4,
                                 .magnitude = 2.5,
                                 .visibleJump = 2.25});
            tap.record(Event{.time = now,
                             .client = me,
                             .epoch = epoch,
                             .id = {6},
                             .tick = {68},
                             .values = std::array{Value::entity({12})},
                             .actionClient = {5},
                             .action = ActionId{8},
                             .late = true});
        });
    }

    void packetsHaveARowEach() {
        QCOMPARE(shell(file_, "SELECT * FROM packets ORDER BY time_us"),
                 "0|client|7000001|3|2|down|900|123|accepted|play||0|70|2|3;"
                 "0|client|7000005||0|up||40|sent|handshake|44|2||0|");
    }

    void snapshotsAppearWithOrWithoutTheirPacket() {
        QCOMPARE(shell(file_, "SELECT * FROM snapshots ORDER BY time_us"),
                 "0|client|7000001|3|2|70|900|1|3|0|66|41|applied|3;"
                 "0|client|7000003|3|2|69||0|1|1|||stale|3");
    }

    void acksAppearWithOrWithoutTheirPacket() {
        QCOMPARE(shell(file_, "SELECT * FROM acks ORDER BY time_us"),
                 "0|client|7000001|3|2|down|900|55|11||43||3;"
                 "0|client|7000004|3|2|down|||6|68||5|3");
    }

    void intentsHaveNamedFields() {
        QCOMPARE(shell(file_, "SELECT * FROM intents"),
                 "0|client|7000001|3|2|45|steer|73|{\"dx\":0.07,\"say \\\"hi\\\"\":1}|3");
    }

    void onlyActualCorrectionsAreRows() {
        QCOMPARE(shell(file_, "SELECT * FROM corrections"),
                 "0|client|7000001|3|2|70|7|41|snapped|2.5|2.25|4|3|7");
    }

    void eventsHaveNamedFields() {
        QCOMPARE(shell(file_, "SELECT * FROM events"),
                 "0|client|7000001|3|2|6|splash|68|1|5|8|{\"who\":12}|3|5");
    }

    void longAndScatteredRunsUnfoldWhole() {
        const auto file = folder_ / "b.syncdb";
        recordSide(file, kiteServer(), [](Tap& tap) {
            for (std::int64_t n = 0; n < 500; ++n) {
                tap.record(Packet{
                    .time = at(Micros(n * 1999 - 999'999)),
                    .sequence = n % 7 == 0 ? std::nullopt : std::optional(PacketSeq{n * n * n}),
                    .bytes = static_cast<std::uint32_t>(n < 490 ? n * 111 : UINT32_MAX)});
            }
        });
        QCOMPARE(shell(file, "SELECT count(*), count(DISTINCT n) FROM "
                             "(SELECT (time_us + 999999) / 1999 AS n, * FROM packets) "
                             "WHERE time_us = n * 1999 - 999999 "
                             "AND sequence IS iif(n % 7 = 0, NULL, n * n * n) "
                             "AND bytes = iif(n < 490, n * 111, 4294967295)"),
                 "500|500");
    }

    void theFileSaysWhatItIs() {
        QCOMPARE(shell(file_, "PRAGMA application_id; PRAGMA user_version; PRAGMA journal_mode"),
                 "1398361667;2;delete");
    }
};

SYNCSCOPE_SUITE(ViewsTest)
#include "views_test.moc"
