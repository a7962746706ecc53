// Matches of the game of five styles whose ticks are taken away as they are recorded. The truth is
// what the game recorded before that.

#include "recorder/styles/match.hpp"
#include "recorder/styles/side.hpp"
#include "support/files.hpp"
#include "support/suite.hpp"

#include <syncscope/recorder/analysis/findings.hpp>
#include <syncscope/recorder/recording_writer.hpp>

#include <cmath>

using namespace syncscope;
using namespace syncscope::recorder;
using namespace std::chrono_literals;
using styles::Depth;
using styles::Style;

namespace {

enum class Count : std::uint8_t { True, None, Offset, Steps };

struct Disguise {
    Count count = Count::None;
    TickSource declared = TickSource::None;
    std::int64_t offset = 0;
    bool packets = true; ///< Otherwise no packets are recorded, and snapshots name none.
    bool stream = false;
    bool serverHasTicks = true;
    std::optional<RecordKind> only{}; ///< Each side keeps one layer, as a table of times does.
};

/// Calls `change` with each tick of a record. With `echoed`, only those that come from the client.
template <class R>
void changeTicks(R& record, bool echoed, const std::function<double(double)>& change) {
    const auto apply = [&]<class T>(T& tick) {
        if constexpr (std::is_same_v<T, Tick>) {
            tick.value = std::llround(std::floor(change(static_cast<double>(tick.value))));
        } else if constexpr (std::is_same_v<T, std::optional<Tick>>) {
            if (tick) {
                tick->value = std::llround(std::floor(change(static_cast<double>(tick->value))));
            }
        } else if (tick) {
            *tick = change(*tick);
        }
    };
    if constexpr (std::is_same_v<R, Intent>) {
        apply(record.tick);
        apply(record.viewTick);
    } else if constexpr (std::is_same_v<R, Ack>) {
        apply(record.ackedSnapshot);
    } else if constexpr (std::is_same_v<R, Rewind>) {
        record.claimedTick = change(record.claimedTick);
    }
    if (echoed) {
        return;
    }
    if constexpr (requires { record.tick; } && !std::is_same_v<R, Intent>) {
        apply(record.tick);
    }
    if constexpr (std::is_same_v<R, Snapshot>) {
        apply(record.baseline);
    } else if constexpr (std::is_same_v<R, Packet>) {
        apply(record.snapshotTick);
    } else if constexpr (std::is_same_v<R, Control>) {
        apply(record.fromTick);
    } else if constexpr (std::is_same_v<R, Frame>) {
        apply(record.renderTick);
        apply(record.predictedTick);
    }
}

/// False if the record is left out.
template <class R>
bool disguise(R& record, bool ofServer, const Disguise& how) {
    const bool stripped = ofServer && !how.serverHasTicks;
    // A step counter says when the client made a record, and runs at its own rate.
    const double step = std::floor(toSeconds(record.time.time_since_epoch()) * 50);
    // A server takes a tick that is a little off for its own, and cannot use a step counter.
    const bool echoes = how.count == Count::None || std::abs(how.offset) > 3;
    if (!ofServer || stripped || echoes) {
        changeTicks(record, ofServer && !stripped, [&](double tick) {
            return how.count == Count::None    ? 0
                   : how.count == Count::Steps ? step
                                               : tick + static_cast<double>(how.offset);
        });
    }
    if constexpr (std::is_same_v<R, Snapshot> || std::is_same_v<R, Ack>) {
        record.packet = how.packets ? record.packet : std::nullopt;
    }
    if constexpr (std::is_same_v<R, PredictedState>) {
        if (how.only) {
            record.intent.reset();
            return how.only == kKindOf<R> && !record.replay;
        }
    }
    return how.only ? kKindOf<R> == (ofServer ? RecordKind::ServerState : *how.only)
                    : how.packets || !std::is_same_v<R, Packet>;
}

const Disguise kNoTicks{};
const Disguise kOffset{Count::Offset, TickSource::Server, 100'000};
const Disguise kSteps{Count::Steps, TickSource::Server};
const Disguise kValuesOnly{.packets = false};

} // namespace

class TickPlacementTest : public QObject {
    Q_OBJECT

    test::Scratch scratch_;
    std::unique_ptr<styles::MatchRecords> truth_;
    styles::Setup setup_;

    bool play(const styles::Setup& setup) {
        setup_ = setup;
        truth_ = std::make_unique<styles::MatchRecords>();
        return playMatch(setup, *truth_).firstEffect.has_value();
    }

    void playSound(Style style, const char* link, std::uint64_t seed = 1) {
        styles::Setup setup = soundSetup(style, Depth::Full, link, seed);
        setup.seconds = 12;
        play(setup);
    }

    /// Of the sides from `first` on.
    Match opened(const Disguise& how, std::size_t first = 0) {
        RecordingWriter writer(scratch_ / "match.syncdb", true);
        for (std::size_t side = first; side < truth_->size(); ++side) {
            SideInfo info = sideInfoOf(setup_, side == 0 ? std::nullopt : std::optional(side - 1));
            info.tickSource = side > 0             ? how.declared
                              : how.serverHasTicks ? TickSource::Server
                                                   : TickSource::None;
            info.transport = how.stream ? Transport::WebSocket : Transport::Udp;
            info.description.tickRate = how.serverHasTicks ? info.description.tickRate : 7;
            info.supplies.bits &= how.packets ? ~0U : ~RecordSet::of({RecordKind::Packet}).bits;
            if (how.only) {
                info.supplies = RecordSet::of({side == 0 ? RecordKind::ServerState : *how.only});
            }
            const std::size_t piece = writer.addPiece({.info = info});
            for (Record record : (*truth_)[side].records()) {
                if (std::visit([&](auto& each) { return disguise(each, side == 0, how); },
                               record)) {
                    writer.append(piece, record);
                }
            }
        }
        writer.finish();
        return Match::open(scratch_ / "match.syncdb");
    }

    /// The share of a side's records of one kind in which a member is what the game had.
    template <class R, class Member>
    double shareRight(const Match& match, std::uint32_t side, Member R::* member) {
        std::vector<R> truth = (*truth_)[side].all<R>();
        const auto read = match.select<R>(SideId{side}, kAllTime);
        if constexpr (std::is_same_v<R, PredictedState>) {
            if (read.size() < truth.size()) {
                std::erase_if(truth, [](const R& each) { return each.replay; });
            }
        }
        double right = 0;
        for (std::size_t at = 0; at < std::min(truth.size(), read.size()); ++at) {
            right += read[at].*member == truth[at].*member ? 1 : 0;
        }
        return right / static_cast<double>(truth.size());
    }

    static QStringList accused(const Match& match) {
        QStringList found;
        for (const Finding& each : diagnose(match).findings) {
            const CauseClass kind = classOf(each);
            if (kind == CauseClass::Bug || kind == CauseClass::Cheat) {
                found << QString("%1 %2").arg(causeName(each.cause).data()).arg(each.client.value);
            }
        }
        found.sort();
        found.removeDuplicates();
        return found;
    }

private slots:
    void givesSoundMatchesTheirTicksBack_data() {
        QTest::addColumn<int>("style");
        QTest::addColumn<int>("way");
        for (int style = 0; style < std::ssize(styles::kStyleNames); ++style) {
            for (int way = 0; way < 4; ++way) {
                QTest::addRow("%s %s", nameOf(static_cast<Style>(style)).data(),
                              std::array{"none", "offset", "steps", "values"}.at(way))
                    << style << way;
            }
        }
    }

    void givesSoundMatchesTheirTicksBack() {
        QFETCH(int, style);
        QFETCH(int, way);
        playSound(static_cast<Style>(style), "mobile", 1 + 4 * style + way);
        const Disguise how = std::array{kNoTicks, kOffset, kSteps, kValuesOnly}.at(way);
        const Match match = opened(how);
        for (std::uint32_t side = 1; side <= styles::kPlayers; ++side) {
            const TickPlacement& placed = match.side({side}).tickPlacement;
            QVERIFY(placed.basis == (how.packets ? TickBasis::Packets : TickBasis::Values));
            QCOMPARE(placed.confirmed, 1.0);
            QCOMPARE(placed.constantOffset.value_or(0), how.offset);
            QCOMPARE(shareRight(match, side, &ReceivedState::tick), 1.0);
            if (how.packets) {
                QCOMPARE(shareRight(match, side, &Snapshot::tick), 1.0);
                QCOMPARE(shareRight(match, side, &Snapshot::baseline), 1.0);
                QCOMPARE(shareRight(match, side, &Packet::snapshotTick), 1.0);
                QCOMPARE(shareRight(match, side, &Ack::ackedSnapshot), 1.0);
            }
            if (how.count == Count::Offset) {
                QCOMPARE(shareRight(match, side, &Intent::tick), 1.0);
                QCOMPARE(shareRight(match, 0, &Intent::tick), 1.0);
                QCOMPARE(shareRight(match, 0, &Ack::ackedSnapshot), 1.0);
            }
        }
        QCOMPARE(accused(match).join(", "), "");
        QVERIFY(diagnose(match).misfits.empty());
    }

    void namesWhatTrueTicksName_data() {
        QTest::addColumn<QString>("name");
        QTest::addColumn<int>("style");
        const bool all = qEnvironmentVariableIsSet("SYNCSCOPE_ALL_FAULTS");
        const QStringList few{"turn-rate", "wrong-baseline", "old-snapshot", "heading-long-way"};
        std::size_t turn = 0;
        for (const styles::Fault& fault : styles::faults()) {
            const QString name = QString::fromUtf8(fault.name);
            const bool everyStyle = name == "heading-long-way";
            for (const Style style : fault.styles) {
                if ((all || few.contains(name)) &&
                    (everyStyle || style == fault.styles[turn % fault.styles.size()])) {
                    QTest::addRow("%s %s", qPrintable(name), nameOf(style).data())
                        << name << static_cast<int>(style);
                }
            }
            ++turn;
        }
    }

    void namesWhatTrueTicksName() {
        QFETCH(QString, name);
        QFETCH(int, style);
        const styles::Fault& fault =
            *std::ranges::find(styles::faults(), name.toStdString(), &styles::Fault::name);
        for (std::uint64_t seed = 1;
             !play(faultySetup(fault, static_cast<Style>(style), Depth::Full,
                               std::string(fault.links.front()), seed));
             ++seed) {
            QVERIFY(seed < 20);
        }
        const QString expected = accused(opened({Count::True, TickSource::Server})).join(", ");
        QVERIFY(!expected.isEmpty() || qEnvironmentVariableIsSet("SYNCSCOPE_ALL_FAULTS"));
        QCOMPARE(accused(opened(kNoTicks)).join(", "), expected);
        QCOMPARE(accused(opened(kValuesOnly)).join(", "), expected);
    }

    void takesTheNthMessageOfAStreamForTheNth() {
        playSound(Style::Commands, "perfect");
        const Match match = opened({.packets = false, .stream = true});
        QVERIFY(match.side({1}).tickPlacement.basis == TickBasis::Packets);
        QCOMPARE(shareRight(match, 1, &Snapshot::tick), 1.0);
    }

    void leavesASmallOffsetAndAccusesNobody() {
        playSound(Style::Ticked, "broadband");
        const Match match = opened({Count::Offset, TickSource::Server, 2});
        QVERIFY(match.side({1}).tickPlacement.basis == TickBasis::Recorded);
        QCOMPARE(match.side({1}).tickPlacement.constantOffset.value_or(0), 2);
        QCOMPARE(shareRight(match, 1, &Snapshot::tick), 0.0);
        QCOMPARE(accused(match).join(", "), "");
        QCOMPARE(diagnose(match).misfits.size(), 1U);
    }

    void findsAnOffsetByValuesAlone() {
        playSound(Style::Commands, "broadband");
        const Match match = opened({Count::Offset, TickSource::Server, -5000, false});
        QCOMPARE(match.side({2}).tickPlacement.constantOffset.value_or(0), -5000);
        QCOMPARE(shareRight(match, 2, &ReceivedState::tick), 1.0);
    }

    void numbersTheStatesOfAServerWithoutTicks() {
        playSound(Style::Commands, "broadband");
        const Match match = opened({.serverHasTicks = false});
        QVERIFY(std::abs(match.description().tickRate / setup_.netcode.tickRate - 1) < 0.02);
        QCOMPARE(shareRight(match, 0, &ServerState::tick), 1.0);
        QCOMPARE(shareRight(match, 0, &IntentApplied::tick), 1.0);
        QCOMPARE(shareRight(match, 1, &ReceivedState::tick), 1.0);
        QCOMPARE(accused(match).join(", "), "");
    }

    void linesUpTablesOfTimesByTheirValues() {
        playSound(Style::Ticked, "broadband");
        const Match truth = opened({Count::True, TickSource::Server});
        const Time start = truth.side({1}).slices[0].start;
        const auto errorOf = [&](const Match& match) {
            return std::abs(toSeconds(match.side({1}).clock.toMatch(start) -
                                      truth.side({1}).clock.toMatch(start)));
        };
        for (const RecordKind layer : {RecordKind::PredictedState, RecordKind::Frame}) {
            const Match match = opened({.serverHasTicks = false, .only = layer});
            QVERIFY(match.side({1}).tickPlacement.basis == TickBasis::Values);
            QVERIFY(match.side({1}).tickPlacement.uncertaintyTicks < setup_.netcode.tickRate / 2);
            // Predictions lead the server and pictures trail it, by an amount that no table shows.
            QVERIFY2(errorOf(match) < 0.3, qPrintable(QString::number(errorOf(match))));
            QCOMPARE(accused(match).join(", "), "");
            if (layer == RecordKind::PredictedState) {
                const double right = shareRight(match, 1, &PredictedState::tick);
                QVERIFY2(right > 0.9, qPrintable(QString::number(right)));
            }
        }
    }

    void playsClientsWithoutTicksOrAServer() {
        playSound(Style::Commands, "broadband");
        const Match match = opened(kNoTicks, styles::kPlayers);
        QVERIFY(match.ticks());
        const double seconds = static_cast<double>(match.ticks()->last - match.ticks()->first) /
                               setup_.netcode.tickRate;
        QVERIFY(std::abs(seconds - setup_.seconds) < 0.5);
        QCOMPARE(match.side({0}).tickPlacement.confirmed, 0.0);
        QCOMPARE(accused(match).join(", "), "");
    }
};

SYNCSCOPE_SUITE(TickPlacementTest)
#include "placement_test.moc"
