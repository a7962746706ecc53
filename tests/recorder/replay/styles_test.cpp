// Replay against every style of netcode. The program leaves out bumps, hits and warps, and the
// records do not always tell of them, so any of those might pass for a difference.

#include "recorder/replay/replay_run.hpp"
#include "recorder/styles/match.hpp"
#include "support/suite.hpp"

using namespace syncscope;
using namespace syncscope::styles;
using syncscope::test::pathText;
using syncscope::test::readFile;
using syncscope::test::ReplayRun;
using syncscope::test::Scratch;

namespace {

QStringList skiffStep(const Setup& setup, double drag) {
    return {QCoreApplication::applicationDirPath() + "/skiff-step", QString::number(drag),
            setup.netcode.rounding == Rounding::EachStep ? "1" : "0",
            QString::number(1 / setup.netcode.inputRate, 'g', 17)};
}

} // namespace

class StylesReplayTest : public QObject {
    Q_OBJECT
    Scratch scratch_;
    std::vector<Setup> setups_;

    QString record(const Setup& setup) {
        recordMatch(setup, scratch_ / "match.syncdb");
        return pathText(scratch_ / "match.syncdb");
    }

    void addRow(std::string_view name, Setup setup) {
        // No program can run an input whose length varies and is not recorded.
        setup.netcode.recordsDuration |= setup.netcode.inputPerFrame;
        setup.seconds = std::min(setup.seconds, 15.0);
        QTest::addRow("%s, %s, %s, seed %d", std::string(name).c_str(),
                      std::string(nameOf(setup.depth)).c_str(), setup.link.c_str(),
                      static_cast<int>(setup.seed))
            << setups_.size();
        setups_.push_back(setup);
    }

private slots:
    void onlyAChangedRuleDiffers_data() {
        QTest::addColumn<std::size_t>("index");
        std::uint64_t seed = 0;
        for (int round = std::max(1, qEnvironmentVariableIntValue("SYNCSCOPE_FAULT_SEEDS"));
             round > 0; --round) {
            for (const Depth depth : {Depth::Full, Depth::Values, Depth::Server}) {
                const auto link = [&] {
                    return std::array{"broadband", "wifi", "mobile"}[++seed % 3];
                };
                for (const Style style : {Style::Ticked, Style::Commands, Style::Unpredicted,
                                          Style::Owned, Style::Rollback}) {
                    const std::string chosen = link();
                    addRow(nameOf(style), soundSetup(style, depth, chosen, seed));
                }
                const std::string chosen = link();
                addRow("arena", arenaSetup(depth, chosen, seed));
                addRow("room", roomSetup(depth, link(), round));
            }
        }
    }

    void onlyAChangedRuleDiffers() {
        QFETCH(std::size_t, index);
        const Setup& setup = setups_[index];
        const QString file = record(setup);
        const ReplayRun same({file}, skiffStep(setup, 1));
        const ReplayRun changed({file}, skiffStep(setup, 1.2));
        const QString told = QString::fromStdString(variantText(setup)) + "\n";
        const auto check = [&](const char* side, bool shows) {
            const QJsonValue sound = same.json[side]["verdict"];
            QVERIFY2(shows ? sound == "agrees" : sound != "differs",
                     qPrintable(
                         told + side +
                         QJsonDocument(same.json[side].toObject()).toJson(QJsonDocument::Compact) +
                         same.err));
            QVERIFY2(
                !shows || changed.json[side]["verdict"] == "differs",
                qPrintable(
                    told + "changed " + side +
                    QJsonDocument(changed.json[side].toObject()).toJson(QJsonDocument::Compact) +
                    changed.err));
        };
        const Style style = setup.netcode.style;
        // Without a record of control, which skiff a player's inputs move is a guess.
        const bool driverKnown = style != Style::Unpredicted &&
                                 !(style == Style::Rollback && setup.depth == Depth::Server);
        QVERIFY2(!same.json.isEmpty(), qPrintable(same.err));
        check("server", style != Style::Owned && driverKnown);
        check("client", style != Style::Unpredicted && setup.depth != Depth::Server);
    }

    void withoutInputsThereIsNoVerdict() {
        const Setup setup = soundSetup(Style::Ticked, Depth::State, "wifi", 1);
        const ReplayRun replay({record(setup), "--bisect"}, skiffStep(setup, 1.2));
        QCOMPARE(replay.exitCode, 125);
        QVERIFY2(replay.out.contains("Inputs are not recorded"), qPrintable(replay.out));
    }

    void aRollbackStepHasEveryPlayersInput() {
        Setup setup = soundSetup(Style::Rollback, Depth::Full, "broadband", 1);
        setup.seconds = 20;
        const QString asked = pathText(scratch_ / "asked.jsonl");
        const ReplayRun replay({record(setup), "--neighbours", "20"}, {"tee", asked});
        const QString lines = QString::fromStdString(readFile(asked.toStdString()));
        // The server's step of a tick comes before the client's.
        const QString line = lines.split('\n').filter(R"("tick":550,"ticks")").value(0);
        int inputs = 0;
        for (const QJsonValue other : QJsonDocument::fromJson(line.toUtf8())["others"].toArray()) {
            QCOMPARE(other["inputs"].toArray().size(), other["kind"] == "skiff" ? 1 : 0);
            inputs += other["inputs"][0]["tick"] == 550 ? 1 : 0;
        }
        QCOMPARE(inputs, int{kPlayers} - 1);
    }
};

SYNCSCOPE_SUITE(StylesReplayTest)
#include "styles_test.moc"
