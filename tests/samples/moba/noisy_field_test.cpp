// The regression that a bandwidth budget is for: a build in which one field jitters.

#include "support/files.hpp"
#include "support/program.hpp"
#include "support/suite.hpp"

#include <syncscope/moba/match.hpp>
#include <syncscope/recorder/recorder.hpp>

#include <QJsonDocument>
#include <QJsonObject>
#include <random>

using namespace syncscope;
using namespace syncscope::moba;

namespace {

QString recordBuild(const std::filesystem::path& file, bool minionsTwitch) {
    recorder::Recorder recorder(file, {.queue = {.waitWhenFull = true}});
    const auto loop = setUpMatch({.seconds = 15, .world = {.players = 4}, .links = {"broadband"}},
                                 [&](const SideInfo& side) { return &recorder.addSide(side); });
    std::mt19937 noise(1);
    loop->gameServer().onTick = [&](World& world) {
        for (Creep& creep : world.creeps) {
            if (minionsTwitch && creep.type != Creep::Type::Tower) {
                creep.body.facing = static_cast<decltype(creep.body.facing)>(noise() % 360);
            }
        }
    };
    loop->run(std::chrono::hours(1));
    loop->finish();
    recorder.finish();
    return QString::fromStdString(file);
}

} // namespace

class NoisyFieldTest : public QObject {
    Q_OBJECT
private slots:
    void itComesFirstInTheComparisonAndFailsTheBudget() {
        const test::Scratch folder;
        const QString before = recordBuild(folder / "before.syncdb", false);
        const QString after = recordBuild(folder / "after.syncdb", true);
        const QString budget = QString::fromStdString(
            folder.write("budget.toml", "[down]\nmean_growth_percent = 5\n"));
        const auto report = [&](const QString& build) {
            return test::run("syncscope", {"report", build, "--baseline", before, "--budget",
                                           budget, "--no-findings", "--format", "json"});
        };
        QCOMPARE(report(before).exitCode, 0);

        const test::Outcome outcome = report(after);
        QCOMPARE(outcome.exitCode, 4);
        QVERIFY2(outcome.err.contains("field minion.facing grew most"), qPrintable(outcome.err));
        const QJsonValue json = QJsonDocument::fromJson(outcome.out.toUtf8()).object();
        QCOMPARE(json["comparison"]["changes"][0]["name"].toString(), "field minion.facing");
    }
};

SYNCSCOPE_SUITE(NoisyFieldTest)
#include "noisy_field_test.moc"
