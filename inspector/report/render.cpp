#include "report/render.hpp"

#include <syncscope/recorder/text/line_reader.hpp>
#include <syncscope/recorder/text/output_file.hpp>
#include <syncscope/recorder/text/strings.hpp>
#include <syncscope/schema/error.hpp>

namespace syncscope::inspector {

QString shownText(std::string_view text) {
    return QString::fromStdString(recorder::printable(text));
}

Chart chartOfPlot(const recorder::Plot& plot) {
    Chart chart{.title = shownText(plot.title), .unit = shownText(plot.unit)};
    for (const recorder::PlotLine& line : plot.lines) {
        ChartSeries series{.name = shownText(line.name),
                           .colour = lightTheme().series(chart.series.size()),
                           .style = SeriesStyle::Steps,
                           .shape = static_cast<Shape>(chart.series.size() % 5),
                           .reach = 1};
        for (std::size_t point = 0; point < line.x.size(); ++point) {
            series.points.push_back({line.x[point], line.y[point]});
        }
        if (!line.x.empty()) {
            chart.xFrom =
                chart.series.empty() ? line.x.front() : std::min(chart.xFrom, line.x.front());
            chart.xTo = std::max(chart.xTo, line.x.back() + 1);
        }
        chart.series.push_back(std::move(series));
    }
    return chart;
}

void renderStandardInput(const QString& form) {
    if (form != "html" && form != "pdf") {
        throw UsageError("--render-report takes html or pdf");
    }
    const recorder::Document document =
        recorder::decodeDocument(recorder::LineReader("-").rest(recorder::kMaxLineBytes));
    const QByteArray bytes = form == "pdf" ? toPdf(document) : toHtml(document);
    recorder::OutputFile out("-", false);
    out.write({bytes.constData(), static_cast<std::size_t>(bytes.size())});
    out.finish();
}

} // namespace syncscope::inspector
