#include "app/sharing.hpp"
#include "app/exports.hpp"
#include "app/form_dialog.hpp"
#include "app/main_window.hpp"
#include "report/render.hpp"
#include "report/video.hpp"
#include "views/widgets.hpp"

#include <syncscope/recorder/convert/clip.hpp>
#include <syncscope/recorder/internal/database_header.hpp>
#include <syncscope/recorder/internal/repro.hpp>
#include <syncscope/recorder/report/budget.hpp>
#include <syncscope/recorder/report/compare.hpp>

#include <QCheckBox>
#include <QLineEdit>

namespace syncscope::inspector {
namespace {

QString spanText(TimeRange range) {
    return clockText(secondsOf(range.first), 1) + " to " + clockText(secondsOf(range.last), 1);
}

/// A failure goes in the banner, as the user may have looked away.
void exportInBackground(MainWindow& window, const QString& title, Jobs::Work work) {
    window.tell({});
    window.keep(
        window.session().jobs().start(title, std::move(work), [&window](const QString& message) {
            const QString text = "Not saved: " + plainText(message.toStdString());
            message == recorder::Cancelled().what() ? Q_EMIT window.session().statusMessage(text)
                                                    : window.tell(text);
        }));
}

Jobs::Finish tellSaved(Session& session, const QString& file) {
    return [&session, file] { Q_EMIT session.statusMessage("Saved " + file); };
}

/// Returns what reads the choice: no client stands for all.
std::function<std::vector<ClientId>()> addClientChoice(FormDialog& dialog, const Match& match) {
    QComboBox* box = dialog.addChoice("Clients", {"All"});
    for (const recorder::ClientInfo& client : match.clients()) {
        box->addItem(clientText(match, client.id), client.id.value);
    }
    return [box] {
        return box->currentIndex() == 0 ? std::vector<ClientId>()
                                        : std::vector{ClientId{box->currentData().toUInt()}};
    };
}

QByteArray reportInForm(const recorder::Report& report, const QString& suffix) {
    if (suffix == "json" || suffix == "csv") {
        return QByteArray::fromStdString(suffix == "json" ? toJson(report)
                                                          : recorder::toCsv({&report, 1}));
    }
    const recorder::Document document = toDocument(report);
    return suffix == "pdf"  ? toPdf(document)
           : suffix == "md" ? QByteArray::fromStdString(toMarkdown(document))
                            : toHtml(document);
}

/// All of a recording, of a folder's matches, or of a JSON report.
recorder::Report readBaseline(const QFileInfo& file, const recorder::Progress& progress) {
    const std::array inputs{file.filesystemFilePath()};
    if (!file.isDir() && !recorder::readDatabaseHeader(inputs[0])) {
        return recorder::readJsonReport(inputs[0]);
    }
    const recorder::Grouping grouping = recorder::groupByMatch(inputs);
    if (!grouping.unreadable.empty()) {
        throw Error(grouping.unreadable[0]);
    }
    if (grouping.matches.size() == 1) {
        return buildReport(Match::open(inputs),
                           {.depth = recorder::ReportDepth::Details, .progress = progress});
    }
    recorder::Survey survey = surveyMatches(grouping, progress);
    if (survey.builds.size() != 1 || !survey.unreadable.empty()) {
        throw Error(survey.unreadable.empty() ? "a baseline must be of one build"
                                              : survey.unreadable[0]);
    }
    return std::move(survey.builds[0]);
}

/// On the window's thread, which draws the charts.
void saveReport(MainWindow& window, const recorder::Report& report, const QString& file) {
    try {
        saveBytes(reportInForm(report, QFileInfo(file).suffix().toLower()), file, true);
    } catch (const Error& error) {
        window.tell("Not saved: " + plainText(error.what()));
        return;
    }
    const auto broken = std::ranges::count(report.budget, false, &recorder::LimitCheck::passed);
    Q_EMIT window.session().statusMessage(
        (report.budget.empty() ? QString()
         : broken == 0         ? "Within budget. "
                               : "Over budget on " + countText(broken, "limit") + ". ") +
        "Saved " + file);
}

} // namespace

void askToExportClip(MainWindow& window) {
    Session& session = window.session();
    const TimeRange range = session.range().value_or(session.view());
    auto* dialog = new FormDialog(window, "Export a clip", "Save");
    dialog->addNote((session.range() ? "The selected range, " : "What the timeline shows, ") +
                    spanText(range));
    dialog->addOutput(suggestedName(session, "-clip.syncdb"), "Recordings (*.syncdb)");
    const auto clients = addClientChoice(*dialog, session.match());
    const QCheckBox* redact =
        dialog->addCheck("Redact names, addresses, text values and account ids");
    dialog->ask([=, &window, &session, match = session.loaded().match] {
        const recorder::ClipOptions chosen{
            .range = range, .clients = clients(), .redact = redact->isChecked(), .overwrite = true};
        exportInBackground(
            window, "Writing the clip",
            [=, &session, file = dialog->output()](const recorder::Progress& progress) {
                recorder::ClipOptions options = chosen;
                options.progress = progress;
                recorder::clip(match, QFileInfo(file).filesystemFilePath(), options);
                return tellSaved(session, file);
            });
    });
}

void askToExportRepro(MainWindow& window) {
    Session& session = window.session();
    const std::optional<recorder::Finding> finding = session.subject().finding;
    if (!finding) {
        Q_EMIT session.statusMessage("Choose a finding first");
        return;
    }
    auto* dialog = new FormDialog(window, "Export a repro", "Save");
    dialog->addNote(QString("The steps behind %1 at tick %2, for a unit test or “syncscope replay”")
                        .arg(plainText(causeName(finding->cause)))
                        .arg(finding->tick.value));
    dialog->addOutput(suggestedName(session, "-repro.json"), "Repro files (*.json)");
    dialog->ask([=, &window, &session, match = session.loaded().match] {
        exportInBackground(window, "Writing the repro",
                           [=, &session, file = dialog->output()](const recorder::Progress&) {
                               const recorder::ReproText repro = reproOf(match, *finding);
                               saveBytes(QByteArray::fromStdString(repro.json), file, true);
                               return tellSaved(session,
                                                file + (repro.obstacle.empty()
                                                            ? ""
                                                            : ", but it cannot be replayed: " +
                                                                  plainText(repro.obstacle)));
                           });
    });
}

void askToExportReport(MainWindow& window) {
    const Session& session = window.session();
    const std::optional<TimeRange> range = session.range();
    auto* dialog = new FormDialog(
        window, range ? "Report on " + spanText(*range) : "Report on the match", "Save");
    dialog->addOutput(suggestedName(session, "-report.html"),
                      "Reports (*.html *.pdf *.md *.csv *.json)");
    const auto clients = addClientChoice(*dialog, session.match());
    const QLineEdit* baseline =
        dialog->addInput("Baseline", "A recording, folder or JSON report to compare with",
                         "Recordings and reports (*.syncdb *.json)");
    const QLineEdit* budget = dialog->addInput("Budget", "A file of limits", "Budgets (*.toml)");
    dialog->ask([=, &window, match = session.loaded().match] {
        const QString file = dialog->output();
        if (!QStringList{"html", "htm", "pdf", "md", "csv", "json"}.contains(
                QFileInfo(file).suffix(), Qt::CaseInsensitive)) {
            throw Error("a report's name must end in .html, .pdf, .md, .csv or .json");
        }
        const QString before = baseline->text();
        if (!before.isEmpty() && !QFileInfo::exists(before)) {
            throw Error(before.toStdString() + ": there is no such file or folder");
        }
        const recorder::Budget limits =
            budget->text().isEmpty()
                ? recorder::Budget()
                : recorder::readBudget(QFileInfo(budget->text()).filesystemFilePath());
        const auto measure = [=, &window, chosen = clients()](const recorder::Progress& progress) {
            const auto earlier = before.isEmpty()
                                     ? std::nullopt
                                     : std::optional(readBaseline(QFileInfo(before), progress));
            recorder::Report report =
                buildReport(match, {.range = range.value_or(recorder::kAllTime),
                                    .clients = chosen,
                                    .progress = progress});
            if (earlier) {
                report.comparison = compare(*earlier, report);
                report.comparison->baselineFile = before.toStdString();
            }
            report.budget =
                checkBudgetWithCauses(limits, report, [&](const std::string&) { return match; });
            return [&window, file, report] { saveReport(window, report, file); };
        };
        exportInBackground(window, "Making the report", measure);
    });
}

VideoScript videoScriptOf(const Session& session, const ArenaPanel& arena, TimeRange range) {
    if (hasOnlyTraffic(session.loaded().match)) {
        throw Error("this recording has no entities to show in a video");
    }
    VideoScript script(session, range);
    script.map = arena.camera();
    script.follow = arena.following();
    if (arena.orbit().isOn()) {
        script.orbit = arena.orbit().camera();
        script.follow = arena.orbit().following();
    }
    script.font = arena.font();
    return script;
}

void askToExportVideo(MainWindow& window) {
    static constexpr std::array kSizes{QSize(640, 360), kUsualVideoSize, QSize(1280, 720),
                                       QSize(1920, 1080)};
    constexpr std::chrono::seconds kAround(3);
    Session& session = window.session();
    auto* dialog = new FormDialog(window, "Export a video", "Save");
    dialog->addOutput(suggestedName(session, ".gif"), "Videos (*.gif *.mp4)");

    QComboBox* range = dialog->addChoice("Range", {});
    std::vector<TimeRange> ranges;
    const auto offer = [&](const QString& name, TimeRange span) {
        range->addItem(name + ", " + spanText(ranges.emplace_back(span)));
    };
    if (session.range()) {
        offer("Selected", *session.range());
    }
    offer("Around the playhead",
          {std::max(session.playhead() - kAround, session.round().time.first),
           std::min(session.playhead() + kAround, session.round().time.last)});
    offer("In the timeline", session.view());

    QComboBox* speed = dialog->addChoice("Speed", {});
    for (const double each : Playback::kSpeeds) {
        speed->addItem(QString::number(each) + "×", each);
    }
    speed->setCurrentIndex(speed->findData(window.playback().speed()));
    QComboBox* size = dialog->addChoice("Size", {});
    for (const QSize each : kSizes) {
        size->addItem(QString("%1×%2").arg(each.width()).arg(each.height()), each);
    }
    size->setCurrentIndex(size->findData(kUsualVideoSize));
    dialog->addNote("It shows the arena as it is set up now. Name it .gif or .mp4.");

    dialog->ask([=, &window, &session] {
        VideoScript script = videoScriptOf(session, window.arena(), ranges[range->currentIndex()]);
        script.speed = speed->currentData().toDouble();
        script.size = size->currentData().toSize();
        checkVideo(script, dialog->output());
        exportInBackground(
            window, "Making the video",
            [&session, script, file = dialog->output()](const recorder::Progress& progress) {
                saveVideo(script, file, true, progress);
                return tellSaved(session, file);
            });
    });
}

} // namespace syncscope::inspector
