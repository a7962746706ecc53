// What `verify` tells an integration beyond its plain mistakes.

#include "race.hpp"
#include "support/suite.hpp"

#include <syncscope/recorder/convert/verify.hpp>

#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>

#include <cmath>

using namespace syncscope;
using namespace syncscope::recorder;
using namespace syncscope::test;
using namespace std::chrono_literals;

class CoachTest : public QObject {
    Q_OBJECT

    /// Each flaw as "check: message".
    static QStringList flawsOf(const Race& race) {
        const Scratch scratch;
        race.write(scratch / "s.syncdb", scratch / "c.syncdb");
        QStringList flaws;
        for (const Flaw& flaw : verifyIntegration(Match::open(scratch.path()))) {
            flaws << QString::fromStdString(flaw.check + ": " + flaw.message);
        }
        return flaws;
    }

    /// The car also weaves in y, which its clients receive through `wire`.
    static Race weaving(const std::function<double(double)>& wire, double declaredStep) {
        return {[=](SideRole /*role*/, Record& record, Arena& arena) {
                    std::visit(
                        [&]<class R>(R& each) {
                            if constexpr (requires { each.rows; }) {
                                const double y = 50 + 30 * std::sin(each.values[0].asReal() / 3);
                                each.values = arena.copy<Value>(std::array{
                                    each.values[0],
                                    Value::real(std::is_same_v<R, ReceivedState> ? wire(y) : y)});
                            }
                        },
                        record);
                    return true;
                },
                [=](SideInfo& side) { side.description.kinds[0].fields[1].step = declaredStep; }};
    }

    /// The car's y is 50 until tick 100 and then 40. Each tick's input claims what `claim` gives.
    static Race claiming(const std::function<Value(std::int64_t tick)>& claim) {
        const auto yAt = [](Value x) { return Value::real(x.asReal() < 200 ? 50 : 40); };
        return {[=](SideRole /*role*/, Record& record, Arena& arena) {
            if (const auto* applied = std::get_if<IntentApplied>(&record)) {
                const Value x = Value::real(100 + static_cast<double>(applied->tick.value));
                record =
                    Intent{.time = applied->time,
                           .client = applied->client,
                           .sequence = *applied->sequence,
                           .claimedEntity = {7},
                           .claimed = arena.copy<Value>(std::array{x, claim(applied->tick.value)})};
            }
            std::visit(
                [&](auto& each) {
                    if constexpr (requires { each.rows; }) {
                        each.values =
                            arena.copy<Value>(std::array{each.values[0], yAt(each.values[0])});
                    }
                },
                record);
            return true;
        }};
    }

    static QJsonObject depthOf(const Race& race, const QStringList& files, QString& text) {
        const Scratch scratch;
        race.write(scratch / "s.syncdb", scratch / "c.syncdb");
        QStringList arguments{"verify"};
        for (const QString& file : files) {
            arguments << argumentOf(scratch / file.toStdString());
        }
        text = run("syncscope", arguments).out;
        return QJsonDocument::fromJson(
                   run("syncscope", arguments << "--format" << "json").out.toUtf8())["depth"]
            .toObject();
    }

private slots:
    void findsRoundingThatIsNotDeclared() {
        const auto toQuarters = [](double y) { return std::round(y * 4) / 4; };
        const QStringList advice{
            "undeclared-precision: it receives car.y rounded to multiples of 0.25; declare that as "
            "'step', so that rounding is not taken for error"};
        QCOMPARE(flawsOf(weaving(toQuarters, 0)), advice);
        QCOMPARE(flawsOf(weaving(toQuarters, 0.01)), advice);
        QCOMPARE(flawsOf(weaving([](double y) { return std::floor(y * 4) / 4; }, 0)), advice);
        QCOMPARE(flawsOf(weaving(toQuarters, 0.25)), QStringList());
    }

    void takesNeitherFloatsNorWrongValuesForRounding() {
        QCOMPARE(flawsOf(weaving([](double y) { return static_cast<float>(y); }, 0)),
                 QStringList());
        QCOMPARE(flawsOf(weaving([](double y) { return y + 0.1; }, 0)), QStringList());
    }

    void findsClaimsWithStaleFields() {
        const auto stale = [](const Race& race) {
            return flawsOf(race).filter("stale-claim").filter("car.y").size();
        };
        const auto heardAfter = [](std::int64_t ticks) {
            return [=](std::int64_t tick) { return Value::real(tick < 100 + ticks ? 50 : 40); };
        };
        QCOMPARE(stale(claiming(heardAfter(8))), 1);
        QCOMPARE(stale(claiming(heardAfter(1000))), 1);
        QCOMPARE(stale(claiming([](std::int64_t) { return Value(); })), 1);
        QCOMPARE(stale(claiming(heardAfter(0))), 0);
        QCOMPARE(stale(claiming([](std::int64_t) { return Value::absent(); })), 0);
        // That is a cheat, which `analyze` names.
        QCOMPARE(
            stale(claiming([](std::int64_t tick) { return Value::real(tick < 100 ? 50 : 999); })),
            0);
    }

    void findsTicksThatAreFarOff() {
        const Race race{[](SideRole role, Record& record, Arena&) {
            std::visit(
                [&]<class R>(R& each) {
                    if constexpr (std::is_same_v<R, Packet>) {
                        each.snapshotTick.reset();
                    } else if constexpr (std::is_same_v<R, Frame>) {
                        *each.renderTick += 500;
                    } else if constexpr (requires { each.tick.value; }) {
                        each.tick = each.tick + (role == SideRole::Client ? 500 : 0);
                    }
                },
                record);
            return true;
        }};
        QCOMPARE(flawsOf(race).filter("tick-offset: its tick N is the server's tick N-500").size(),
                 1);
    }

    void findsTimesThatKeepGoingBack() {
        const Race race{[](SideRole /*role*/, Record& record, Arena&) {
            if (auto* frame = std::get_if<Frame>(&record);
                frame != nullptr && std::lround(*frame->renderTick) % 10 == 5) {
                frame->time -= 70ms;
            }
            return true;
        }};
        QCOMPARE(flawsOf(race)
                     .filter("time-order: the times of its frame records go back again and again, "
                             "by up to 20 ms")
                     .size(),
                 1);
    }

    void saysWhatTheRecordsCanShowAndWhatToAddNext() {
        QString text;
        const QJsonObject both = depthOf({}, {"s.syncdb", "c.syncdb"}, text);
        QVERIFY(both["finds"].toArray().contains("baseline-mismatch"));
        QVERIFY(both["misses"].toArray().contains("rewind-mismatch"));
        QCOMPARE(both["suspects"].toArray(), QJsonArray{"rules-diverge"});
        QCOMPARE(both["next"][0]["record"].toString(), "influence");
        QVERIFY2(text.contains("Next: add the server's influence records."), qPrintable(text));

        const QJsonObject alone = depthOf({}, {"s.syncdb"}, text);
        QVERIFY(alone["misses"].toArray().contains("rules-diverge"));
        QVERIFY2(text.contains("Next: add the clients' predicted_state records."),
                 qPrintable(text));
    }
};

SYNCSCOPE_SUITE(CoachTest)
#include "coach_test.moc"
