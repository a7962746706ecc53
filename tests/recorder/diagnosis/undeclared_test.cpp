// A record that is there is evidence, whether or not its side lists the kind in `supplies`. The
// lack of one is evidence only if it does.

#include "recorder/styles/match.hpp"
#include "recorder/styles/side.hpp"
#include "support/files.hpp"
#include "support/suite.hpp"

#include <syncscope/recorder/analysis/findings.hpp>
#include <syncscope/recorder/recording_writer.hpp>

using namespace syncscope;
using namespace syncscope::recorder;
using Kind = RecordKind;

class UndeclaredTest : public QObject {
    Q_OBJECT

    test::Scratch scratch_;

    /// Of a match with a planted fault, in which no side declares these kinds. Of their records,
    /// one in `keepEvery` is kept.
    Diagnosis diagnosed(std::string_view name, std::initializer_list<Kind> kinds,
                        std::size_t keepEvery = 1) {
        const styles::Fault& fault =
            *std::ranges::find(styles::faults(), name, &styles::Fault::name);
        const RecordSet undeclared = RecordSet::of(kinds);
        for (std::uint64_t seed = 1; seed <= 20; ++seed) {
            const styles::Setup setup =
                faultySetup(fault, fault.styles.front(), styles::Depth::Full,
                            std::string(fault.links.front()), seed);
            styles::MatchRecords records;
            if (!playMatch(setup, records).firstEffect) {
                continue;
            }
            RecordingWriter writer(scratch_ / "match.syncdb", true);
            for (std::size_t side = 0; side < records.size(); ++side) {
                SideInfo info =
                    sideInfoOf(setup, side == 0 ? std::nullopt : std::optional(side - 1));
                info.supplies.bits &= ~undeclared.bits;
                const std::size_t piece = writer.addPiece({.info = info});
                std::size_t seen = 0;
                for (const Record& record : records[side].records()) {
                    if (!undeclared.has(kindOf(record)) || seen++ % keepEvery == 0) {
                        writer.append(piece, record);
                    }
                }
            }
            writer.finish();
            return diagnose(Match::open(scratch_ / "match.syncdb"));
        }
        return {};
    }

    /// Each bug, cheat and suspect as "cause class".
    static QString faultsIn(const Diagnosis& diagnosis) {
        QStringList found;
        for (const Finding& each : diagnosis.findings) {
            const CauseClass given = classOf(each);
            if (given == CauseClass::Bug || given == CauseClass::Cheat || each.suspect) {
                found << QString("%1 %2").arg(causeName(each.cause).data(),
                                              className(given).data());
            }
        }
        return found.join(", ");
    }

private slots:
    void findsABlendInUndeclaredFramesAndStates() {
        QCOMPARE(faultsIn(diagnosed("warp-blended", {Kind::Frame})), "teleport-blended bug");
        QCOMPARE(faultsIn(diagnosed("warp-blended",
                                    {Kind::Frame, Kind::ReceivedState, Kind::ServerState})),
                 "teleport-blended bug");
    }

    void findsABlendBetweenViewsThatWentUnrecorded() {
        QCOMPARE(faultsIn(diagnosed("warp-blended", {Kind::ReceivedState}, 10)),
                 "teleport-blended bug");
    }

    void claimsNoPathAcrossStatesThatWentUnrecorded() {
        const Diagnosis diagnosis = diagnosed("warp-blended", {Kind::ServerState}, 2);
        QVERIFY(!diagnosis.netcode.empty());
        QVERIFY(!faultsIn(diagnosis).contains("teleport-blended"));
    }

    void holdsUndeclaredFramesAgainstTheClientsData() {
        QCOMPARE(faultsIn(diagnosed("heading-long-way", {Kind::Frame})), "display-off-path bug");
    }

    void pairsUndeclaredFramesWithInputs() {
        QCOMPARE(faultsIn(diagnosed("step-per-frame", {Kind::Frame})), "frame-rate-dependent bug");
    }

    void callsNobodyACheatForFramesThatWentUnrecorded() {
        const QString found = faultsIn(diagnosed("step-per-frame", {Kind::Frame}, 2));
        QVERIFY2(found.contains("frame-rate-dependent suspect") && !found.contains("cheat"),
                 qPrintable(found));
    }

    void tellsUndeclaredRecordsFromMissingOnes() {
        const std::vector<std::string> limits = diagnosed("warp-blended", {Kind::Frame}).limits;
        QCOMPARE(limits.size(), 1U);
        QVERIFY2(limits[0].starts_with("Recorded, but not listed in 'supplies': frame."),
                 limits[0].c_str());
    }
};

SYNCSCOPE_SUITE(UndeclaredTest)
#include "undeclared_test.moc"
