#include "app/main_window.hpp"
#include "app/actions.hpp"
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
/// Raise it when docks are added or renamed, so that older layouts are passed over.
constexpr int kLayoutVersion = 1;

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
      startPage_(new StartPage([this] { browse(false); },
                               [this](const QStringList& files) { open(files); })),
      sheet_(new QWidget), pages_(new QStackedWidget), banner_(plainLabel({}, true)) {
    setWindowTitle("Syncscope");
    setWindowIcon(QIcon(":/syncscope.svg"));
    setAcceptDrops(true);
    // Stated, as docks that have never been shown claim room side by side, tabbed or not.
    setMinimumSize(kSmallestWindow);
    resize(size);
    addActionTable(*this);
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
        if (changes.testFlag(Change::Grown) && loader_.live() &&
            std::exchange(awaitingGrowth_, false) && session_.playhead() == initialPlayhead_) {
            playback_.catchUp();
        }
    });
    connect(&pollTimer_, &QTimer::timeout, this, [this] { showStatus(); });
    pollTimer_.start(kStatusPollMs);
    setTheme(theme());
    restoreSettings();
}

void MainWindow::restoreSettings() {
    if (settings_ == nullptr) {
        return;
    }
    setTheme(settings_->value("dark", true).toBool() ? darkTheme() : lightTheme());
    restoreGeometry(settings_->value("geometry").toByteArray());
    docks_.charts().choose(settings_->value("charts", ChartsPanel::kUsual).toUInt());
    for (const QVariant& entry : settings_->value("recent").toList()) {
        recent_ << entry.toStringList();
    }
    startPage_->setRecent(recent_);
}

void MainWindow::closeEvent(QCloseEvent* event) {
    if (settings_ != nullptr) {
        settings_->setValue("dark", theme().dark);
        settings_->setValue("geometry", saveGeometry());
        settings_->setValue("charts", docks_.charts().chosen());
        if (arranged_) {
            settings_->setValue("layout", workspace_->saveState(kLayoutVersion));
        }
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
    setWindowTitle(QFileInfo(files.value(0)).fileName() + more + " — Syncscope");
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

void MainWindow::resetLayout() {
    docks_.arrange();
    docks_.charts().choose(ChartsPanel::kUsual);
}

void MainWindow::adopt(LoadedMatch loaded, const StartPosition& place) {
    loader_.adopt(std::move(loaded), place);
    showMatch();
    awaitingGrowth_ = awaitingGrowth_ && !place.tick;
}

void MainWindow::open(const QStringList& files, bool joining) {
    std::vector<std::filesystem::path> inputs;
    for (const QString& file : files) {
        inputs.push_back(QFileInfo(file).filesystemFilePath());
    }
    const auto opened = [this] { showMatch(); };
    const auto failed = [this](const QString& message) {
        openProblem_ = "Not opened: " + plainText(message.toStdString());
        showBanner();
    };
    if (joining) {
        loader_.add(inputs, opened, failed);
    } else {
        loader_.open(inputs, opened, failed);
    }
}

void MainWindow::browse(bool joining) {
    const QString folder = recent_.isEmpty() ? QString() : QFileInfo(recent_[0].value(0)).path();
    const QStringList files = QFileDialog::getOpenFileNames(
        this, joining ? "Add recordings of this match" : "Open the recordings of a match", folder,
        "Recordings, logs and tables (*.syncdb *.jsonl *.csv *.tsv *.gz *.zst *.xz);;All files "
        "(*)");
    if (!files.isEmpty()) {
        open(files, joining);
    }
}

void MainWindow::showMatch() {
    playback_.pause();
    openProblem_.clear();
    initialPlayhead_ = session_.playhead();
    awaitingGrowth_ = session_.loaded().mayGrow();
    if (!std::exchange(arranged_, true)) {
        workspace_->resize(width(), height() - 3 * transport_->sizeHint().height());
        if (settings_ == nullptr ||
            !workspace_->restoreState(settings_->value("layout").toByteArray(), kLayoutVersion)) {
            docks_.arrange();
        }
    }
    pages_->setCurrentIndex(1);
    if (session_.match().description().kinds.empty()) {
        docks_.raise("Packets");
    }
    arena_->pane(0)->setFocus();
    rememberFiles();
    showStatus();
}

void MainWindow::showStatus() {
    status_->poll();
    showBanner();
}

void MainWindow::showBanner() {
    QStringList lines;
    if (!openProblem_.isEmpty()) {
        lines << openProblem_;
    }
    if (session_.isOpen()) {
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
