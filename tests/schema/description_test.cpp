#include "support/errors.hpp"
#include "support/suite.hpp"

#include <syncscope/schema/description.hpp>

using namespace syncscope;

namespace {

Description tankGame() {
    return {
        .name = "tanks",
        .tickRate = 30,
        .kinds = {{"tank",
                   {{.name = "x", .unit = "m", .max = 90, .step = 0.25, .role = Role::PositionX},
                    {.name = "y", .unit = "m", .max = 90, .step = 0.25, .role = Role::PositionY},
                    {.name = "ammo", .type = FieldType::Integer, .count = 3, .max = 9},
                    {.name = "turret", .type = FieldType::Angle, .max = 360, .role = Role::Facing},
                    {.name = "gear", .type = FieldType::Enum, .enumerants = {"park", "drive"}}}}},
        .intents = {{"drive", {{.name = "fire", .type = FieldType::Bool}}}},
        .events = {{"hit", {{.name = "victim", .type = FieldType::Entity}}}},
        .map = {.boundary = {{0, 0}, {90, 0}, {0, 90}}, .obstacles = {{{1, 1}, {2, 1}, {1, 2}}}}};
}

} // namespace

class DescriptionTest : public QObject {
    Q_OBJECT
private slots:
    void survivesItsMessage() {
        QVERIFY(decodeDescription(encodeDescription(tankGame())) == tankGame());
    }

    void refusesATruncatedMessage() {
        auto bytes = encodeDescription(tankGame());
        bytes.resize(bytes.size() / 2);
        VERIFY_ERROR("malformed", decodeDescription(bytes));
    }

    void givesEachArrayElementASlot() {
        const Layout tank = tankGame().kinds[0];
        QCOMPARE(tank.width(), 7U);
        QCOMPARE(tank.findSlot(Role::Facing), 5U);
        QVERIFY(!tank.findSlot(Role::Health));
    }

    void takesAnglesTheShortWayRound() {
        const Field turret = tankGame().kinds[0].fields[3];
        QCOMPARE(turret.difference(Value::real(350), Value::real(10)), 20.0);
        QCOMPARE(turret.difference(Value::real(10), Value::real(350)), -20.0);
    }

    void tellsLargeIdsApart() {
        const Field victim = tankGame().events[0].fields[0];
        QCOMPARE(victim.difference(Value{UINT64_MAX - 1}, Value{UINT64_MAX - 2}), -1.0);
    }

    void writesValuesForPeople() {
        const Layout tank = tankGame().kinds[0];
        QCOMPARE(tank.fields[0].text(Value::real(1.5)), "1.50");
        QCOMPARE(tank.fields[4].text(Value::integer(1)), "drive");
        QCOMPARE(tank.fields[4].text(Value::integer(-3)), "-3");
    }

    void hashesOnlyWhatChangesTheWire() {
        Description game = tankGame();
        game.map = {};
        game.kinds[0].fields[0].unit = "ft";
        QCOMPARE(wireHash(game), wireHash(tankGame()));
        game.kinds[0].fields[0].step = 0.5;
        QVERIFY(wireHash(game) != wireHash(tankGame()));
    }

    void namesTheFieldThatIsWrong() {
        Description game = tankGame();
        game.kinds[0].fields[3].max = 0;
        VERIFY_ERROR("field 'turret' of kind 'tank': an angle needs a range", validate(game));
        game = tankGame();
        game.kinds[0].fields[1].name = "x";
        VERIFY_ERROR("same name", validate(game));
        game = tankGame();
        game.kinds[0].fields[2].count = 2000;
        VERIFY_ERROR("the limit is 1024", validate(game));
        game = tankGame();
        game.tickRate = 0;
        VERIFY_ERROR("tick rate", validate(game));
    }
};

SYNCSCOPE_SUITE(DescriptionTest)
#include "description_test.moc"
