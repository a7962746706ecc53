// What the window shows is so: each test is a way in which it could mislead.

#include "state/navigation.hpp"
#include "support/program.hpp"
#include "support/suite.hpp"
#include "views/charts_panel.hpp"
#include "views/timeline_view.hpp"
#include "window_driver.hpp"

#include <syncscope/recorder/convert/clip.hpp>

#include <QtWidgets>

using namespace syncscope;
using namespace syncscope::inspector;
using test::DroneMatch;
using test::WindowDriver;

class TruePicturesTest : public QObject {
    Q_OBJECT
    test::Scratch folder_;
    test::DroneFiles drones_;
    std::filesystem::path climb_ = folder_ / "climb";

    static void play(const std::filesystem::path& file, const QString& words) {
        const test::Outcome outcome =
            test::run("syncscope-c-game",
                      words.split(' ') << "--record" << QString::fromStdString(file.string()));
        QCOMPARE(outcome.exitCode, 0);
    }

    /// The row of Details that starts so, or one so many below it.
    static QString detail(WindowDriver& ui, const QString& start, int below = 0) {
        for (int row = 0; row < ui.find<QTableView>("fields").model()->rowCount(); ++row) {
            if (ui.row("fields", row).startsWith(start)) {
                return ui.row("fields", row + below);
            }
        }
        return {};
    }

    static Callout callout(WindowDriver& ui, const QString& title, std::size_t pane = 0) {
        const auto& all = ui.window.arena().pane(pane)->arenaFrame().callouts;
        const auto found = std::ranges::find(all, title, &Callout::title);
        return found == all.end() ? Callout() : *found;
    }

    static bool hasColour(WindowDriver& ui, const QRect& box, QColor colour) {
        const QImage picture = ui.find("timeline").grab(box).toImage();
        for (int x = 0; x < picture.width(); ++x) {
            if (picture.pixelColor(x, picture.height() - 3) == colour) {
                return true;
            }
        }
        return false;
    }

private slots:
    /// The game says that this fault first takes effect at tick 1121, for client 1.
    void initTestCase() {
        play(climb_, "--seconds 40 --seed 4 --clip --player 1 --fault weak-climb --fault-at 36 "
                     "--link mobile");
    }

    void commaFromAMarkFramesTheBugFromTheSide() {
        WindowDriver ui;
        ui.drop({climb_});
        QCOMPARE(ui.find<QToolButton>("link 1").text(), "rules-diverge · bug");
        ui.press(Qt::Key_Comma);
        QCOMPARE(ui.session.tick(), Tick{1121});
        QCOMPARE(ui.text("cause"), "rules-diverge · bug");
        QCOMPARE(ui.session.field(), "vy");
        QVERIFY(ui.window.arena().camera().plane != Plane::XZ); // Y is up.
        QVERIFY2(detail(ui, "vy").contains("-6.0312!"), qPrintable(detail(ui, "vy")));
        QCOMPARE(detail(ui, "vy", 1), "  should be |  |  | -6.1406 | ");
        QCOMPARE(detail(ui, "vy", 2), "  off by |  |  | +0.11! | ");

        // The server ran input 64941 at tick 1126, and the next at 1128.
        ui.goTo("1127");
        QCOMPARE(detail(ui, "From").section(" | ", 3, 3), "#64941");
        QVERIFY(distance(callout(ui, "Server").position, callout(ui, "Predicted").position) < 0.2);
        ArenaView& pane = *ui.window.arena().pane(0);
        QVERIFY(pane.rect().contains(pane.markerOf(Layer::Server, ui.session.entity())->toPoint()));
    }

    void aCauseAtAMarkIsALinkAndItsExplanationStaysThere() {
        WindowDriver ui;
        ui.drop({climb_});
        ui.click("link 1");
        QCOMPARE(ui.session.tick(), Tick{1121});
        ui.goTo("900");
        QCOMPARE(ui.text("cause"), "");
        ui.goTo("1121");
        QCOMPARE(ui.text("cause"), "rules-diverge · bug");
        ui.press(Qt::Key_PageDown);
        QCOMPARE(ui.text("cause"), "");
    }

    void aFieldsChartHasTheValuesOfDetails() {
        WindowDriver ui;
        ui.drop({climb_});
        ui.click("link 1");
        QVERIFY(ui.text("summary").contains("tick 1121: corrected by 0.0078 m at tick 1122."));
        ui.window.docks().charts().reveal(ChartKind::Field);
        for (int tick = 1121; tick < 1140; ++tick) {
            ui.goTo(QString::number(tick));
            const QStringList cells = detail(ui, "vy").remove('!').split(" | ");
            const auto readings = ui.window.docks().charts().view(ChartKind::Field)->readings();
            QVERIFY2(std::abs(readings.at(2).toDouble() - cells.at(3).toDouble()) < 0.006,
                     qPrintable(readings.at(2) + " against " + cells.join(' ')));
        }
    }

    void theLayoutOutlastsThe3dViewAndFindingsFitTheirWidth() {
        WindowDriver ui;
        ui.window.resize(1400, 800);
        ui.drop({climb_});
        auto& list = ui.find<QListWidget>("findings");
        const int width = list.width();
        ui.press(Qt::Key_V);
        ui.press(Qt::Key_V);
        QCOMPARE(list.width(), width);
        const int height = list.visualItemRect(list.item(0)).height();
        list.setFixedWidth(width * 2 / 3);
        QTRY_VERIFY(list.visualItemRect(list.item(0)).height() > height);
    }

    void aFindingGivesItsRangeAndLeadsToItsStart() {
        WindowDriver ui;
        ui.drop({drones_.folder.path()});
        const recorder::Finding finding{.cause = recorder::Cause::RulesDiverge,
                                        .client = DroneMatch::kClient,
                                        .ticks = {{200}, {420}},
                                        .tick = {400},
                                        .time = test::droneTime(400)};
        showFinding(ui.session, finding);
        ui.settle();
        QCOMPARE(ui.session.tick(), Tick{400});
        QCOMPARE(ui.text("finding ticks"), "Ticks 200..420");
        ui.click("Go to the first");
        QCOMPARE(ui.session.tick(), Tick{200});
        QCOMPARE(ui.session.field(), "z");
        QCOMPARE(ui.text("cause"), "rules-diverge · bug");
    }

    void anErrorHasTheColourOfItsOwnCause_data() {
        QTest::addColumn<int>("explainedBy");
        QTest::addColumn<bool>("orange");
        QTest::newRow("the bug explains its correction") << 0 << true;
        QTest::newRow("the push does") << 1 << false;
        QTest::newRow("no correction") << -1 << false;
    }

    /// The drone's only errors are those of the push, at ticks 200 and 201.
    void anErrorHasTheColourOfItsOwnCause() {
        QFETCH(int, explainedBy);
        QFETCH(bool, orange);
        WindowDriver ui;
        ui.drop({drones_.folder.path()});
        recorder::Diagnosis diagnosis{.findings = {{.cause = recorder::Cause::RulesDiverge,
                                                    .client = DroneMatch::kClient,
                                                    .episodes = {{{100}, {300}}}},
                                                   {.cause = recorder::Cause::ServerEffect,
                                                    .client = DroneMatch::kClient,
                                                    .episodes = {{{200}, {201}}}}}};
        if (explainedBy >= 0) {
            diagnosis.corrections = {{.client = DroneMatch::kClient,
                                      .tick = {201},
                                      .time = test::droneTime(203),
                                      .finding = explainedBy}};
        }
        ui.session.setDiagnosis(std::make_shared<recorder::Diagnosis>(diagnosis), {});
        ui.settle();
        const QRect lane = ui.find<TimelineView>("timeline").rowBox(TimelineView::kErrorRow);
        QCOMPARE(hasColour(ui, lane, theme().bad), orange);
        QCOMPARE(hasColour(ui, lane, theme().fine), !orange);
    }

    void theHighlightStaysOnItsFieldAsRowsComeAndGo() {
        WindowDriver ui;
        ui.drop({climb_});
        ui.click("link 1");
        auto& table = ui.find<QTableView>("fields");
        table.setFocus();
        std::set<int> rows;
        for (int tick = 1118; tick < 1150; ++tick) {
            ui.session.seek(momentOfTick(ui.session.match(), Tick{tick}));
            ui.settle();
            const int row = table.selectionModel()->selectedRows().at(0).row();
            QVERIFY2(ui.row("fields", row).startsWith("vy"), qPrintable(ui.row("fields", row)));
            rows.insert(row);
        }
        QVERIFY(rows.size() > 1);
    }

    void theArenaAndDetailsAgreeOnWhatIsTolerated() {
        WindowDriver ui;
        ui.drop({drones_.folder.path()});
        ui.goTo("201");
        ui.session.setAlignment(Alignment::SameTick);
        ui.session.setTolerance(9999);
        ui.settle();
        QCOMPARE(detail(ui, "Error").section(" | ", 2, 3), "none | tolerated");
        QCOMPARE(callout(ui, "Received").detail, "no error");
        QCOMPARE(callout(ui, "Predicted").detail, "tolerated");
    }

    void onlyABugIsOrange() {
        WindowDriver ui;
        ui.window.resize(1600, 1000);
        ui.drop({climb_});
        ui.press(Qt::Key_F);
        const auto& timeline = ui.find<TimelineView>("timeline");
        QVERIFY(hasColour(ui, timeline.overviewBox(), theme().bad));
        QVERIFY(hasColour(ui, timeline.rowBox(TimelineView::kFirstClientRow + 1), theme().bad));
        QVERIFY(!hasColour(ui, timeline.rowBox(TimelineView::kFirstClientRow), theme().bad));

        // The server's file alone shows lost inputs, and the events that it emitted.
        ui.window.open({QString::fromStdString((climb_ / "drones-4-server.syncdb").string())});
        ui.settle();
        QVERIFY(!hasColour(ui, timeline.overviewBox(), theme().bad));
        QVERIFY(hasColour(ui, timeline.overviewBox(), theme().series(4)));
        QVERIFY(hasColour(ui, timeline.rowBox(TimelineView::kEventRow), theme().fine));
    }

    /// The game says that the lost removal takes effect at tick 180.
    void anEntityThatOnlyTheClientHasIsAnError() {
        play(folder_ / "ghost.syncdb", "--seconds 20 --fault removals-once --link mobile");
        WindowDriver ui;
        ui.drop({folder_ / "ghost.syncdb"});
        QCOMPARE(ui.session.tick(), Tick{180});
        ui.goTo("160");
        ui.press(Qt::Key_N);
        QCOMPARE(ui.session.tick(), Tick{180});
        QCOMPARE(detail(ui, "Error").section(" | ", 2, 2), "only here!");
        QCOMPARE(callout(ui, "Received").fault, "the server has no such entity");
    }

    void aWrongShieldIsShownAtTheScaleOfItsBody() {
        play(folder_ / "shield.syncdb", "--seconds 20 --fault slow-fields-once --link mobile");
        WindowDriver ui;
        ui.drop({folder_ / "shield.syncdb"});
        QCOMPARE(ui.session.tick(), Tick{171});
        QCOMPARE(ui.session.field(), "shield");
        QVERIFY(callout(ui, "Received").fault.startsWith("shield off by +20"));
        QVERIFY(!callout(ui, "Received").errorFrom);
        QVERIFY(ui.window.arena().camera().span > 1);
    }

    void aJudgedActionNamesAndShowsItsParties() {
        WindowDriver ui;
        ui.drop({drones_.folder.path()});
        ui.press(Qt::Key_J);
        QVERIFY(
            ui.text("verdict").startsWith("Hit: action 1 by Client 4 · <b>Ada</b> at drone 9."));
        QCOMPARE(callout(ui, "True position").position.x, 20 - 350.0 / 32);
        QCOMPARE(callout(ui, "Shooter", 2).position.x, 350.0 / 8);
    }

    void aCopiedCommandKeepsTheModeAndTheFrame() {
        WindowDriver ui;
        ui.drop({drones_.folder.path()});
        ui.goTo("120");
        ui.press(Qt::Key_Right, Qt::AltModifier);
        ui.press(Qt::Key_T);
        const QStringList words = commandForView(ui.session).split(' ');
        const auto after = [&](const char* option) {
            return words.value(words.indexOf(option) + 1).toStdString();
        };
        const StartPosition place = startPositionIn(
            ui.session.loaded().match, {.time = after("--time"), .mode = after("--mode")});
        QVERIFY(ui.session.playhead() > test::droneTime(120));
        QCOMPARE(place.time, ui.session.playhead());
        QCOMPARE(place.alignment, Alignment::SameTick);
    }

    void aBookmarkKeepsItsTickInAClip() {
        WindowDriver ui;
        ui.drop({climb_});
        ui.goTo("1000");
        ui.session.addBookmark("here");
        const MatchTime time = ui.session.playhead();
        recorder::clip(ui.session.match(), folder_ / "clip.syncdb",
                       {.range = {time - Micros(1'000'000), time + Micros(1'000'000)}});
        std::filesystem::remove(climb_ / "drones-4-server.syncdb.bookmarks");
        ui.window.open({QString::fromStdString((folder_ / "clip.syncdb").string())});
        ui.settle();
        QCOMPARE(ui.session.playhead(), time);
        QCOMPARE(ui.session.tick(), Tick{1000});
    }

    void aFieldThatTravelsInWholeUnitsKeepsItsFraction() {
        WindowDriver ui;
        ui.drop({folder_.write(
            "whole.jsonl",
            R"({"record":"match","role":"server","description":{"name":"t","tick_rate":20,"kinds":[)"
            R"({"name":"t","fields":[{"name":"x","role":"position_x","step":1},)"
            R"({"name":"y","role":"position_y","step":1}]}]}})"
            "\n"
            R"({"record":"server_state","time_us":0,"tick":1,)"
            R"("rows":[{"id":7,"kind":"t","values":{"x":1.25,"y":2}}]})"
            "\n")});
        ui.session.setEntity(EntityId{7});
        ui.settle();
        QCOMPARE(detail(ui, "x").section(" | ", 1, 1), "1.25");
        QCOMPARE(detail(ui, "y").section(" | ", 1, 1), "2");
    }

    void aTableWithoutARadiusKeepsItsTeams() {
        WindowDriver ui;
        ui.drop({folder_.write("teams.csv", "tick,time,entity,team,x,y\n0,0,1,0,0,0\n0,0,2,1,9,9\n"
                                            "1,0.1,1,0,0,0\n1,0.1,2,1,9,9\n")});
        ArenaView& pane = *ui.window.arena().pane(0);
        const QImage picture = pane.grab().toImage();
        const auto beside = [&](std::uint64_t id) {
            return picture.pixelColor(pane.markerOf(Layer::Server, EntityId{id})->toPoint() +
                                      QPoint(4, 3));
        };
        QVERIFY(beside(1) != theme().canvas && beside(2) != theme().canvas);
        QVERIFY(beside(1) != beside(2));
    }
};

SYNCSCOPE_SUITE(TruePicturesTest)
#include "true_pictures_test.moc"
