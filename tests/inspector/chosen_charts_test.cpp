// The charts that a user adds to the usual two.

#include "app/program.hpp"
#include "recorder/convert/named_match.hpp"
#include "support/patience.hpp"
#include "support/suite.hpp"
#include "window_driver.hpp"

#include <syncscope/recorder/recording_writer.hpp>

#include <QtWidgets>

using namespace syncscope;
using namespace syncscope::inspector;
using test::DroneMatch;

class ChosenChartsTest : public QObject {
    Q_OBJECT

    test::DroneFiles files_;

    static const ChartView& shown(test::WindowDriver& ui, const QString& name) {
        ui.window.docks().show(name);
        ui.settle();
        return ui.find<ChartView>(name);
    }

    static double peakOf(const ChartView& view, const QString& name) {
        double peak = 0;
        for (const ChartPoint& point :
             std::ranges::find(view.chart().series, name, &ChartSeries::name)->points) {
            peak = point.y > peak ? point.y : peak;
        }
        return std::round(peak * 100) / 100;
    }

private slots:
    void partsLieOnEachOtherAndAColumnKeepsItsWorstSecond() {
        const auto part = [](std::vector<ChartPoint> points) {
            return ChartSeries{.style = SeriesStyle::Steps, .reach = 1, .points = points};
        };
        const Chart chart{
            .series = {part({{0, 5}, {1, 1}, {4, 2}}), part({{0, 1}, {1, 9}, {4, 3}})},
            .stacked = true};
        auto top = stackedEdges(chart, 0, 5, 500).at(1);
        QVERIFY(std::isnan(top.at(4).y));
        top.erase(top.begin() + 4);
        QCOMPARE(top, (std::vector<ChartPoint>{{0, 6}, {1, 6}, {1, 10}, {2, 10}, {4, 5}, {5, 5}}));
        const auto far = stackedEdges(chart, 0, 50, 5);
        QCOMPARE(far.at(0).at(0).y, 1);
        QCOMPARE(far.at(1).at(0).y, 10);

        test::WindowDriver ui;
        ui.drop({files_.folder.path()});
        QVERIFY(shown(ui, "Bandwidth down, by part").chart().stacked);
    }

    void oneRespawnLeavesTheOtherCorrectionsReadable() {
        Chart chart{.xTo = 9,
                    .series = {{.colour = Qt::red,
                                .style = SeriesStyle::Stems,
                                .points = {{1, 0.2}, {3, 0.5}, {5, 0.3}}}}};
        QCOMPARE(logStartFor(chart), 0);
        chart.series[0].points.push_back({8, 120});
        chart.logFrom = logStartFor(chart);
        QCOMPARE(chart.logFrom, 0.1);
        QImage image(400, 140, QImage::Format_RGB32);
        QPainter painter(&image);
        drawChart(painter, image.rect(), chart);
        painter.end();
        // On a linear axis all that is red left of the respawn lies within its marker's five
        // pixels.
        std::set<int> rows;
        for (int y = 30; y < image.height(); ++y) {
            for (int x = 50; x < 300; ++x) {
                if (qRed(image.pixel(x, y)) - qBlue(image.pixel(x, y)) > 80) {
                    rows.insert(y);
                }
            }
        }
        QVERIFY2(rows.size() > 25, qPrintable(QString::number(rows.size())));
    }

    void theThreeErrorsAreChartedAndAllStayReadable() {
        test::WindowDriver ui;
        ui.drop({files_.folder.path()});
        ui.session.setView(ui.session.match().range());
        ui.session.setEntity(DroneMatch::kOther);
        ui.window.docks().charts().choose(0);
        QCOMPARE(peakOf(shown(ui, "Replication error"), "worst"), 0);
        const ChartView& prediction = shown(ui, "Prediction error");
        QCOMPARE(peakOf(prediction, "wrong"), 1.5);
        QCOMPARE(peakOf(prediction, "selected"), 0);
        QCOMPARE(peakOf(shown(ui, "Presentation error"), "selected"), 0.25);
        for (const ChartView* view : ui.window.docks().charts().views()) {
            if (view->isVisible()) {
                QCOMPARE(view->visibleRegion().boundingRect().height(), view->height());
                QVERIFY(view->timeArea().height() >= 3 * view->fontMetrics().height());
            }
        }
    }

    void anErrorThatCannotBeKnownIsNotChartedAsNone() {
        test::WindowDriver ui;
        ui.drop({files_.client});
        QCOMPARE(shown(ui, "Replication error").chart().emptyText,
                 "Not recorded: it needs the server's state");
        QVERIFY(shown(ui, "Server tick time").chart().emptyText.startsWith("Not recorded"));
    }

    void pinnedFieldsOutlastTheSelection() {
        test::WindowDriver ui;
        ui.drop({files_.folder.path()});
        ui.goTo("320");
        ui.window.docks().charts().choose(0);
        for (const auto& [entity, field] :
             {std::pair(DroneMatch::kOwn, "z"), std::pair(DroneMatch::kOther, "x")}) {
            ui.session.setEntity(entity);
            ui.session.setField(field);
            ui.window.docks().charts().reveal(ChartKind::Field);
            ui.settle();
            ui.click("Pin");
        }
        QCOMPARE(ui.find<ChartView>("drone 7: z").readings().at(0), "-2.50");
        QCOMPARE(ui.find<ChartView>("drone 9: x").readings().at(0), "10.0");
        ui.find("drone 7: z").findChild<QToolButton*>()->click();
        QCOMPARE(ui.window.docks().charts().views().size(), kChartKinds + 1);
        QCOMPARE(shown(ui, "Server tick time").readings().at(0), "0.10");
    }

    void theGamesCountersAreOfferedAndGoWithTheirMatch() {
        test::Scratch folder;
        test::NamedMatch::write(folder / "named.syncdb");
        test::WindowDriver ui;
        ui.drop({folder / "named.syncdb"});
        QMenu* menu = ui.window.docks().charts().menu();
        Q_EMIT menu->aboutToShow();
        ui.settle();
        menu->actions().last()->menu()->actions().at(0)->trigger();
        ui.goTo("105");
        QCOMPARE(ui.find<ChartView>("shots").readings(), std::vector<QString>{"2.50"});
        QVERIFY_THROWS_EXCEPTION(UsageError, ui.window.docks().show("shot"));
        ui.drop({files_.server});
        QCOMPARE(ui.window.docks().charts().views().size(), kChartKinds);
    }

    void viewsThatAreNamedBeforeTheWindowShowsComeToTheFront() {
        Session session;
        MainWindow window(session, nullptr, {1366, 768});
        window.adopt(LoadedMatch(files_.both()), {});
        window.docks().show("log, Entities,Bandwidth up, by part");
        window.show();
        QVERIFY(settle(session, test::kPatienceMs));
        for (const char* name : {"log summary", "entity summary", "Bandwidth up, by part"}) {
            QVERIFY2(!window.findChild<QWidget*>(name)->visibleRegion().isEmpty(), name);
        }
    }

    void aGameOverAStreamHasMessages() {
        test::Scratch folder;
        recorder::RecordingWriter writer(folder / "stream.syncdb");
        SideInfo side = DroneMatch::serverInfo();
        side.transport = Transport::WebSocket;
        const std::size_t piece = writer.addPiece({.info = side});
        for (std::int64_t tick = 0; tick < 64; ++tick) {
            writer.append(piece, Packet{.time = Time(tick * DroneMatch::kTick),
                                        .client = DroneMatch::kClient,
                                        .sequence = PacketSeq{tick},
                                        .bytes = 20});
        }
        writer.finish();
        test::WindowDriver ui;
        ui.drop({folder / "stream.syncdb"});
        ui.window.docks().show("messages");
        ui.settle();
        QCOMPARE(ui.find<QDockWidget>("Packets").windowTitle(), "Messages");
        QVERIFY(ui.text("packet summary").startsWith("64 messages"));
    }
};

SYNCSCOPE_SUITE(ChosenChartsTest)
#include "chosen_charts_test.moc"
