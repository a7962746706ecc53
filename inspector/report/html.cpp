#include "charts/plot.hpp"
#include "report/render.hpp"

namespace syncscope::inspector {
namespace {

constexpr const char* kHtmlHead = R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<style>
body { font: 15px/1.5 system-ui, sans-serif; color: #1d2330; background: #fff; max-width: 920px;
       margin: 2.5em auto; padding: 0 1.2em; overflow-wrap: anywhere; }
h1 { font-size: 1.7em; margin-bottom: .5em; }
h2 { font-size: 1.15em; margin: 2em 0 .6em; padding-bottom: .25em; border-bottom: 1px solid #d5d9e0; }
h2.major { font-size: 1.45em; border-bottom: 2px solid #1d2330; }
p { margin: .6em 0; }
.note { color: #5b6474; font-size: .87em; }
.good, .bad { padding: .5em .8em; border-left: 4px solid; font-weight: 600; }
.good { color: #05603f; background: #e9f6f0; }
.bad { color: #9c3b00; background: #fdf0e7; }
pre { font-size: .82em; background: #f3f5f8; padding: .4em .7em; margin: -.3em 0 .9em;
      white-space: pre-wrap; user-select: all; }
.table { overflow-x: auto; margin: 0 0 1.2em; }
table { border-collapse: collapse; width: 100%; font-size: .88em; font-variant-numeric: tabular-nums; }
th, td { padding: .18em .6em; text-align: left; white-space: pre-wrap; overflow-wrap: normal; }
th { border-bottom: 1.5px solid #1d2330; }
tbody tr:nth-child(even) { background: #f3f5f8; }
.right { text-align: right; white-space: nowrap; }
.strong { font-weight: 600; }
.alarming { font-weight: 600; color: #9c3b00; }
.bar { width: 22%; }
.bar div { height: .7em; min-width: 1px; background: #9cc6e2; }
.strong .bar div { background: #0072b2; }
.grew { color: #9c3b00; }
.bar.grew div { background: #e08a4c; }
.shrank { color: #05603f; }
.bar.shrank div { background: #4fb08d; }
.headlines { display: flex; flex-wrap: wrap; gap: .7em; margin: 1em 0; }
.headlines div { flex: 1 1 10em; padding: .6em .9em; background: #f3f5f8; border-radius: 6px; }
.headlines b { display: block; font-size: 1.55em; line-height: 1.35; }
svg { display: block; width: 100%; height: auto; margin: .8em 0; }
@media print { * { print-color-adjust: exact; } svg, tr { break-inside: avoid; } h2 { break-after: avoid; } }
</style>
)";

QString htmlText(std::string_view text) {
    return shownText(text).toHtmlEscaped();
}

struct HtmlWriter {
    QString operator()(const recorder::Heading& heading) const {
        return (heading.major ? "<h2 class=\"major\">" : "<h2>") + htmlText(heading.text) + "</h2>";
    }

    QString operator()(const recorder::Paragraph& paragraph) const {
        constexpr std::array kOpenings{"<p>", "<p class=\"note\">", "<p class=\"good\">",
                                       "<p class=\"bad\">", "<pre>"};
        return kOpenings[static_cast<std::size_t>(paragraph.tone)] + htmlText(paragraph.text) +
               (paragraph.tone == recorder::Tone::Command ? "</pre>" : "</p>");
    }

    QString operator()(const recorder::Bullets& bullets) const {
        QString html = "<ul>\n";
        for (const std::string& item : bullets.items) {
            html += "<li>" + htmlText(item) + "</li>\n";
        }
        return html + "</ul>";
    }

    QString operator()(const recorder::Headlines& headlines) const {
        QString html = "<div class=\"headlines\">\n";
        for (const recorder::Headline& each : headlines.items) {
            html += "<div><span class=\"note\">" + htmlText(each.label) + "</span><b>" +
                    htmlText(each.value) + "</b><span class=\"note\">" + htmlText(each.detail) +
                    "</span></div>\n";
        }
        return html + "</div>";
    }

    QString operator()(const recorder::DocumentTable& table) const {
        const auto cell = [&](const QString& tag, std::size_t column, const std::string& text,
                              const QString& trend = {}) -> QString {
            const bool toRight = table.columns[column].align == recorder::Align::Right;
            return '<' + tag + (toRight ? " class=\"right" + trend + "\">" : QString(">")) +
                   htmlText(text) + "</" + tag + '>';
        };
        QString html = "<div class=\"table\"><table>\n<thead><tr>";
        for (std::size_t column = 0; column < table.columns.size(); ++column) {
            html += cell("th", column, table.columns[column].heading);
        }
        const bool hasBars = table.hasBars();
        html += QString(hasBars ? "<th></th>" : "") + "</tr></thead>\n<tbody>\n";
        for (std::size_t row = 0; row < table.rows.size(); ++row) {
            const recorder::RowLook look = table.lookOf(row);
            constexpr std::array kTrendClasses{"", " grew", " shrank"};
            const QString trend = kTrendClasses[static_cast<std::size_t>(look.trend)];
            html += look.alarming ? "<tr class=\"alarming\">"
                    : look.strong ? "<tr class=\"strong\">"
                                  : "<tr>";
            for (std::size_t column = 0; column < table.columns.size(); ++column) {
                html += cell("td", column, table.rows[row][column],
                             column + 1 == table.columns.size() ? trend : QString());
            }
            if (look.bar) {
                html += QString(R"(<td class="bar%1"><div style="width: %2%"></div></td>)")
                            .arg(trend)
                            .arg(100 * *look.bar, 0, 'f', 1);
            } else if (hasBars) {
                html += "<td></td>";
            }
            html += "</tr>\n";
        }
        return html + "</tbody></table></div>";
    }

    QString operator()(const recorder::Plot& plot) const {
        const QString svg = chartSvg(chartOfPlot(plot), {900, 220});
        return svg.mid(svg.indexOf("<svg"));
    }
};

} // namespace

QByteArray toHtml(const recorder::Document& document) {
    const QString title = htmlText(document.title);
    QString html =
        kHtmlHead + ("<title>" + title + "</title>\n</head>\n<body>\n<h1>" + title + "</h1>\n");
    for (const recorder::DocumentPart& part : document.parts) {
        html += std::visit(HtmlWriter(), part) + '\n';
    }
    return (html + "</body>\n</html>\n").toUtf8();
}

} // namespace syncscope::inspector
