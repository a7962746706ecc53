#include "race.hpp"
#include "support/suite.hpp"

#include <syncscope/recorder/convert/verify.hpp>

using namespace syncscope;
using namespace syncscope::recorder;
using namespace syncscope::test;

namespace {

/// The checks that a race fails.
QStringList checksFailedBy(const Race& race) {
    const Scratch scratch;
    race.write(scratch / "s.syncdb", scratch / "c.syncdb");
    QStringList checks;
    for (const Flaw& flaw : verifyIntegration(Match::open(scratch.path()))) {
        checks << QString::fromStdString(flaw.check);
    }
    checks.removeDuplicates();
    return checks;
}

/// A race in which one side changes each record of a kind.
template <class R>
Race spoiling(SideRole who, std::function<void(R&, Arena&)> change) {
    return {[=](SideRole role, Record& record, Arena& arena) {
        if (R* each = std::get_if<R>(&record); each != nullptr && role == who) {
            change(*each, arena);
        }
        return true;
    }};
}

template <class R>
Race placing(SideRole who, double scaleX, double scaleY) {
    return spoiling<R>(who, [=](R& batch, Arena& arena) {
        batch.values =
            arena.copy<Value>(std::array{Value::real(batch.values[0].asReal() * scaleX),
                                         Value::real(batch.values[1].asReal() * scaleY)});
    });
}

constexpr SideRole kAtClient = SideRole::Client;
constexpr SideRole kAtServer = SideRole::Server;

} // namespace

class VerifyTest : public QObject {
    Q_OBJECT
private slots:
    void passesASoundMatch() { QCOMPARE(checksFailedBy({}), QStringList()); }

    void findsTicksThatAreOff() {
        QCOMPARE(checksFailedBy(
                     spoiling<ReceivedState>(kAtClient, [](auto& state, Arena&) { ++state.tick; })),
                 QStringList("tick-offset"));
        QCOMPARE(checksFailedBy(
                     spoiling<ServerState>(kAtServer, [](auto& state, Arena&) { ++state.tick; })),
                 QStringList("tick-offset"));
        QCOMPARE(checksFailedBy(spoiling<PredictedState>(
                     kAtClient, [](auto& state, Arena&) { ++*state.intent; })),
                 QStringList("intent-offset"));
    }

    void findsMissingTaps() {
        QCOMPARE(checksFailedBy({[](SideRole, Record& record, Arena&) {
                     return kindOf(record) != RecordKind::PredictedState;
                 }}),
                 QStringList("missing-tap"));
        QCOMPARE(checksFailedBy({[](SideRole role, Record& record, Arena&) {
                     const Packet* packet = std::get_if<Packet>(&record);
                     return role == kAtClient || packet == nullptr || packet->fate != Fate::Sent ||
                            packet->sequence->value % 3 != 0;
                 }}),
                 QStringList("missing-tap"));
        QCOMPARE(checksFailedBy({.declare = [](SideInfo& side) { side.supplies = {}; }}),
                 QStringList("undeclared-tap"));
    }

    void findsWrongUnits() {
        QCOMPARE(checksFailedBy(placing<Frame>(kAtClient, 100, 100)), QStringList("position-unit"));
        QCOMPARE(checksFailedBy(placing<ReceivedState>(kAtClient, 1, -1)),
                 QStringList("position-axes"));
        QVERIFY(checksFailedBy(placing<ServerState>(kAtServer, 10, 10)).contains("value-range"));
        QCOMPARE(
            checksFailedBy({.declare = [](SideInfo& side) { side.description.tickRate = 60; }}),
            QStringList("tick-rate"));
        QVERIFY(checksFailedBy(spoiling<Frame>(kAtClient, [](Frame& frame, Arena&) {
                    *frame.renderTick *= 50;
                })).contains("render-time-unit"));
        for (const auto& [times, by] : {std::pair(1, 1000), std::pair(1000, 1)}) {
            const Race race{[times = times, by = by](SideRole role, Record& record, Arena&) {
                std::visit(
                    [&](auto& each) {
                        each.time = role == kAtClient
                                        ? Time(each.time.time_since_epoch() * times / by)
                                        : each.time;
                    },
                    record);
                return true;
            }};
            QVERIFY(checksFailedBy(race).contains("time-unit"));
        }
    }

    void findsMiscountedPackets() {
        QCOMPARE(checksFailedBy(spoiling<Packet>(
                     kAtClient, [](Packet& packet, Arena&) { packet.bytes -= 28; })),
                 QStringList("byte-counting"));
        QVERIFY(checksFailedBy(spoiling<Packet>(kAtServer, [](Packet& packet, Arena&) {
                    packet.fate = Fate::Sent;
                })).contains("packet-direction"));
        QVERIFY(checksFailedBy(spoiling<Packet>(kAtServer, [](Packet& packet, Arena&) {
                    packet.sequence->value %= 160;
                })).contains("sequence-wraps"));
        QCOMPARE(
            checksFailedBy(spoiling<Packet>(kAtServer,
                                            [](Packet& packet, Arena& arena) {
                                                packet.costs = arena.copy<Cost>(std::array{Cost{
                                                    .bits = static_cast<float>(packet.bytes)}});
                                            })),
            QStringList("cost-unit"));
    }

    void aMistakeFailsTheCommand() {
        const Scratch scratch;
        placing<Frame>(kAtClient, 100, 100).write(scratch / "s.syncdb", scratch / "c.syncdb");
        const Outcome outcome = run("syncscope", {"verify", argumentOf(scratch.path())});
        QCOMPARE(outcome.exitCode, 4);
        QVERIFY2(outcome.out.contains("client 1, client 2: its displayed positions are 100 times"),
                 qPrintable(outcome.out));
    }
};

SYNCSCOPE_SUITE(VerifyTest)
#include "verify_test.moc"
