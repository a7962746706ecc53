// The diagnosis against the game of five styles, whose truth is its own account of each fault.

#include "recorder/styles/match.hpp"
#include "support/files.hpp"
#include "support/suite.hpp"

#include <syncscope/recorder/analysis/findings.hpp>
#include <syncscope/recorder/convert/clip.hpp>

#include <QFile>

using namespace syncscope;
using namespace syncscope::recorder;
using namespace std::chrono_literals;
using styles::Depth;
using styles::Style;

class StylesDiagnosisTest : public QObject {
    Q_OBJECT

    test::Scratch scratch_;
    Tick firstEffect_;

    Match played(const styles::Setup& setup) {
        firstEffect_ = recordMatch(setup, scratch_ / "match.syncdb").firstEffect.value_or(Tick{-1});
        return Match::open(scratch_ / "match.syncdb");
    }

    /// From the first seed on which the fault takes effect.
    std::pair<Match, ClientId> planted(std::string_view name, Depth depth, std::size_t style = 0) {
        const styles::Fault& fault =
            *std::ranges::find(styles::faults(), name, &styles::Fault::name);
        for (std::uint64_t seed = 1;; ++seed) {
            const styles::Setup setup = faultySetup(fault, fault.styles.at(style), depth,
                                                    std::string(fault.links.front()), seed);
            Match match = played(setup);
            if (firstEffect_.value >= 0 || seed == 20) {
                return {match, styles::clientOfPlayer(setup.victim)};
            }
        }
    }

    /// Each finding of these classes as "cause client", in order.
    static QStringList accusations(const Diagnosis& diagnosis,
                                   const std::vector<CauseClass>& classes) {
        QStringList found;
        for (const Finding& each : diagnosis.findings) {
            if (std::ranges::count(classes, classOf(each)) > 0) {
                found << QString("%1 %2").arg(causeName(each.cause).data()).arg(each.client.value);
            }
        }
        return found;
    }

    static QString traitOf(const Diagnosis& diagnosis, const char* name) {
        return std::ranges::find(diagnosis.netcode, name, &NetcodeTrait::name)->value.c_str();
    }

private slots:
    void accusesNobodyInASoundMatch_data() {
        QTest::addColumn<int>("style");
        QTest::addColumn<int>("depth");
        for (std::size_t style = 0; style < styles::kStyleNames.size(); ++style) {
            for (std::size_t depth = 0; depth < styles::kDepthNames.size(); ++depth) {
                QTest::addRow("%s %s", styles::kStyleNames[style].data(),
                              styles::kDepthNames[depth].data())
                    << static_cast<int>(style) << static_cast<int>(depth);
            }
        }
    }

    void accusesNobodyInASoundMatch() {
        QFETCH(int, style);
        QFETCH(int, depth);
        const Diagnosis diagnosis =
            diagnose(played(soundSetup(static_cast<Style>(style), static_cast<Depth>(depth),
                                       "mobile", 1 + 4 * style + depth)));
        QCOMPARE(accusations(diagnosis, {CauseClass::Bug, CauseClass::Cheat}), QStringList());
    }

    /// In the first, held-up commands walk a teleported skiff back in one tick. In the second, a
    /// client answers an outage of 4 s with a lead of over 2 s.
    void accusesNobodyOfWhatFollowsALongOutage() {
        const auto trace = test::realData("links/lte-driving.down");
        if (!trace) {
            QSKIP("The measured links are absent.");
        }
        for (const auto& setup :
             {soundSetup(Style::Commands, Depth::State, trace->string(), 48586802),
              soundSetup(Style::Ticked, Depth::Server, trace->string(), 316931268)}) {
            QCOMPARE(accusations(diagnose(played(setup)), {CauseClass::Bug, CauseClass::Cheat}),
                     QStringList());
        }
    }

    void namesTheCauseAndClient_data() {
        QTest::addColumn<QString>("fault");
        QTest::addColumn<int>("depth");
        QTest::addColumn<QString>("cause");
        QTest::addColumn<QString>("causeClass");
        const auto row = [](const char* fault, Depth depth, const char* cause,
                            const char* causeClass) {
            QTest::addRow("%s %s", fault, nameOf(depth).data())
                << fault << static_cast<int>(depth) << cause << causeClass;
        };
        row("turn-rate", Depth::Full, "rules-diverge", "bug");
        row("turn-rate", Depth::Values, "rules-diverge", "suspect");
        row("drag", Depth::State, "rules-diverge", "suspect");
        row("wait-not-restored", Depth::Full, "state-not-restored", "bug");
        row("heading-not-restored", Depth::Values, "state-not-restored", "bug");
        row("barge-not-predicted", Depth::Full, "effect-not-predicted", "bug");
        row("replay-long", Depth::Values, "ack-mismatch", "bug");
        row("errors-ignored", Depth::Values, "correction-skipped", "bug");
        row("heading-long-way", Depth::Full, "display-off-path", "bug");
        row("smoothed-twice", Depth::Full, "display-off-path", "bug");
        row("offset-stays", Depth::Full, "display-off-path", "bug");
        row("step-per-frame", Depth::Full, "frame-rate-dependent", "bug");
        row("step-per-frame", Depth::Server, "frame-rate-dependent", "suspect");
        row("long-durations", Depth::Server, "implausible-client", "cheat");
        row("fast-steps", Depth::Full, "implausible-client", "cheat");
        row("inputs-capped", Depth::Server, "intent-backlog", "bug");
        row("half-lead", Depth::Server, "clock-behind", "bug");
        row("small-mtu", Depth::State, "oversize-packets", "bug");
        row("pose-beats-warp", Depth::Server, "authority-conflict", "bug");
        row("narrow-link", Depth::State, "congestion", "network");
        row("uplink-drops", Depth::Full, "intent-lost", "network");
        row("last-bits", Depth::Full, "float-noise", "expected");
        row("ghost-bumps", Depth::Full, "remote-mispredicted", "expected");
        row("wrong-guesses", Depth::Full, "remote-mispredicted", "expected");
        row("heading-not-rewound", Depth::Server, "rewind-mismatch", "bug");
    }

    void namesTheCauseAndClient() {
        QFETCH(QString, fault);
        QFETCH(int, depth);
        QFETCH(QString, cause);
        QFETCH(QString, causeClass);
        const auto [match, client] = planted(fault.toStdString(), static_cast<Depth>(depth));
        const Diagnosis diagnosis = diagnose(match);
        const QString expected = QString("%1 %2").arg(cause).arg(client.value);
        const QStringList named =
            accusations(diagnosis, {parseClass(causeClass.toStdString()).value()});
        QString story;
        for (const Finding& each : diagnosis.findings) {
            story += QString("\n%1 (%2): %3")
                         .arg(causeName(each.cause).data(), className(classOf(each)).data(),
                              each.summary.c_str());
        }
        QVERIFY2(named.contains(expected), qPrintable(story));
        QStringList others = accusations(diagnosis, {CauseClass::Bug, CauseClass::Cheat});
        others.removeAll(expected);
        QVERIFY2(others.isEmpty(), qPrintable(story));
    }

    void givesOneBugOneFingerprintInEveryStyle() {
        for (std::size_t style = 0; style < 3; ++style) {
            const Finding finding =
                diagnose(planted("turn-rate", Depth::Full, style).first).findings.at(0);
            QCOMPARE(finding.field, "heading");
            QCOMPARE(finding.fingerprint, "rules-diverge/skiff/heading");
            QVERIFY(finding.tick >= firstEffect_ - 2);
        }
    }

    void givesEachAckBugItsOwnFingerprint() {
        for (const auto& [fault, fingerprint] :
             {std::pair("ack-one-low", "ack-mismatch/ack-behind"),
              std::pair("replay-short", "ack-mismatch/replay-short"),
              std::pair("replay-long", "ack-mismatch/replay-long")}) {
            for (std::size_t style = 0; style < 2; ++style) {
                QCOMPARE(
                    diagnose(planted(fault, Depth::Full, style).first).findings.at(0).fingerprint,
                    fingerprint);
            }
        }
    }

    void countsMispredictionsWithoutReconcileRecords() {
        const Diagnosis diagnosis = diagnose(planted("turn-rate", Depth::Values).first);
        QVERIFY(!diagnosis.correctionsRecorded);
        QVERIFY(diagnosis.mispredictions > 50);
        QCOMPARE(diagnosis.limits.size(), 1U);
    }

    void infersTheKindOfNetcode() {
        for (std::uint64_t seed = 1; seed <= 3; ++seed) {
            for (const Style style :
                 {Style::Ticked, Style::Commands, Style::Unpredicted, Style::Rollback}) {
                styles::Setup setup = soundSetup(style, Depth::Values, "broadband", seed);
                setup.seconds = 12;
                const styles::Netcode& net = setup.netcode;
                const Diagnosis model = describeNetcode(played(setup));
                QCOMPARE(traitOf(model, "input_numbers"),
                         net.numberedByTime ? "rising" : "consecutive");
                QCOMPARE(traitOf(model, "prediction"), style == Style::Rollback      ? "everyone"
                                                       : style == Style::Unpredicted ? "none"
                                                                                     : "own");
                QCOMPARE(traitOf(model, "others_precision"),
                         net.rounding == styles::Rounding::None ? "exact" : "rounded");
                if (style != Style::Unpredicted) {
                    QCOMPARE(traitOf(model, "inputs"),
                             net.runsOnArrival() ? "on-arrival" : "tick-locked");
                }
                QVERIFY(model.misfits.empty());
            }
        }
    }

    void goesOnFromWhereALiveMatchWas() {
        const auto [whole, client] = planted("turn-rate", Depth::Full);
        const MatchTime start = whole.range().first;
        clip(whole, scratch_ / "start.syncdb", {.range = TimeRange{start, start + 26s}});
        int windows = 0;
        const auto count = [&](double) { return ++windows > 0; };

        LiveDiagnosis live;
        live.update(Match::open(scratch_ / "start.syncdb"), count);
        QCOMPARE(std::exchange(windows, 0), 3); // The first 12 s have settled.
        const Diagnosis grown = live.update(whole, count);
        QCOMPARE(windows, 1);

        const Diagnosis afresh = diagnose(whole);
        QCOMPARE(grown.corrections.size(), afresh.corrections.size());
        QCOMPARE(grown.findings.size(), afresh.findings.size());
        QCOMPARE(grown.findings.at(0).summary, afresh.findings.at(0).summary);
        QCOMPARE(grown.findings.at(0).client.value, client.value);
    }

    void hasARuleAndASectionForEachCause() {
        QFile manual(test::sourceFile("docs/diagnosis.md").c_str());
        QVERIFY(manual.open(QFile::ReadOnly));
        const QString text = manual.readAll();
        for (std::size_t index = 0; index < kCauses; ++index) {
            const auto cause = static_cast<Cause>(index);
            QVERIFY(parseCause(causeName(cause)) == cause);
            QVERIFY(!usualFix(cause).empty());
            QVERIFY2(text.contains(QString("\n### %1\n").arg(causeName(cause).data())),
                     causeName(cause).data());
        }
    }
};

SYNCSCOPE_SUITE(StylesDiagnosisTest)
#include "styles_test.moc"
