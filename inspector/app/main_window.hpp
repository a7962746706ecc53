#pragma once

#include "app/layouts.hpp"
#include "app/levels.hpp"
#include "state/folder_watch.hpp"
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
    /// It asks how to import what does not open as it is.
    void open(const QStringList& files, bool joining = false, std::function<void()> opened = {});
    /// The same, for a caller that deals with a failure itself.
    void open(Loader::Request request);
    /// Says why something was not opened, or asks how to import it.
    void explain(const Loader::Failure& failure, bool joining);
    void browse(bool joining);
    /// Shows a folder's newest match, and later ones, until something else is opened.
    void watch(const QString& folder);
    void browseToWatch();
    /// Holds work that will open a match, until something else is opened.
    void prepare(Job job);
    /// In the banner, until a match is opened. An empty text clears it.
    void tell(const QString& text);

    void setTheme(const Theme& chosen);
    void resetLayout() { layouts_.reset(); }
    /// Brings the status line and the banner up to date, as happens a few times a second.
    void showStatus();
    /// Lets work run on until it ends or the window closes.
    void keep(Job job);

    [[nodiscard]] Session& session() const { return session_; }
    [[nodiscard]] Playback& playback() { return playback_; }
    [[nodiscard]] Loader& loader() { return loader_; }
    [[nodiscard]] Docks& docks() { return docks_; }
    [[nodiscard]] Levels& levels() { return levels_; }
    [[nodiscard]] FolderWatch& folderWatch() { return watch_; }
    [[nodiscard]] ArenaPanel& arena() const { return *arena_; }
    /// All between the menus and the status line.
    [[nodiscard]] QWidget& sheet() const { return *sheet_; }
    /// Newest first; each lists the files that were opened together.
    [[nodiscard]] const QList<QStringList>& recent() const { return recent_; }
    /// Where file dialogs start.
    [[nodiscard]] QString lastFolder() const;

protected:
    void dragEnterEvent(QDragEnterEvent* event) override;
    void dropEvent(QDropEvent* event) override;
    void closeEvent(QCloseEvent* event) override;

private:
    void load(Loader::Request request);
    void showMatch(bool placed);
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
    Layouts layouts_;
    Levels levels_;
    FolderWatch watch_;
    StartPage* startPage_ = nullptr;
    QWidget* sheet_;
    QStackedWidget* pages_;
    QLabel* banner_;
    TransportBar* transport_ = nullptr;
    StatusLine* status_ = nullptr;
    QTimer pollTimer_;
    std::vector<Job> kept_;
    QList<QStringList> recent_;
    Job preparing_;
    QString told_;
    QString shownName_;
    bool awaitingGrowth_ = false; ///< An unfinished match was opened, and may prove to be live.
    MatchTime initialPlayhead_;
};

} // namespace syncscope::inspector
