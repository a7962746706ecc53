#include "charts/legend.hpp"
#include "charts/plot.hpp"
#include "state/formatting.hpp"
#include "support/suite.hpp"

#include <QtWidgets>

using namespace syncscope::inspector;

class ChartTest : public QObject {
    Q_OBJECT
private slots:
    void reducingKeepsEverySpike() {
        ChartSeries series;
        for (int index = 0; index < 100'000; ++index) {
            series.points.push_back({static_cast<double>(index), index == 31'337   ? 9.0
                                                                 : index == 31'338 ? -4.0
                                                                                   : 1.0});
        }
        const auto points = reduced(series, 0, 100'000, 100);
        QVERIFY(points.size() <= 200);
        QCOMPARE(std::ranges::count(points, ChartPoint{31'337, 9}), 1);
        QCOMPARE(std::ranges::count(points, ChartPoint{31'338, -4}), 1);
    }

    void stepsHoldForTheirReachAndBreakAtAHole() {
        const ChartSeries series{
            .style = SeriesStyle::Steps, .reach = 1, .points = {{0, 5}, {1, 7}, {4, 2}}};
        auto points = reduced(series, 0, 5, 500);
        QVERIFY(std::isnan(points.at(4).y));
        points.erase(points.begin() + 4);
        QCOMPARE(points, (std::vector<ChartPoint>{{0, 5}, {1, 5}, {1, 7}, {2, 7}, {4, 2}, {5, 2}}));
        QCOMPARE(series.valueAt(1.5, 0), 7.0);
        QVERIFY(!series.valueAt(3, 0));
    }

    void namesStayTextInEveryForm() {
        const Chart chart{
            .title = "<script>&",
            .series = {{.name = "=1+\"2\"", .colour = Qt::red, .points = {{0, 1}, {2, 0.5}}}}};
        QCOMPARE(chartCsv(chart),
                 "series,time (s),<script>&\n\"'=1+\"\"2\"\"\",0,1\n\"'=1+\"\"2\"\"\",2,0.5\n");
        QXmlStreamReader svg(chartSvg(chart, {400, 200}));
        QStringList texts;
        while (!svg.atEnd()) {
            if (svg.readNext() == QXmlStreamReader::Characters) {
                texts << svg.text().toString();
            }
        }
        QVERIFY2(!svg.hasError(), qPrintable(svg.errorString()));
        QVERIFY(texts.contains("<script>&"));
    }

    void drawsWithinItsBoxAtAnyResolution() {
        for (const int dotsPerMetre : {3780, 11811}) {
            QImage image(500, 300, QImage::Format_RGB32);
            image.setDotsPerMeterX(dotsPerMetre);
            image.setDotsPerMeterY(dotsPerMetre);
            image.fill(Qt::green);
            QPainter painter(&image);
            drawChart(painter, {50, 50, 400, 200},
                      {.series = {{.colour = Qt::red, .points = {{0, 1}, {1, 2}}}}});
            QCOMPARE(image.pixelColor(448, 248), lightTheme().canvas);
            QCOMPARE(image.pixelColor(452, 252), Qt::green);
        }
    }

    void aLegendsValueEndsBeforeTheNextMarker() {
        for (const double value : {1.2e-05, -1.2e-05, -123'456'789.0, 0.012}) {
            const Chart chart{.series = {{.name = "a", .points = {{0, 1}, {1, value}}},
                                         {.name = "b", .colour = Qt::magenta}}};
            const auto drawn = [&](const std::vector<QString>& values) {
                QImage image(600, 40, QImage::Format_RGB32);
                image.fill(Qt::white);
                QPainter painter(&image);
                Legend(chart, QFont(), image.width(), true).draw(painter, lightTheme(), values);
                return image;
            };
            const QImage bare = drawn({});
            const QImage filled = drawn({amountText(value), ""});
            int valueEnd = 0;
            int marker = bare.width();
            for (int x = 0; x < bare.width(); ++x) {
                for (int y = 0; y < bare.height(); ++y) {
                    valueEnd = bare.pixel(x, y) != filled.pixel(x, y) ? x : valueEnd;
                    marker = bare.pixelColor(x, y) == Qt::magenta ? std::min(marker, x) : marker;
                }
            }
            QVERIFY(valueEnd > 0 && marker < bare.width());
            QVERIFY2(valueEnd + 5 < marker, qPrintable(amountText(value)));
        }
    }

    void writesAndReadsClockTimes() {
        QCOMPARE(clockText(750.25), "12:30.250");
        QCOMPARE(clockText(3599.9996), "1:00:00.000");
        QCOMPARE(parseClock(" 1:02:03,5 "), 3723.5);
        QCOMPARE(parseClock("750s"), 750.0);
        QVERIFY(!parseClock("750") && !parseClock("12:") && !parseClock("nans"));
    }
};

SYNCSCOPE_SUITE(ChartTest)
#include "chart_test.moc"
