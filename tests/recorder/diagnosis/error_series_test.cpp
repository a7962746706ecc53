#include "recorder/measures/drone_files.hpp"
#include "recorder/styles/match.hpp"
#include "support/program.hpp"
#include "support/suite.hpp"

#include <syncscope/recorder/internal/error_series.hpp>

#include <map>

using namespace syncscope;
using namespace syncscope::recorder;
using styles::Depth;
using styles::Style;
using test::DroneMatch;
using test::droneTime;

class ErrorSeriesTest : public QObject {
    Q_OBJECT
    test::DroneFiles files_;
    test::Scratch scratch_;

    static std::vector<EntityError> errorsAt(const Match& match, ClientId client, Tick tick,
                                             Alignment alignment = Alignment::SameTick) {
        return ErrorReader(match).at(sceneAt(match, client, momentOfTick(match, tick), alignment));
    }

    /// The ticks of the drones' errors that are beyond rounding.
    static std::vector<double> ticksBeyond(const Match& match, ErrorType type, EntityId entity) {
        std::vector<double> ticks;
        ErrorReader(match).forEach(type, {DroneMatch::kClient, match.range(), entity},
                                   [&](const EntityError& each) {
                                       if (each.exceeds()) {
                                           ticks.push_back(each.tick.value_or(-1));
                                       }
                                   });
        return ticks;
    }

    Match played(const styles::Setup& setup) {
        recordMatch(setup, scratch_ / "styles.syncdb");
        return Match::open(scratch_ / "styles.syncdb");
    }

    Match playedInC(QStringList words) {
        const std::filesystem::path file = scratch_ / "c.syncdb";
        words << "--force" << "--record" << QString::fromStdString(file.string());
        if (const test::Outcome outcome = test::run("syncscope-c-game", words);
            outcome.exitCode != 0) {
            qFatal("%s", qPrintable(outcome.err));
        }
        return Match::open(file);
    }

private slots:
    void aClientThatIsMerelyAheadOrBehindHasNoError() {
        const auto errors =
            errorsAt(files_.both(), DroneMatch::kClient, Tick{120}, Alignment::SameMoment);
        QCOMPARE(errors.size(), 5U); // The other drone is not predicted.
        for (const EntityError& each : errors) {
            QCOMPARE(each.distance, 0.0);
            QVERIFY(each.fields.empty());
        }
    }

    void aPushIsAPredictionErrorUntilItsSnapshot() {
        const Match match = files_.both();
        QCOMPARE(ticksBeyond(match, ErrorType::Prediction, kNoEntity), (std::vector{200.0, 201.0}));
        QVERIFY(ticksBeyond(match, ErrorType::Replication, kNoEntity).empty());
        const auto errors = errorsAt(match, DroneMatch::kClient, Tick{201});
        const EntityError& error = *findError(errors, Layer::Predicted, DroneMatch::kOwn);
        QCOMPARE(error.fields.size(), 1U);
        QCOMPARE(error.fields[0].slot, 2U);
        QCOMPARE(error.fields[0].expected, Value::real(-2.5));
        QCOMPARE(error.fields[0].error, -1.5);
        QCOMPARE(error.expectedPlace, (Position{201.0 / 8, 2, -2.5}));
    }

    void aClientsFileAloneHasThePredictionErrorAtItsSnapshots() {
        QCOMPARE(ticksBeyond(Match::open(files_.client), ErrorType::Prediction, kNoEntity),
                 std::vector{201.0});
    }

    void theScreenIsHeldAgainstTheClientsOwnSnapshots() {
        const auto ticks = ticksBeyond(files_.both(), ErrorType::Presentation, DroneMatch::kOther);
        QCOMPARE(ticks.size(), 21U); // Two frames a tick.
        QCOMPARE(ticks.front(), 400.0);
        QCOMPARE(ticks.back(), 410.0);
    }

    void findsOnlyWhereAnErrorBegins() {
        const ErrorReader reader(files_.both());
        const auto after = [&](double tick, EntityId entity, double scale = 1) {
            return reader.firstNew({DroneMatch::kClient, {droneTime(tick), droneTime(640)}, entity},
                                   scale);
        };
        QCOMPARE(after(10, kNoEntity)->tick, 200.0);
        QCOMPARE(after(10, DroneMatch::kOther)->tick, 400.0);
        QVERIFY(!after(408, DroneMatch::kOther));
        QVERIFY(!after(10, DroneMatch::kOther, 32));
    }

    void adjoiningRangesGiveTheWholeSeries() {
        const Match match = files_.both();
        const ErrorReader reader(match);
        for (const ErrorType type : kErrorTypes) {
            const auto timesIn = [&](MatchTime first, MatchTime last) {
                std::vector<MatchTime> times;
                for (const ErrorPoint& each :
                     reader.series(type, {DroneMatch::kClient, {first, last}, DroneMatch::kOwn})) {
                    times.push_back(each.time);
                }
                return times;
            };
            std::vector<MatchTime> joined = timesIn(droneTime(30), droneTime(129) - Micros(1));
            std::ranges::copy(timesIn(droneTime(129), droneTime(600)), std::back_inserter(joined));
            QVERIFY(joined.size() >= 190);
            QCOMPARE(joined, timesIn(droneTime(30), droneTime(600)));
        }
    }

    void anUntroubledMatchOfAnyStyleHasNoErrorBeyondRounding() {
        for (const Style style : {Style::Ticked, Style::Commands, Style::Unpredicted}) {
            for (const Depth depth : {Depth::Full, Depth::Values}) {
                styles::Setup setup = styles::soundSetup(style, depth, "perfect", 1);
                setup.seconds = 10;
                setup.trouble = {.floatNoise = true};
                setup.netcode.rounding = styles::Rounding::Others;
                setup.netcode.predictsBumps = false;
                const Match match = played(setup);
                for (const ErrorType type : kErrorTypes) {
                    const auto points = ErrorReader(match).series(
                        type, {ClientId{1}, {droneTime(128), match.range().last}});
                    const QString what = QString("%1 %2 %3")
                                             .arg(nameOf(style).data(), nameOf(depth).data(),
                                                  errorName(type).data());
                    QVERIFY2(points.size() > 50 ||
                                 (type == ErrorType::Prediction && style == Style::Unpredicted),
                             qPrintable(what));
                    QVERIFY2(std::ranges::none_of(points, &ErrorPoint::exceeds), qPrintable(what));
                }
            }
        }
    }

    /// The server runs inputs as they arrive, so on this link it has ticks without any.
    void aSceneHasTheErrorThatTheSeriesHasAtItsTick() {
        const Match match = playedInC({"--seconds", "8", "--players", "2", "--link", "mobile",
                                       "--fault", "weak-climb", "--fault-at", "3"});
        const ErrorReader reader(match);
        const ClientId client = match.clients().front().id;
        std::size_t compared = 0;
        std::size_t beyond = 0;
        reader.forEach(
            ErrorType::Prediction, {client, {droneTime(64), droneTime(448)}},
            [&](const EntityError& each) {
                const Scene scene =
                    sceneAt(match, client, each.time + Micros(1), Alignment::SameTick);
                const auto shown = reader.at(scene, each.entity);
                const EntityError* same = findError(shown, Layer::Predicted, each.entity);
                QVERIFY(same != nullptr);
                QCOMPARE(same->distance, each.distance);
                QCOMPARE(distance(*scene.layers[Layer::Predicted].find(each.entity)->position,
                                  *scene.layers[Layer::Server].find(each.entity)->position) +
                             1,
                         *each.distance + 1);
                ++compared;
                beyond += each.exceeds() ? 1 : 0;
            });
        QVERIFY(compared >= 175); // Six seconds at 30 Hz.
        QVERIFY(beyond > 0);
    }
};

SYNCSCOPE_SUITE(ErrorSeriesTest)
#include "error_series_test.moc"
