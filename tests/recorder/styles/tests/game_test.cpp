#include "recorder/styles/match.hpp"
#include "support/files.hpp"
#include "support/suite.hpp"

#include <syncscope/recorder/convert/verify.hpp>

using namespace syncscope;
using namespace syncscope::styles;

namespace {

/// The values of each of a side's batches, one after another.
template <class R>
std::vector<Value> valuesOf(const RecordLog& side) {
    std::vector<Value> values;
    for (const R& batch : side.all<R>()) {
        values.insert(values.end(), batch.values.begin(), batch.values.end());
    }
    return values;
}

/// What the victim saw and did, and what the server made of it.
std::vector<Value> experienceOf(const MatchRecords& records, std::size_t victim) {
    const RecordLog& client = records[1 + victim];
    std::vector<Value> values = valuesOf<Frame>(client);
    std::ranges::copy(valuesOf<Event>(client), std::back_inserter(values));
    for (const Action& action : client.all<Action>()) {
        values.push_back(Value::integer(static_cast<int>(action.phase)));
    }
    for (const Reconcile& reconcile : client.all<Reconcile>()) {
        values.push_back(Value::real(reconcile.magnitude));
    }
    std::ranges::copy(valuesOf<ServerState>(records[0]), std::back_inserter(values));
    for (const Rewind& rewind : records[0].all<Rewind>()) {
        std::ranges::copy(rewind.targetValues, std::back_inserter(values));
    }
    return values;
}

void addStyleRows(std::initializer_list<Style> styles) {
    QTest::addColumn<Style>("style");
    for (const Style style : styles) {
        QTest::newRow(std::string(nameOf(style)).c_str()) << style;
    }
}

constexpr auto kAllStyles = {Style::Ticked, Style::Commands, Style::Unpredicted, Style::Owned,
                             Style::Rollback};

} // namespace

class GameTest : public QObject {
    Q_OBJECT
private slots:
    void anUndisturbedClientPredictsExactly_data() {
        addStyleRows({Style::Ticked, Style::Commands, Style::Rollback});
    }

    void anUndisturbedClientPredictsExactly() {
        QFETCH(Style, style);
        for (std::uint64_t seed = 1; seed <= 6; ++seed) {
            Setup setup = soundSetup(style, Depth::Full, "perfect", seed);
            setup.seconds = 10;
            setup.trouble = {};
            setup.netcode.rounding = seed % 2 == 0 ? Rounding::None : Rounding::EachStep;
            setup.netcode.exactComparison = true;
            MatchRecords records;
            playMatch(setup, records);
            const EntityId own = records[0].all<ServerState>().at(0).rows[0].id;
            int matched = 0;
            for (const Reconcile& each : records[1].all<Reconcile>()) {
                QVERIFY2(each.entity != own || each.decision == Decision::Matched,
                         variantText(setup).c_str());
                matched += each.entity == own ? 1 : 0;
            }
            QVERIFY(matched > 100);
        }
    }

    void aClientHoldsWhatTheServerMeantOnAnAwfulLink() {
        for (const Encoding encoding : {Encoding::Whole, Encoding::Delta, Encoding::Resend}) {
            for (const Rounding rounding : {Rounding::None, Rounding::Wire}) {
                Setup setup = soundSetup(Style::Ticked, Depth::Full, "awful", 7);
                setup.netcode.encoding = encoding;
                setup.netcode.rounding = rounding;
                MatchRecords records;
                QVERIFY(!playMatch(setup, records).firstEffect);
                std::map<Tick, std::optional<std::uint32_t>> meant;
                for (const Snapshot& sent : records[0].all<Snapshot>()) {
                    meant[sent.tick] = sent.viewHash;
                }
                int applied = 0;
                for (const Snapshot& each : records[1].all<Snapshot>()) {
                    if (each.outcome == SnapshotOutcome::Applied) {
                        QVERIFY(each.viewHash && each.viewHash == meant.at(each.tick));
                        ++applied;
                    }
                }
                QVERIFY(applied > 200);
            }
        }
    }

    void theSeedDecidesTheMatch() {
        const auto screenOf = [](std::uint64_t seed) {
            Setup setup = soundSetup(Style::Rollback, Depth::Full, "mobile", 1);
            setup.seconds = 5;
            setup.seed = seed;
            MatchRecords records;
            playMatch(setup, records);
            return valuesOf<Frame>(records[1]);
        };
        QVERIFY(screenOf(1) == screenOf(1));
        QVERIFY(screenOf(1) != screenOf(2));
    }

    void verifyPassesEachDepth_data() { addStyleRows(kAllStyles); }

    void verifyPassesEachDepth() {
        QFETCH(Style, style);
        const test::Scratch scratch;
        std::uint64_t seed = 10;
        for (const Depth depth : {Depth::Full, Depth::Values, Depth::State, Depth::Server}) {
            Setup setup = soundSetup(style, depth, "wifi", ++seed);
            setup.seconds = 12;
            recordMatch(setup, scratch / "match.syncdb");
            const auto match = recorder::Match::open(scratch / "match.syncdb");
            QCOMPARE(match.sides().size(), depth == Depth::Server ? 1U : 4U);
            for (const recorder::Flaw& flaw : recorder::verifyIntegration(match)) {
                // An owner's pose repeats the hull and the teleports that it last heard of.
                QVERIFY2(style == Style::Owned && flaw.check == "stale-claim",
                         (variantText(setup) + ": " + flaw.message).c_str());
            }
        }
    }

    /// Where the game says that a fault took effect, the match differs from its sound twin.
    void eachFaultChangesTheMatch() {
        for (const Fault& fault : faults()) {
            const auto shownBy = [](const Setup& setup, std::optional<Tick>& effect) {
                MatchRecords records;
                effect = playMatch(setup, records).firstEffect;
                return experienceOf(records, setup.victim);
            };
            Setup setup;
            std::optional<Tick> effect;
            std::vector<Value> faulty;
            for (std::uint64_t seed = 1; seed <= 8 && !effect; ++seed) {
                setup = faultySetup(fault, fault.styles[0], Depth::Full,
                                    std::string(fault.links[1]), seed);
                setup.seconds = 21;
                faulty = shownBy(setup, effect);
            }
            const std::string name(fault.name);
            QVERIFY2(effect, name.c_str());
            setup.fault = nullptr;
            const bool changed = shownBy(setup, effect) != faulty;
            QVERIFY2(!effect, name.c_str());
            // Wrong guesses are in the nature of rollback, so nothing is planted for them.
            QVERIFY2(changed == (fault.id != FaultId::WrongGuesses), name.c_str());
        }
    }
};

SYNCSCOPE_SUITE(GameTest)
#include "game_test.moc"
