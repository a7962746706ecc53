#include "support/files.hpp"
#include "support/suite.hpp"

#include <syncscope/recorder/analysis/entity_layers.hpp>
#include <syncscope/recorder/analysis/findings.hpp>
#include <syncscope/recorder/convert/import.hpp>

#include <fmt/format.h>

#include <cmath>

using namespace syncscope;
using namespace syncscope::recorder;

namespace {

/// Five seconds at 20 Hz, logged without input numbers. Player 1 runs a metre a tick, and its
/// client predicts 0.25 m too much from tick 60. Player 2 turns three times.
struct RunnersLog {
    /// The client counts its own ticks, logs no snapshots, and predicts places far from the
    /// server's.
    bool adrift = false;
    double receivedTurnError = 0; ///< In radians.

    static std::string row(int id, double x, double turn) {
        return fmt::format(R"({{"id":{},"kind":"runner","values":{{"x":{},"y":0.5,)"
                           R"("rotation":[0,{},0,{}]}}}})",
                           id, x, std::sin(turn / 2), std::cos(turn / 2));
    }

    static std::string head(std::string_view role) {
        return fmt::format(
            R"({{"record":"match","match_id":"m",{},"description":{{"name":"run","tick_rate":20,)"
            R"("kinds":[{{"name":"runner","fields":[{{"name":"x","role":"position_x"}},)"
            R"({{"name":"y","role":"position_y"}},)"
            R"({{"name":"rotation","count":4,"role":"orientation"}}]}}]}}}})"
            "\n",
            role);
    }

    static std::string state(std::string_view record, int ms, int tick, const std::string& rows) {
        return fmt::format(R"({{"record":"{}","time_us":{},"tick":{},"rows":[{}]}})"
                           "\n",
                           record, 1000 * ms, tick, rows);
    }

    [[nodiscard]] Match imported(const test::Scratch& folder) const {
        std::string server = head(R"("role":"server")");
        std::string client = head(!adrift ? R"("role":"client","client":1)"
                                          : R"("role":"client","client":1,"tick_source":"own")");
        for (int tick = 0; tick < 100; ++tick) {
            const int turns = tick / 30;
            const auto both = [&](double error) {
                return row(1, tick, 0) + ',' + row(2, 0.5, turns + error);
            };
            server += state("server_state", 50 * tick, tick, both(0));
            client += state("predicted_state", 50 * tick, tick + (adrift ? 5000 : 0),
                            row(1, adrift ? 500 + tick % 7 : tick + (tick >= 60 ? 0.25 : 0), 0));
            if (!adrift) {
                client += state("received_state", 50 * tick + 30, tick, both(receivedTurnError));
            }
        }
        importRecording(std::array{folder.write("server.jsonl", server)}, folder / "server.syncdb",
                        {});
        importRecording(std::array{folder.write("client.jsonl", client)}, folder / "client.syncdb",
                        {});
        return Match::open(folder.path());
    }
};

std::optional<double> predictionErrorAt(const Match& match, int tick, Alignment alignment) {
    const Scene scene = sceneAt(match, ClientId{1}, match.timeOfTick(tick + 0.5), alignment);
    return compareLayers(match, scene, EntityId{1}).value().positionError[Layer::Predicted];
}

std::string othersPrecisionOf(const RunnersLog& log) {
    const test::Scratch folder;
    const std::vector<NetcodeTrait> traits = describeNetcode(log.imported(folder)).netcode;
    return std::ranges::find(traits, "others_precision", &NetcodeTrait::name)->value;
}

} // namespace

class UnnumberedTest : public QObject {
    Q_OBJECT

private slots:
    void aPredictionWithoutAnInputIsHeldAgainstItsTick() {
        const test::Scratch folder;
        const Match match = RunnersLog().imported(folder);
        for (const Alignment alignment : {Alignment::SameTick, Alignment::SameMoment}) {
            QCOMPARE(predictionErrorAt(match, 40, alignment), 0.0);
            QCOMPARE(predictionErrorAt(match, 80, alignment), 0.25);
        }
        QCOMPARE(nextDifference(match, ClientId{1}, EntityId{1}, Tick{10}, 1), Tick{60});
    }

    void aPredictionWithAnUnsureTickHasNoError() {
        const test::Scratch folder;
        const Match match = RunnersLog{.adrift = true}.imported(folder);
        const Scene scene =
            sceneAt(match, ClientId{1}, match.timeOfTick(80), Alignment::SameMoment);
        QVERIFY(scene.layers[Layer::Predicted].find(EntityId{1}));
        QVERIFY(!predictionErrorAt(match, 80, Alignment::SameMoment));
    }

    void aFewTurnsAreCalledRoundedOnlyIfTheyAre() {
        QCOMPARE(othersPrecisionOf({}), "exact");
        QCOMPARE(othersPrecisionOf({.receivedTurnError = 0.005}), "rounded");
        // That far off, it is an old or a wrong value.
        QCOMPARE(othersPrecisionOf({.receivedTurnError = 0.8}), "exact");
    }
};

SYNCSCOPE_SUITE(UnnumberedTest)
#include "unnumbered_test.moc"
