#include "bench/allocations.hpp"
#include "support/files.hpp"
#include "support/program.hpp"
#include "support/suite.hpp"

#include <syncscope/recorder/match.hpp>
#include <syncscope/schema/view_hash.hpp>
#include <syncscope/syncscope.h>

using namespace syncscope;

namespace {

const syncscope_field kPuckFields[] = {
    {.name = SYNCSCOPE_TEXT("x"), .role = SYNCSCOPE_ROLE_POSITION_X},
    {.name = SYNCSCOPE_TEXT("y"), .role = SYNCSCOPE_ROLE_POSITION_Y}};
const syncscope_layout kPuck{SYNCSCOPE_TEXT("puck"), kPuckFields, 2};
const syncscope_description kHockey{.size = sizeof(syncscope_description),
                                    .name = SYNCSCOPE_TEXT("hockey"),
                                    .tick_rate = 64,
                                    .kinds = &kPuck,
                                    .kind_count = 1};
const syncscope_side_info kRink{.size = sizeof(syncscope_side_info),
                                .supplies = SYNCSCOPE_ALL_KINDS,
                                .match_id = SYNCSCOPE_TEXT("final"),
                                .description = &kHockey};
const syncscope_row kPuckRow{.id = UINT64_MAX - 1, .flags = SYNCSCOPE_ROW_TELEPORTED};
const syncscope_value kPuckValues[] = {{.real = 1.5}, {.real = -2}};
const syncscope_batch kPuckBatch{&kPuckRow, 1, {kPuckValues, 2}};

/// One of each record, in the order of their kinds. Returns whether all were taken.
bool recordOneOfEach(syncscope_tap* tap) {
    const auto pass = [tap]<class R>(syncscope_status (*function)(syncscope_tap*, const R*),
                                     const std::type_identity_t<R>& record) {
        return function(tap, &record);
    };
    const syncscope_cost cost{.part = SYNCSCOPE_PART_FIELD, .field = 1, .bits = 9.5F};
    const syncscope_difference difference{1, {.real = 3}, {.real = 4}};
    const std::array statuses{
        pass(syncscope_record_connection, {.client = 2, .player_name = SYNCSCOPE_TEXT("Åsa")}),
        pass(syncscope_record_control, {}),
        pass(syncscope_record_tick_timing, {}),
        pass(syncscope_record_packet, {.direction = SYNCSCOPE_UP,
                                       .bytes = 61,
                                       .sequence = SYNCSCOPE_SOME(0),
                                       .costs = &cost,
                                       .cost_count = 1}),
        pass(syncscope_record_intent, {}),
        pass(syncscope_record_intent_applied, {.source = SYNCSCOPE_SOURCE_LATE}),
        pass(syncscope_record_influence, {}),
        pass(syncscope_record_snapshot, {}),
        pass(syncscope_record_ack, {}),
        pass(syncscope_record_server_state, {.batch = kPuckBatch}),
        pass(syncscope_record_received_state, {}),
        pass(syncscope_record_predicted_state, {}),
        pass(syncscope_record_reconcile, {.decision = SYNCSCOPE_DECISION_SNAPPED,
                                          .differences = &difference,
                                          .difference_count = 1}),
        pass(syncscope_record_frame, {}),
        pass(syncscope_record_action, {}),
        pass(syncscope_record_rewind, {}),
        pass(syncscope_record_event, {}),
        pass(syncscope_record_notice, {}),
        pass(syncscope_record_mark, {}),
        pass(syncscope_record_gap, {.dropped = 1}),
        pass(syncscope_record_round, {.size = sizeof(syncscope_round)}),
        pass(syncscope_record_name, {.size = sizeof(syncscope_name)}),
        pass(syncscope_record_log, {.size = sizeof(syncscope_log)}),
        pass(syncscope_record_counter, {.size = sizeof(syncscope_counter)})};
    return std::ranges::count(statuses, SYNCSCOPE_OK) == std::ssize(statuses);
}

QString lastCError() {
    return QString::fromUtf8(syncscope_last_error());
}

} // namespace

class InterfaceTest : public QObject {
    Q_OBJECT

    test::Scratch scratch_;
    std::string file_;
    syncscope_recorder* recorder_ = nullptr;
    syncscope_tap* tap_ = nullptr;

private slots:
    void init() {
        file_ = (scratch_ / (std::string("запись-") + QTest::currentTestFunction())).string();
        QCOMPARE(syncscope_recorder_open(syncscope_text_of(file_.c_str()), nullptr, &recorder_),
                 SYNCSCOPE_OK);
        QCOMPARE(syncscope_recorder_add_side(recorder_, &kRink, &tap_), SYNCSCOPE_OK);
    }

    void cleanup() { syncscope_recorder_close(recorder_); }

    void exportsOnlyItsOwnFunctions() {
        const QStringList symbols =
            test::run("nm", {"-D", "--defined-only", "--format=just-symbols", SYNCSCOPE_C_LIBRARY})
                .out.split('\n', Qt::SkipEmptyParts);
        QVERIFY(symbols.contains("syncscope_record_frame"));
        QCOMPARE(symbols.filter(QRegularExpression("^(?!syncscope_)")), QStringList());
    }

    void storesEveryKindOfRecordWithoutAllocating() {
        const std::uint64_t before = bench::allocationsOnThisThread();
        const bool taken = recordOneOfEach(tap_);
        QCOMPARE(bench::allocationsOnThisThread(), before);
        QVERIFY(taken);
        QCOMPARE(syncscope_recorder_finish(recorder_), SYNCSCOPE_OK);

        const auto match = recorder::Match::open(file_);
        const RecordLog log = match.files()[0].read(match.files()[0].slices().at(0));
        QCOMPARE(log.records().size(), kRecordKinds);
        for (std::size_t kind = 0; kind < kRecordKinds; ++kind) {
            QCOMPARE(log.records()[kind].index(), kind);
        }
        QVERIFY(log.all<Connection>().at(0).playerName == "Åsa" && !log.all<Connection>()[0].tick);
        const Packet packet = log.all<Packet>().at(0);
        QVERIFY(packet.direction == Direction::Up && packet.sequence == PacketSeq{0} &&
                packet.costs[0].bits == 9.5F && packet.costs[0].field == 1);
        const ServerState state = log.all<ServerState>().at(0);
        QVERIFY(state.rows[0].id.value == UINT64_MAX - 1 &&
                state.rows[0].flags == EntityRow::kTeleported && state.values[1].asReal() == -2);
        QVERIFY(log.all<Reconcile>().at(0).decision == Decision::Snapped &&
                log.all<Reconcile>()[0].differences[0].server.asReal() == 4);
        QVERIFY(log.all<IntentApplied>().at(0).source == IntentSource::Late);
        QVERIFY(log.all<Influence>().at(0).source == kNoEntity &&
                log.all<Mark>().at(0).client == kNoClient);
    }

    void refusesAFaultyRecord() {
        const syncscope_server_state shortBatch{.batch = {&kPuckRow, 1, {kPuckValues, 1}}};
        QCOMPARE(syncscope_record_server_state(tap_, &shortBatch), SYNCSCOPE_INVALID_ARGUMENT);
        QVERIFY(lastCError().contains("does not match"));
        const syncscope_packet sideways{.direction = 2};
        QCOMPARE(syncscope_record_packet(tap_, &sideways), SYNCSCOPE_INVALID_ARGUMENT);
        const syncscope_packet dangling{.cost_count = 1};
        QCOMPARE(syncscope_record_packet(tap_, &dangling), SYNCSCOPE_INVALID_ARGUMENT);
        QCOMPARE(syncscope_record_packet(tap_, nullptr), SYNCSCOPE_INVALID_ARGUMENT);
        QCOMPARE(syncscope_record_packet(nullptr, &sideways), SYNCSCOPE_OK);
    }

    void turnsExceptionsIntoStatuses() {
        syncscope_recorder* second = recorder_;
        QCOMPARE(syncscope_recorder_open(syncscope_text_of(file_.c_str()), nullptr, &second),
                 SYNCSCOPE_FAILED);
        QVERIFY(second == nullptr && lastCError().contains("запись"));

        syncscope_description frozen = kHockey;
        frozen.tick_rate = 0;
        syncscope_side_info side = kRink;
        side.description = &frozen;
        QCOMPARE(syncscope_recorder_add_side(recorder_, &side, &tap_), SYNCSCOPE_INVALID_ARGUMENT);
        QVERIFY(lastCError().contains("tick rate"));
    }

    void takesOptionsOfOlderAndNewerHeaders() {
        const std::string other = file_ + "-other";
        const auto opens = [&](const syncscope_recorder_options& options) {
            syncscope_recorder* opened = nullptr;
            const syncscope_status status =
                syncscope_recorder_open(syncscope_text_of(other.c_str()), &options, &opened);
            syncscope_recorder_close(opened);
            return status;
        };
        struct {
            syncscope_recorder_options known;
            std::uint64_t added;
        } newer{{.size = sizeof(newer), .overwrite = 1}, 0};
        QCOMPARE(opens(newer.known), SYNCSCOPE_OK);
        QCOMPARE(opens({.size = 4, .overwrite = 1}),
                 SYNCSCOPE_FAILED); // That header has no such member.
        QCOMPARE(opens({.overwrite = 1}), SYNCSCOPE_INVALID_ARGUMENT);
        newer.added = 1;
        QCOMPARE(opens(newer.known), SYNCSCOPE_INVALID_ARGUMENT);
    }

    void hashesAViewAsTheLibraryDoes() {
        const std::array values{Value::real(1.5), Value::real(-2)};
        ViewHash hash;
        hash.add({7}, 0, values);
        hash.add({8}, 0, values);
        QCOMPARE(syncscope_entity_hash(8, 0, {kPuckValues, 2}) +
                     syncscope_entity_hash(7, 0, {kPuckValues, 2}),
                 hash.value());
    }

    void carriesAClipFromFlightRecorderToFolder() {
        syncscope_side_info player = kRink;
        player.role = SYNCSCOPE_CLIENT;
        player.client = 2;
        const syncscope_flight_options options{.size = sizeof(options),
                                               .correction_threshold = SYNCSCOPE_SOME(1)};
        syncscope_flight* flight = nullptr;
        syncscope_tap* tap = nullptr;
        syncscope_clip* clip = nullptr;
        QCOMPARE(syncscope_flight_open(&player, &options, &flight, &tap), SYNCSCOPE_OK);
        QCOMPARE(syncscope_flight_take_clip(flight, &clip), SYNCSCOPE_EMPTY);
        const syncscope_reconcile jolt{
            .client = 2, .tick = 9, .decision = SYNCSCOPE_DECISION_CORRECTED, .magnitude = 3};
        syncscope_record_reconcile(tap, &jolt);
        syncscope_mark mark{};
        QCOMPARE(syncscope_flight_take_mark(flight, &mark), SYNCSCOPE_OK);
        QVERIFY(mark.source == SYNCSCOPE_MARK_CORRECTION && mark.tick.value == 9);
        syncscope_flight_finish(flight);
        QCOMPARE(syncscope_flight_take_clip(flight, &clip), SYNCSCOPE_OK);
        syncscope_flight_close(flight);

        const std::string reports = (scratch_ / "reports").string();
        syncscope_folder* folder = nullptr;
        QCOMPARE(syncscope_folder_open(syncscope_text_of(reports.c_str()), nullptr, &folder),
                 SYNCSCOPE_OK);
        std::array<char, 1024> path{};
        const auto store = [&](std::uint32_t client) {
            const syncscope_clip_sender sender{kRink.match_id, client};
            return syncscope_folder_store(folder, syncscope_clip_data(clip),
                                          syncscope_clip_size(clip), &sender, path.data(),
                                          path.size());
        };
        QCOMPARE(store(5), SYNCSCOPE_FAILED);
        QCOMPARE(store(2), SYNCSCOPE_OK);
        QCOMPARE(recorder::Match::open(path.data()).clients().at(0).id.value, 2U);
        syncscope_clip_free(clip);
        syncscope_folder_close(folder);
    }
};

SYNCSCOPE_SUITE(InterfaceTest)
#include "interface_test.moc"
