#pragma once

#include "app/docks.hpp"
#include "state/loader.hpp"
#include "state/playback.hpp"
#include "views/arena_panel.hpp"

#include <QMainWindow>

class QSettings;
class QStackedWidget;

namespace syncscope::inspector {

class StartPage;
class StatusLine;
class TransportBar;

class MainWindow : public QMainWindow {
public:
    /// Both must outlive it. Without settings it remembers nothing.
    MainWindow(Session& session, QSettings* settings, QSize size = {1600, 940});

    /// Shows a match that is open already.
    void adopt(LoadedMatch loaded, const StartPosition& place);
    /// Opens files or folders in the background. With `joining`, those of the open match are added.
    void open(const QStringList& files, bool joining = false);
    void browse(bool joining);

    void setTheme(const Theme& chosen);
    void resetLayout();
    /// Brings the status line and the banner up to date, as happens a few times a second.
    void showStatus();
    /// Lets work run on until it ends or the window closes.
    void keep(Job job) { kept_.push_back(std::move(job)); }

    [[nodiscard]] Session& session() const { return session_; }
    [[nodiscard]] Playback& playback() { return playback_; }
    [[nodiscard]] Loader& loader() { return loader_; }
    [[nodiscard]] Docks& docks() { return docks_; }
    [[nodiscard]] ArenaPanel& arena() const { return *arena_; }
    /// All between the menus and the status line.
    [[nodiscard]] QWidget& sheet() const { return *sheet_; }
    /// Newest first; each lists the files that were opened together.
    [[nodiscard]] const QList<QStringList>& recent() const { return recent_; }

protected:
    void dragEnterEvent(QDragEnterEvent* event) override;
    void dropEvent(QDropEvent* event) override;
    void closeEvent(QCloseEvent* event) override;

private:
    void showMatch();
    void showBanner();
    void restoreSettings();
    void rememberFiles();

    Session& session_;
    QSettings* settings_;
    QMainWindow* workspace_; ///< The arena and its docks.
    Playback playback_;
    Loader loader_;
    Docks docks_;
    ArenaPanel* arena_;
    StartPage* startPage_;
    QWidget* sheet_;
    QStackedWidget* pages_;
    QLabel* banner_;
    TransportBar* transport_ = nullptr;
    StatusLine* status_ = nullptr;
    QTimer pollTimer_;
    std::vector<Job> kept_;
    QList<QStringList> recent_;
    QString openProblem_;
    bool arranged_ = false;
    bool awaitingGrowth_ = false; ///< An unfinished match was opened, and may prove to be live.
    MatchTime initialPlayhead_;
};

} // namespace syncscope::inspector
