#include "app/main_window.hpp"
#include "app/actions.hpp"
#include "app/dialogs.hpp"
#include "app/import_dialog.hpp"
#include "app/inboxes.hpp"
#include "app/start_page.hpp"
#include "app/status_line.hpp"
#include "app/transport_bar.hpp"
#include "views/widgets.hpp"

#include <syncscope/recorder/internal/imported_copy.hpp>

#include <QApplication>
#include <QDragEnterEvent>
#include <QFileDialog>
#include <QMimeData>
#include <QSettings>
#include <QStackedWidget>

namespace syncscope::inspector {
namespace {

constexpr QSize kSmallestWindow(1100, 600);
constexpr int kStatusPollMs = 200;
constexpr qsizetype kRecentKept = 8;

QStringList droppedFiles(const QMimeData& data) {
    QStringList files;
    for (const QUrl& url : data.urls()) {
        if (url.isLocalFile()) {
            files << url.toLocalFile();
        }
    }
    return files;
}

QMainWindow* embeddedWindow(QWidget* parent) {
    auto* window = new QMainWindow(parent);
    window->setWindowFlags(Qt::Widget);
    return window;
}

} // namespace

MainWindow::MainWindow(Session& session, QSettings* settings, QSize size)
    : session_(session), settings_(settings), workspace_(embeddedWindow(this)),
      playback_(session, [this] { transport_->showPlayback(); }), loader_(session),
      docks_(session, *workspace_), arena_(new ArenaPanel(session)),
      layouts_(*workspace_, docks_, settings), levels_(session, arena_->orbit(), settings),
      watch_(session, loader_,
             [this](const FolderWatch::Files& files) {
                 load({.inputs = files,
                       .failed = [this](const auto& failure) { explain(failure, false); }});
             }),
      sheet_(new QWidget), pages_(new QStackedWidget), banner_(plainLabel({}, true)) {
    setWindowIcon(QIcon(":/syncscope.svg"));
    setAcceptDrops(true);
    // Stated, as docks that have never been shown claim room side by side, tabbed or not.
    setMinimumSize(kSmallestWindow);
    resize(size);
    addActionTable(*this);
    startPage_ = new StartPage(*this, [this](const QStringList& files) { open(files); });
    transport_ = new TransportBar(session, playback_, this);
    status_ = new StatusLine(session, loader_, playback_);

    banner_->setObjectName("banner");
    banner_->setMargin(5);
    banner_->setAutoFillBackground(true);
    banner_->hide();
    workspace_->setCentralWidget(arena_);
    auto* matchPage = new QWidget;
    QVBoxLayout* matchColumn = columnIn(matchPage);
    matchColumn->addWidget(transport_);
    matchColumn->addWidget(workspace_, 1);
    pages_->addWidget(startPage_);
    pages_->addWidget(matchPage);
    QVBoxLayout* sheetColumn = columnIn(sheet_);
    sheetColumn->addWidget(banner_);
    sheetColumn->addWidget(pages_, 1);
    auto* central = new QWidget;
    QVBoxLayout* column = columnIn(central);
    column->addWidget(sheet_, 1);
    column->addWidget(status_);
    setCentralWidget(central);

    connect(&session, &Session::changed, this, [this](Changes changes) {
        if (changes.testFlag(Change::Grown)) {
            layouts_.suit(session_.loaded().match); // The side with the entities may come late.
        }
        if (changes.testFlag(Change::Grown) && loader_.live() &&
            std::exchange(awaitingGrowth_, false) && session_.playhead() == initialPlayhead_) {
            playback_.catchUp();
        }
    });
    connect(&pollTimer_, &QTimer::timeout, this, [this] { showStatus(); });
    pollTimer_.start(kStatusPollMs);
    setTheme(theme());
    restoreSettings();
    showStatus();
}

void MainWindow::restoreSettings() {
    if (settings_ == nullptr) {
        return;
    }
    setTheme(settings_->value("dark", true).toBool() ? darkTheme() : lightTheme());
    restoreGeometry(settings_->value("geometry").toByteArray());
    for (const QVariant& entry : settings_->value("recent").toList()) {
        recent_ << entry.toStringList();
    }
    startPage_->setRecent(recent_);
}

void MainWindow::closeEvent(QCloseEvent* event) {
    if (settings_ != nullptr) {
        settings_->setValue("dark", theme().dark);
        settings_->setValue("geometry", saveGeometry());
        layouts_.save();
    }
    QMainWindow::closeEvent(event);
}

void MainWindow::rememberFiles() {
    QStringList files;
    for (const recorder::RecordingFile& file : session_.match().files()) {
        const recorder::RecordingSource source = recorder::sourceOf(file.path());
        for (const std::filesystem::path& each : source.files) {
            files << QFileInfo(each).absoluteFilePath();
        }
    }
    recent_.removeAll(files);
    recent_.prepend(files);
    recent_.resize(std::min(recent_.size(), kRecentKept));
    if (settings_ != nullptr) {
        settings_->setValue("recent", QVariantList(recent_.begin(), recent_.end()));
    }
    const QString more = files.size() > 1 ? QString(" and %1 more").arg(files.size() - 1) : "";
    shownName_ = QFileInfo(files.value(0)).fileName() + more;
}

void MainWindow::setTheme(const Theme& chosen) {
    applyTheme(chosen);
    QPalette colours = QApplication::palette();
    colours.setColor(QPalette::Window, chosen.dark ? QColor(0x4a3c12) : QColor(0xfff0bf));
    banner_->setPalette(colours);
    if (session_.isOpen()) {
        session_.announce(Change::Theme);
    }
}

void MainWindow::keep(Job job) {
    std::erase_if(kept_, [](const Job& each) { return !each.running(); });
    kept_.push_back(std::move(job));
}

void MainWindow::prepare(Job job) {
    watch_.stop();
    preparing_ = std::move(job);
    showStatus();
}

void MainWindow::tell(const QString& text) {
    told_ = text;
    showBanner();
}

void MainWindow::adopt(LoadedMatch loaded, const StartPosition& place) {
    loader_.adopt(std::move(loaded), place);
    showMatch(place.tick || place.time);
}

void MainWindow::load(Loader::Request request) {
    request.opened = [this, placed = request.start.tick || request.start.time,
                      then = request.opened] {
        showMatch(placed);
        if (then) {
            then();
        }
    };
    loader_.open(std::move(request));
    showStatus();
}

void MainWindow::open(Loader::Request request) {
    prepare({});
    load(std::move(request));
}

void MainWindow::open(const QStringList& files, bool joining, std::function<void()> opened) {
    if (recorder::TriageIndex::suits(pathsOf(files))) {
        showInbox(*this, pathsOf(files));
        return;
    }
    open(
        {.inputs = pathsOf(files),
         .joining = joining,
         .opened = std::move(opened),
         .failed = [this, joining](const Loader::Failure& failure) { explain(failure, joining); }});
}

void MainWindow::explain(const Loader::Failure& failure, bool joining) {
    if (failure.toImport.isEmpty()) {
        tell("Not opened: " + plainText(failure.message.toStdString()));
    } else if (failure.recordings.isEmpty()) {
        askHowToImport(*this, failure.toImport, failure.message, joining);
    } else {
        open(failure.recordings, joining,
             [this, failure] { askHowToImport(*this, failure.toImport, failure.message, true); });
    }
}

QString MainWindow::lastFolder() const {
    return recent_.isEmpty() ? QString() : QFileInfo(recent_[0].value(0)).path();
}

void MainWindow::browse(bool joining) {
    const QStringList files = QFileDialog::getOpenFileNames(
        this, joining ? "Add recordings of this match" : "Open the recordings of a match",
        lastFolder(),
        "Recordings, logs, tables and captures (*.syncdb *.jsonl *.csv *.tsv *.pcap *.pcapng *.gz "
        "*.zst *.xz);;All files (*)");
    if (!files.isEmpty()) {
        open(files, joining);
    }
}

void MainWindow::watch(const QString& folder) {
    prepare({});
    tell({});
    watch_.start(folder);
}

void MainWindow::browseToWatch() {
    askForFolder(*this, "Open or watch a folder", [this](const QString& folder) { watch(folder); });
}

void MainWindow::showMatch(bool placed) {
    playback_.pause();
    told_.clear();
    initialPlayhead_ = session_.playhead();
    awaitingGrowth_ = session_.loaded().mayGrow() && !placed;
    if (!layouts_.arranged()) {
        workspace_->resize(width(), height() - 3 * transport_->sizeHint().height());
    }
    layouts_.suit(session_.loaded().match);
    pages_->setCurrentIndex(1);
    arena_->pane(0)->setFocus();
    rememberFiles();
    showStatus();
}

void MainWindow::showStatus() {
    status_->poll();
    const auto work = session_.jobs().status();
    startPage_->setActivity(work ? work->title + "…" : watch_.waitingText());
    QStringList title{shownName_, watch_.folder().isEmpty() ? "" : "watching " + watch_.folder(),
                      "Syncscope"};
    title.removeAll("");
    setWindowTitle(title.join(" — "));
    showBanner();
}

void MainWindow::showBanner() {
    QStringList lines;
    if (!told_.isEmpty()) {
        lines << told_;
    }
    if (session_.isOpen()) {
        if (!watch_.waitingText().isEmpty()) {
            lines << watch_.waitingText();
        }
        for (const QString& warning : session_.loaded().warnings(loader_.live())) {
            lines << warning;
        }
    }
    banner_->setText(lines.join('\n'));
    banner_->setVisible(!lines.isEmpty());
}

void MainWindow::dragEnterEvent(QDragEnterEvent* event) {
    if (!droppedFiles(*event->mimeData()).isEmpty()) {
        event->setDropAction(Qt::CopyAction);
        event->accept();
    }
}

void MainWindow::dropEvent(QDropEvent* event) {
    event->setDropAction(Qt::CopyAction);
    event->accept();
    open(droppedFiles(*event->mimeData()), true);
}

} // namespace syncscope::inspector
