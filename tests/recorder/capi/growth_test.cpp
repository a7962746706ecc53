// What the C interface has gained since its first release.

#include "bench/allocations.hpp"
#include "support/files.hpp"
#include "support/suite.hpp"

#include <syncscope/recorder/match.hpp>
#include <syncscope/schema/namer.hpp>
#include <syncscope/syncscope.h>

using namespace syncscope;

namespace {

const syncscope_field kRiderFields[] = {
    {.name = SYNCSCOPE_TEXT("x"), .step = 0.5, .role = SYNCSCOPE_ROLE_POSITION_X},
    {.name = SYNCSCOPE_TEXT("y"), .step = 0.5, .role = SYNCSCOPE_ROLE_POSITION_Y},
    {.name = SYNCSCOPE_TEXT("hat"), .type = SYNCSCOPE_TYPE_TEXT}};
const syncscope_field kCartFields[] = {
    {.name = SYNCSCOPE_TEXT("turn"), .count = 4, .role = SYNCSCOPE_ROLE_ORIENTATION},
    {.name = SYNCSCOPE_TEXT("on"), .type = SYNCSCOPE_TYPE_ENTITY, .role = SYNCSCOPE_ROLE_PARENT}};
const syncscope_layout kFairKinds[] = {{SYNCSCOPE_TEXT("rider"), kRiderFields, 3},
                                       {SYNCSCOPE_TEXT("cart"), kCartFields, 2}};
const syncscope_field_ex kExactY{sizeof(syncscope_field_ex), 0, 1, SYNCSCOPE_SOME(0)};
const syncscope_shape kCartBox{sizeof(syncscope_shape), 1, SYNCSCOPE_SHAPE_BOX, 0, 2, 3, 4, 1};

} // namespace

class GrowthTest : public QObject {
    Q_OBJECT

    test::Scratch scratch_;
    std::string file_;
    syncscope_description game_{};
    syncscope_side_info side_{};
    syncscope_recorder* recorder_ = nullptr;
    syncscope_tap* tap_ = nullptr;

    syncscope_status addSide() { return syncscope_recorder_add_side(recorder_, &side_, &tap_); }

    recorder::Match finished() {
        syncscope_recorder_finish(recorder_);
        return recorder::Match::open(file_);
    }

private slots:
    void init() {
        game_ = {.size = sizeof(game_),
                 .tick_rate = 20,
                 .kinds = kFairKinds,
                 .kind_count = 2,
                 .fields_ex = &kExactY,
                 .field_ex_count = 1,
                 .shapes = &kCartBox,
                 .shape_count = 1};
        side_ = {.size = sizeof(side_),
                 .role = SYNCSCOPE_CLIENT,
                 .client = 4,
                 .match_id = SYNCSCOPE_TEXT("fair"),
                 .description = &game_,
                 .transport = SYNCSCOPE_TRANSPORT_WEBSOCKET};
        file_ = (scratch_ / QTest::currentTestFunction()).string();
        QCOMPARE(syncscope_recorder_open(syncscope_text_of(file_.c_str()), nullptr, &recorder_),
                 SYNCSCOPE_OK);
    }

    void cleanup() { syncscope_recorder_close(recorder_); }

    void describesShapesOwnerStepsAndTheSide() {
        side_.tick_source = SYNCSCOPE_TICKS_OWN;
        QCOMPARE(addSide(), SYNCSCOPE_OK);
        const SideInfo info = finished().sides().at(0).info;
        const std::vector<Layout>& kinds = info.description.kinds;
        QVERIFY(info.transport == Transport::WebSocket && info.tickSource == TickSource::Own);
        QVERIFY(!kinds[0].fields[0].ownerStep && kinds[0].fields[1].ownerStep == 0);
        QVERIFY(kinds[0].fields[2].type == FieldType::Text && kinds[0].shape == Shape());
        QVERIFY(kinds[1].fields[0].role == Role::Orientation &&
                kinds[1].fields[1].role == Role::Parent);
        QVERIFY(kinds[1].shape ==
                (Shape{.type = ShapeType::Box, .height = 2, .length = 3, .width = 4, .raised = 1}));
    }

    void readsNothingBeyondTheStructsOfTheFirstRelease() {
        game_.size = offsetof(syncscope_description, fields_ex);
        side_.size = offsetof(syncscope_side_info, transport);
        QCOMPARE(addSide(), SYNCSCOPE_OK);
        const SideInfo info = finished().sides().at(0).info;
        QVERIFY(info.transport == Transport::Udp && info.description.kinds[1].shape == Shape());
    }

    void stepsThroughTheShapesOfANewerHeader() {
        struct Newer {
            syncscope_shape known;
            std::uint64_t added;
        };
        const std::array shapes{Newer{{sizeof(Newer), 0, SYNCSCOPE_SHAPE_SPHERE, 7}, 0},
                                Newer{{sizeof(Newer), 1, SYNCSCOPE_SHAPE_CAPSULE, 8, 20}, 0}};
        game_.shapes = &shapes[0].known;
        game_.shape_count = 2;
        QCOMPARE(addSide(), SYNCSCOPE_OK);
        QCOMPARE(finished().description().kinds[1].shape.radius, 8);
    }

    void refusesWhatIsNotInTheDescriptionOrHasNoSize() {
        const syncscope_field_ex beyond{sizeof(beyond), 1, 2};
        game_.fields_ex = &beyond;
        QCOMPARE(addSide(), SYNCSCOPE_INVALID_ARGUMENT);
        QCOMPARE(syncscope_last_error(),
                 "a field in fields_ex is 2, which is not in the description");
        game_.fields_ex = &kExactY;
        QCOMPARE(addSide(), SYNCSCOPE_OK);

        const syncscope_log unsized{};
        QCOMPARE(syncscope_record_log(tap_, &unsized), SYNCSCOPE_INVALID_ARGUMENT);
        QCOMPARE(syncscope_last_error(), "set `size` to the struct's sizeof");
        const syncscope_value one{};
        const syncscope_reconcile_ex partial{.size = sizeof(partial), .start = {&one, 1}};
        QCOMPARE(syncscope_record_reconcile_ex(tap_, &partial), SYNCSCOPE_INVALID_ARGUMENT);
    }

    void namesThingsAsCppDoesWithoutAllocating() {
        QCOMPARE(addSide(), SYNCSCOPE_OK);
        const std::uint64_t before = bench::allocationsOnThisThread();
        const std::uint64_t entity = syncscope_entity_id(tap_, 0, SYNCSCOPE_TEXT("xK3_a"));
        const std::uint32_t client = syncscope_client_id(tap_, 0, SYNCSCOPE_TEXT("-3"));
        const std::int64_t hat = syncscope_text_value(tap_, 0, SYNCSCOPE_TEXT("fez"));
        const std::uint64_t again = syncscope_entity_id(tap_, 1, SYNCSCOPE_TEXT("xK3_a"));
        QCOMPARE(bench::allocationsOnThisThread(), before);
        QVERIFY(again == entity && entity == keyOfName(NameSubject::Entity, "xK3_a"));
        QCOMPARE(syncscope_client_id(nullptr, 0, SYNCSCOPE_TEXT("-3")), client);
        QCOMPARE(syncscope_entity_id(tap_, 0, SYNCSCOPE_TEXT("17")), 17U);
        const syncscope_name boss{sizeof(boss), SYNCSCOPE_SUBJECT_ENTITY, 2, 9,
                                  SYNCSCOPE_TEXT("boss")};
        QCOMPARE(syncscope_record_name(tap_, &boss), SYNCSCOPE_OK);

        const recorder::Match match = finished();
        QCOMPARE(match.names().of(EntityId{entity}), "xK3_a");
        QCOMPARE(match.names().of(ClientId{client}), "-3");
        QCOMPARE(match.names().of(EntityId{9}), "boss");
        QVERIFY(match.names().find(NameSubject::Text, static_cast<std::uint64_t>(hat)) == "fez");
        QCOMPARE(match.read({}, 0).all<NameEntry>().size(), 4U);
    }

    void storesWhatRecordsHaveGained() {
        QCOMPARE(addSide(), SYNCSCOPE_OK);
        const std::array<std::uint64_t, 2> ids{5, 6};
        const syncscope_value row[] = {{.real = 1.5}, {.integer = SYNCSCOPE_ABSENT}, {}};
        const syncscope_control_ex control{
            sizeof(control), {.client = 4, .entities = ids.data(), .entity_count = 2}, &ids[1], 1};
        const syncscope_influence_ex push{
            sizeof(push), 2, {.entity = 6}, SYNCSCOPE_SOME(4), SYNCSCOPE_SOME(31)};
        const syncscope_reconcile_ex replay{sizeof(replay), {.client = 4, .replayed = 3}, {row, 3}};
        const syncscope_log line{.size = sizeof(line),
                                 .level = SYNCSCOPE_LOG_WARNING,
                                 .entity = SYNCSCOPE_SOME(6),
                                 .category = SYNCSCOPE_TEXT("nav"),
                                 .text = SYNCSCOPE_TEXT("stuck")};
        const syncscope_counter heap{.size = sizeof(heap),
                                     .name = SYNCSCOPE_TEXT("heap"),
                                     .unit = SYNCSCOPE_TEXT("MB"),
                                     .value = 12.5};
        const syncscope_round round{sizeof(round), 0, SYNCSCOPE_TEXT("docks")};
        const std::uint64_t before = bench::allocationsOnThisThread();
        const std::array statuses{syncscope_record_round(tap_, &round),
                                  syncscope_record_control_ex(tap_, &control),
                                  syncscope_record_influence_ex(tap_, &push),
                                  syncscope_record_reconcile_ex(tap_, &replay),
                                  syncscope_record_log(tap_, &line),
                                  syncscope_record_counter(tap_, &heap)};
        QCOMPARE(bench::allocationsOnThisThread(), before);
        QCOMPARE(std::ranges::count(statuses, SYNCSCOPE_OK), 6);

        const RecordLog log = finished().read({}, 0);
        const Control owner = log.all<Control>().at(0);
        QVERIFY(owner.entities.size() == 2 && owner.owned.size() == 1 && owner.owned[0].value == 6);
        const Influence effect = log.all<Influence>().at(0);
        QVERIFY(effect.entity.value == 6 && effect.client.value == 4 && effect.epoch.value == 2 &&
                effect.intent == IntentSeq{31});
        const Reconcile reconcile = log.all<Reconcile>().at(0);
        QVERIFY(reconcile.replayed == 3 && reconcile.start[0].asReal() == 1.5 &&
                reconcile.start[1].isAbsent());
        const LogLine logged = log.all<LogLine>().at(0);
        QVERIFY(logged.level == LogLevel::Warning && logged.entity.value == 6 && !logged.tick &&
                logged.category == "nav" && logged.text == "stuck");
        const CounterSample sample = log.all<CounterSample>().at(0);
        QVERIFY(sample.name == "heap" && sample.unit == "MB" && sample.value == 12.5);
        QVERIFY(log.all<RoundStart>().at(0).name == "docks");
    }
};

SYNCSCOPE_SUITE(GrowthTest)
#include "growth_test.moc"
