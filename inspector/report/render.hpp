#pragma once

// The forms of a report that have charts. They need a QApplication and its thread, but no display.

#include "charts/chart.hpp"

#include <syncscope/recorder/report/document.hpp>

#include <QByteArray>

namespace syncscope::inspector {

/// One file that loads nothing and runs nothing.
QByteArray toHtml(const recorder::Document& document);

/// A4 pages. A table that runs over a page repeats its headings.
QByteArray toPdf(const recorder::Document& document);

Chart chartOfPlot(const recorder::Plot& plot);

/// A text of the document, with control characters made visible.
QString shownText(std::string_view text);

/// `syncscope-inspector --render-report html|pdf`, which `syncscope report` runs: it reads an
/// encoded document from standard input, and writes the form to standard output.
void renderStandardInput(const QString& form);

} // namespace syncscope::inspector
