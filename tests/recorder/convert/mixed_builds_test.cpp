// Sides that describe their game differently, as an old client and a new server do.

#include "race.hpp"
#include "support/errors.hpp"
#include "support/suite.hpp"

#include <syncscope/recorder/recording_writer.hpp>

#include <numbers>

using namespace syncscope;
using namespace syncscope::recorder;
using namespace syncscope::test;

namespace {

constexpr ClientId kOldClient{1};
constexpr EntityId kTank{7};

Description newBuild() {
    return {.kinds = {{"crate", {{.name = "weight"}}},
                      {"tank",
                       {{.name = "posX", .unit = "m", .role = Role::PositionX},
                        {.name = "posY", .role = Role::PositionY},
                        {.name = "shield", .type = FieldType::Integer},
                        {.name = "gear", .type = FieldType::Enum, .enumerants = {"park", "go"}},
                        {.name = "turret", .type = FieldType::Angle, .max = 360},
                        {.name = "ammo", .type = FieldType::Integer, .count = 2}}}},
            .intents = {{"honk", {}}, {"drive", {{.name = "boost"}, {.name = "speed"}}}}};
}

Description oldBuild() {
    return {
        .kinds = {{"tank",
                   {{.name = "gear", .type = FieldType::Enum, .enumerants = {"go", "tow", "park"}},
                    {.name = "pos_x", .type = FieldType::Integer},
                    {.name = "ammo_1", .type = FieldType::Integer},
                    {.name = "turret", .type = FieldType::Angle, .max = 2 * std::numbers::pi},
                    {.name = "fuel"}}}},
        .intents = {{"drive", {{.name = "speed"}}}}};
}

} // namespace

class MixedBuildsTest : public QObject {
    Q_OBJECT

    Scratch scratch_;

    std::filesystem::path writeSide(SideRole role, const Description& game,
                                    std::initializer_list<Record> records) {
        const bool isServer = role == SideRole::Server;
        const auto file = scratch_ / (isServer ? "server.syncdb" : "client.syncdb");
        RecordingWriter writer(file, true);
        writer.addPiece({.info = {"m", role, isServer ? kNoClient : kOldClient, game}});
        for (const Record& record : records) {
            writer.append(0, record);
        }
        writer.finish();
        return file;
    }

    std::filesystem::path writeServer() {
        const std::array rows{EntityRow{.id = {3}}, EntityRow{.id = kTank, .kind = 1}};
        const std::array values{Value::real(9),    Value::real(1.5),  Value::real(2),
                                Value::integer(3), Value::integer(1), Value::real(90),
                                Value::integer(4), Value::integer(5)};
        const std::array input{Value::real(1), Value::real(0.5)};
        return writeSide(SideRole::Server, newBuild(),
                         {ServerState{.rows = rows, .values = values},
                          Intent{.client = kOldClient, .type = 1, .values = input}});
    }

    std::array<std::filesystem::path, 2> writeBoth() {
        const std::array rows{EntityRow{.id = kTank}};
        const std::array values{Value::integer(2), Value::integer(-4), Value::integer(6),
                                Value::real(std::numbers::pi), Value::real(0.25)};
        const std::array input{Value::real(0.5)};
        const std::array costs{Cost{Part::Field, 0, 3}, Cost{Part::Intent, 0}};
        const std::array differences{Difference{0, Value::integer(1), Value::integer(0)}};
        const std::array<std::uint16_t, 2> fields{1, 4};
        return {
            writeServer(),
            writeSide(SideRole::Client, oldBuild(),
                      {PredictedState{.client = kOldClient, .rows = rows, .values = values},
                       Intent{.client = kOldClient, .values = input},
                       Packet{.client = kOldClient, .costs = costs},
                       Snapshot{.client = kOldClient, .viewHash = 5},
                       Reconcile{.client = kOldClient, .entity = kTank, .differences = differences},
                       Influence{.entity = kTank, .fields = fields, .client = kOldClient}})};
    }

private slots:
    void everyIndexFollowsItsName() {
        const Match match = Match::open(writeBoth());
        const SideId client{1};
        const auto state = match.first<PredictedState>(client, kAllTime);
        const Value none = Value::absent();
        QCOMPARE(state->rows[0].kind, 1);
        QVERIFY(
            std::ranges::equal(state->values, std::array{Value::real(-4), none, none,
                                                         Value::integer(0), Value::real(180), none,
                                                         Value::integer(6), Value::real(0.25)}));
        QVERIFY(match.first<ServerState>(SideId(), kAllTime)->values.back().isAbsent());

        const auto intent = match.first<Intent>(client, kAllTime);
        QCOMPARE(intent->type, 1);
        QVERIFY(std::ranges::equal(intent->values, std::array{none, Value::real(0.5)}));
        const auto packet = match.first<Packet>(client, kAllTime);
        QCOMPARE(packet->costs[0].index, 1);
        QCOMPARE(packet->costs[0].field, 4);
        QCOMPARE(packet->costs[1].index, 1);
        const auto reconcile = match.first<Reconcile>(client, kAllTime);
        const Field& gear = match.rows().slotsOfKind(1)[reconcile->differences[0].slot].field;
        QCOMPARE(gear.text(reconcile->differences[0].predicted), "tow");
        QCOMPARE(gear.text(reconcile->differences[0].server), "go");
        QVERIFY(
            std::ranges::equal(match.first<Influence>(client, kAllTime)->fields, std::array{0, 6}));
        // The two builds hash different rows, which is no fault of either.
        QVERIFY(!match.first<Snapshot>(client, kAllTime)->viewHash);
    }

    void aMergedFileAndItsExportKeepBothDescriptions() {
        const auto [server, client] = writeBoth();
        const auto merged = scratch_ / "merged.syncdb";
        const auto again = scratch_ / "again.syncdb";
        QCOMPARE(run("syncscope",
                     {"merge", argumentOf(server), argumentOf(client), "-o", argumentOf(merged)})
                     .exitCode,
                 0);
        run("syncscope", {"import", "-", "-o", argumentOf(again)},
            run("syncscope", {"export", argumentOf(merged)}).out.toUtf8());
        for (const auto& file : {merged, again}) {
            QCOMPARE(rowsOf(file, "SELECT recorded_by, type, fields ->> 'speed' FROM intents"),
                     (QStringList{"server,drive,0.5", "client,drive,0.5"}));
            QCOMPARE(rowsOf(file, "SELECT kind, posX, posY, gear, fuel FROM predicted_state"),
                     QStringList("tank,-4,,park,0.25"));
        }
    }

    void anUnnamedKindTakesEachEntitysKindFromTheServer() {
        const std::array rows{EntityRow{.id = {3}}, EntityRow{.id = kTank}};
        const std::array values{Value::real(1), Value::real(2)};
        const Match match = Match::open(std::array{
            writeServer(),
            writeSide(SideRole::Client, {.kinds = {{"entity", {{.name = "weight"}}}}},
                      {ReceivedState{.client = kOldClient, .rows = rows, .values = values}})});
        const auto view = match.first<ReceivedState>(SideId{1}, kAllTime);
        QCOMPARE(match.description().kinds.size(), 2U);
        QCOMPARE(view->rows[0].kind, 0);
        QCOMPARE(view->rows[1].kind, 1);
        QCOMPARE(view->values.front(), Value::real(1));
        QCOMPARE(view->values.back(), Value::real(2));
    }

    void aConflictNamesItsField() {
        const auto with = [&](const Description& game) {
            return Match::open(std::array{writeServer(), writeSide(SideRole::Client, game, {})});
        };
        VERIFY_ERROR("field 'posY' of 'tank' holds real numbers on one side and text on another",
                     with({.kinds = {{"tank", {{.name = "posY", .type = FieldType::Text}}}}}));
        VERIFY_ERROR("field 'posX' of 'tank' is in m on one side and in cm",
                     with({.kinds = {{"tank", {{.name = "posX", .unit = "cm", .max = 9000}}}}}));
        VERIFY_ERROR("the tick rate is 20 on one side and 30",
                     with({.tickRate = 30, .kinds = oldBuild().kinds}));
    }
};

SYNCSCOPE_SUITE(MixedBuildsTest)
#include "mixed_builds_test.moc"
