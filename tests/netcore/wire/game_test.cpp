#include "support/errors.hpp"
#include "support/suite.hpp"

#include <syncscope/netcore/client.hpp>
#include <syncscope/netcore/server.hpp>

using namespace syncscope;
using namespace syncscope::netcore;

namespace {

struct Spot {
    float x = 0;
    double y = 0;
};

enum class Gear : std::uint8_t { Park, Drive };

struct Truck {
    Spot spot;
    bool lit = false;
    Gear gear = Gear::Park;
    std::int8_t tilt = 0;
    std::uint16_t fuel = 0;
    std::array<int, 2> cargo{};
    EntityId towing = kNoEntity;
    Tick due;
    int unlisted = 9;
};

struct Wide {
    std::array<double, 200> values{};
};

struct Trucks : Game {
    Kind<Truck> truck = addKind<Truck>(
        "truck", {{&Truck::spot, &Spot::x, {.name = "x"}},
                  {&Truck::spot, &Spot::y, {.name = "y", .type = FieldType::Angle, .max = 360}},
                  {&Truck::lit, {.name = "lit"}},
                  {&Truck::gear, {.name = "gear", .enumerants = {"park", "drive"}}},
                  {&Truck::tilt, {.name = "tilt"}},
                  {&Truck::fuel, {.name = "fuel"}},
                  {&Truck::cargo, {.name = "cargo"}},
                  {&Truck::towing, {.name = "towing"}},
                  {&Truck::due, {.name = "due"}}});

    Trucks() : Game("trucks", 20) {}
};

} // namespace

class GameTest : public QObject {
    Q_OBJECT
private slots:
    void describesMembersByTheirTypes() {
        using enum FieldType;
        const Trucks game;
        std::vector<FieldType> types;
        for (const Field& field : game.description().kinds[0].fields) {
            types.push_back(field.type);
        }
        QVERIFY(types ==
                std::vector({Real, Angle, Bool, Enum, Integer, Integer, Integer, Entity, Integer}));
        QCOMPARE(game.description().kinds[0].fields[6].count, 2);
    }

    void turnsAStructIntoARowAndBack() {
        const Trucks game;
        std::vector<Value> row(10);
        game.truck.write({{1.5F, 90}, true, Gear::Drive, -3, 65'535, {4, -5}, {77}, {12}, 1}, row);
        QVERIFY(row == std::vector({Value::real(1.5), Value::real(90), Value{1}, Value{1},
                                    Value::integer(-3), Value{65'535}, Value{4}, Value::integer(-5),
                                    Value{77}, Value{12}}));
        const Truck truck = game.truck.read(row);
        std::vector<Value> again(10);
        game.truck.write(truck, again);
        QVERIFY(again == row);
        QCOMPARE(truck.unlisted, 9);
    }

    void refusesAGameThatItCannotCarry() {
        Trucks game;
        VERIFY_ERROR("no intent type", Server(game, {}, Time{}));
        game.setIntent<Wide>("wide", {{&Wide::values, {.name = "values"}}});
        VERIFY_ERROR("intent type 'wide' may take", Client(game, {}));
    }

    void namesASettingThatIsWrong() {
        Trucks game;
        game.setIntent<Spot>("go", {{&Spot::x, {.name = "x"}}});
        VERIFY_ERROR("snapshotRate is 30 Hz",
                     Server(game, {.settings = {.session = {.snapshotRate = 30}}}, Time{}));
        VERIFY_ERROR("buffer is -1 ms", Client(game, {.settings = {.buffer = Micros(-1000)}}));
    }
};

SYNCSCOPE_SUITE(GameTest)
#include "game_test.moc"
