#include "drone_files.hpp"
#include "support/suite.hpp"

#include <syncscope/recorder/analysis/entity_layers.hpp>

using namespace syncscope;
using namespace syncscope::recorder;
using test::DroneMatch;
using test::droneTime;

namespace {

constexpr std::size_t kSlotX = 0;
constexpr std::size_t kSlotZ = 2;
constexpr std::size_t kSlotFuel = 3;

EntityLayers layersAt(const Match& match, EntityId entity, double tick, Alignment alignment) {
    return compareLayers(match,
                         sceneAt(match, DroneMatch::kClient, match.timeOfTick(tick), alignment),
                         entity)
        .value();
}

/// A slot in the four layers, with -99 where there is no value.
std::vector<double> realsOf(const EntityLayers& layers, std::size_t slot) {
    std::vector<double> reals;
    for (const LayerValue& each : layers.values[slot].items) {
        reals.push_back(each.value ? each.value->asReal() : -99);
    }
    return reals;
}

} // namespace

class LayersTest : public QObject {
    Q_OBJECT
    test::DroneFiles files_;

private slots:
    void aClientThatIsMerelyAheadHasNoError() {
        const EntityLayers own =
            layersAt(files_.both(), DroneMatch::kOwn, 120, Alignment::SameMoment);
        QCOMPARE(realsOf(own, kSlotX), (std::vector{120.0 / 8, 117.0 / 8, 123.0 / 8, 122.0 / 8}));
        for (const Layer layer : {Layer::Received, Layer::Predicted, Layer::Displayed}) {
            QCOMPARE(own.positionError[layer], 0.0);
        }
    }

    void atTheSameTickOnlyErrorIsLeft() {
        const Match match = files_.both();
        QCOMPARE(realsOf(layersAt(match, DroneMatch::kOwn, 120, Alignment::SameTick), kSlotX),
                 std::vector(4, 15.0));
        const EntityLayers pushed = layersAt(match, DroneMatch::kOwn, 201, Alignment::SameTick);
        QCOMPARE(realsOf(pushed, kSlotZ), (std::vector{-2.5, -2.5, -4.0, -4.0}));
        QCOMPARE(pushed.values[kSlotZ][Layer::Predicted].error, -1.5);
        // The replay mended the later predictions.
        QCOMPARE(layersAt(match, DroneMatch::kOwn, 202, Alignment::SameTick)
                     .positionError[Layer::Predicted],
                 0.0);
    }

    void anOlderSnapshotIsHeldAgainstItsOwnTick() {
        const EntityLayers other =
            layersAt(files_.both(), DroneMatch::kOther, 128, Alignment::SameTick);
        QCOMPARE(realsOf(other, kSlotX), (std::vector{16.0, 20 - 126.0 / 32, -99.0, 16.0}));
        QCOMPARE(other.positionError[Layer::Received], 0.0);
    }

    void aHiddenFieldIsNoDifference() {
        const Match match = files_.both();
        QVERIFY(!layersAt(match, DroneMatch::kOther, 120, Alignment::SameTick)
                     .values[kSlotFuel][Layer::Received]
                     .value);
        const auto own =
            layersAt(match, DroneMatch::kOwn, 120, Alignment::SameTick).values[kSlotFuel];
        QCOMPARE(own[Layer::Received].value, Value::integer(55));
        QVERIFY(!own[Layer::Predicted].value);
    }

    void aClientsFileAloneShowsAMisprediction() {
        const EntityLayers own =
            layersAt(Match::open(files_.client), DroneMatch::kOwn, 201, Alignment::SameTick);
        QCOMPARE(realsOf(own, kSlotZ)[0], -99.0);
        QCOMPARE(own.positionError[Layer::Predicted], 1.5);
    }

    void findsWhereADifferenceBegins() {
        const Match match = files_.both();
        QCOMPARE(nextDifference(match, DroneMatch::kClient, DroneMatch::kOwn, Tick{10}, 1),
                 Tick{200});
        QCOMPARE(nextDifference(match, DroneMatch::kClient, DroneMatch::kOther, Tick{10}, 1),
                 Tick{400});
        QVERIFY(!nextDifference(match, DroneMatch::kClient, DroneMatch::kOther, Tick{400}, 1));
        // 0.25 m is 32 steps.
        QVERIFY(!nextDifference(match, DroneMatch::kClient, DroneMatch::kOther, Tick{10}, 32));
    }

    void aTrackByTickHasTheLatestPredictionOfEach() {
        std::vector<double> depths;
        followTrack(files_.both(),
                    {DroneMatch::kClient, DroneMatch::kOwn, Layer::Predicted, Alignment::SameTick},
                    {droneTime(200), droneTime(203)}, [&](MatchTime, EntityView entity) {
                        depths.push_back(entity.values[kSlotZ].asReal());
                    });
        QCOMPARE(depths, (std::vector{-4.0, -4.0, -2.5, -2.5}));
    }

    void intentsArePendingUntilASnapshotIncludesThem() {
        const auto pending = pendingIntents(files_.both(), DroneMatch::kClient, droneTime(120));
        QCOMPARE(pending.size(), 12U);
        QCOMPARE(pending[0].sequence, IntentSeq{235});
    }
};

SYNCSCOPE_SUITE(LayersTest)
#include "layers_test.moc"
