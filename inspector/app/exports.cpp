#include "app/exports.hpp"
#include "app/form_dialog.hpp"
#include "app/main_window.hpp"

#include <syncscope/recorder/internal/imported_copy.hpp>
#include <syncscope/recorder/text/output_file.hpp>

#include <QBuffer>
#include <QFileDialog>

namespace syncscope::inspector {
namespace {

/// The chart that an export means, with its widget; nothing if none is in sight.
std::optional<std::pair<Chart, QWidget*>> chartInHand(MainWindow& window) {
    if (WhatIfPanel& whatIf = window.docks().whatIf(); !whatIf.visibleRegion().isEmpty()) {
        return std::pair<Chart, QWidget*>(whatIf.chart(), &whatIf);
    }
    ChartView* chosen = nullptr;
    for (ChartView* view : window.docks().charts().views()) {
        if (view->isVisible() && (chosen == nullptr || window.focusWidget() == view)) {
            chosen = view;
        }
    }
    if (chosen == nullptr) {
        return std::nullopt;
    }
    return std::pair<Chart, QWidget*>(chosen->chart(), chosen);
}

} // namespace

void saveBytes(const QByteArray& bytes, const QString& file, bool overwrite) {
    recorder::OutputFile out(QFileInfo(file).filesystemFilePath(), overwrite);
    out.write({bytes.constData(), static_cast<std::size_t>(bytes.size())});
    out.finish();
}

QString suggestedName(const Session& session, const QString& ending) {
    const QFileInfo recording(recorder::sourceOf(session.match().files().front().path()).files[0]);
    return recording.absolutePath() + '/' + recording.completeBaseName() + ending;
}

void askToSave(MainWindow& window, const QString& title, const QString& suggestion,
               const QStringList& filters, std::function<void(const QString&)> save) {
    window.playback().pause();
    auto* dialog = new QFileDialog(&window, title, suggestion);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setAcceptMode(QFileDialog::AcceptSave);
    dialog->setNameFilters(filters);
    dialog->setDefaultSuffix(QFileInfo(suggestion).suffix());
    QObject::connect(dialog, &QFileDialog::fileSelected, &window,
                     [&window, save = std::move(save)](const QString& file) {
                         try {
                             refuseOpenRecording(window, file);
                             Q_EMIT window.session().statusMessage("Saving " + file);
                             save(file);
                         } catch (const Error& error) {
                             Q_EMIT window.session().statusMessage("Not saved: " +
                                                                   plainText(error.what()));
                         }
                     });
    dialog->open();
}

void savePicture(QWidget& widget, const QString& file, bool overwrite) {
    QBuffer png;
    if (!widget.grab().save(&png, "PNG")) {
        throw Error("cannot draw the picture");
    }
    saveBytes(png.data(), file, overwrite);
}

void askToExportPicture(MainWindow& window) {
    askToSave(window, "Export a picture", suggestedName(window.session(), ".png"),
              {"Pictures (*.png)"}, [&window](const QString& file) {
                  savePicture(window.sheet(), file, true);
                  Q_EMIT window.session().statusMessage("Saved " + file);
              });
}

void askToExportChart(MainWindow& window) {
    Session& session = window.session();
    const auto chart = chartInHand(window);
    if (!chart || chart->first.note == kStillReading) {
        Q_EMIT session.statusMessage(chart ? "The chart is still being read" : "No chart is shown");
        return;
    }
    askToSave(window, "Export “" + chart->first.title + "”", suggestedName(session, ".csv"),
              {"Data or an image (*.csv *.svg *.png)"}, [&session, chart](const QString& file) {
                  const QString suffix = QFileInfo(file).suffix().toLower();
                  if (suffix == "png") {
                      savePicture(*chart->second, file, true);
                  } else {
                      saveBytes((suffix == "svg" ? chartSvg(chart->first, {900, 300}, theme())
                                                 : chartCsv(chart->first))
                                    .toUtf8(),
                                file, true);
                  }
                  Q_EMIT session.statusMessage("Saved " + file);
              });
}

} // namespace syncscope::inspector
