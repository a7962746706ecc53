#include "app/actions.hpp"
#include "app/demo.hpp"
#include "app/dialogs.hpp"
#include "app/exports.hpp"
#include "app/import_dialog.hpp"
#include "app/inboxes.hpp"
#include "app/main_window.hpp"
#include "app/sharing.hpp"
#include "app/start_page.hpp"
#include "state/navigation.hpp"

#include <QApplication>
#include <QClipboard>
#include <QDockWidget>
#include <QMenuBar>

namespace syncscope::inspector {
namespace {

constexpr double kZoomPerKey = 0.7;
constexpr double kPanPerKey = 0.15;
constexpr const char* kReproAction = "Export a repro of the finding…";

struct ActionEntry {
    QString text; ///< Empty for a separator.
    QString keys; ///< Separated by "; ".
    std::function<void()> run;
    bool needsMatch = true;
};

using ActionEntries = std::vector<ActionEntry>;

/// Stops playing, takes a step, and says so if there is nowhere to go.
std::function<void()> stepping(MainWindow& window, bool (*step)(Session&, Towards), Towards towards,
                               const QString& what) {
    return [&window, step, towards, what] {
        window.playback().pause();
        if (!step(window.session(), towards)) {
            Q_EMIT window.session().statusMessage(
                (towards == Towards::Later ? "There is no later " : "There is no earlier ") + what);
        }
    };
}

std::function<void()> ticking(MainWindow& window, int ticks) {
    return [&window, ticks] {
        window.playback().pause();
        stepTicks(window.session(), ticks);
    };
}

/// The zoom and pan keys act on the arena while the pointer is over it, and else on time.
void zoomByKey(MainWindow& window, double factor) {
    Session& session = window.session();
    if (window.arena().orbit().underMouse()) {
        window.arena().orbit().zoom(factor);
    } else if (window.arena().underMouse()) {
        window.arena().zoom(factor);
    } else {
        session.zoom(factor, session.hover().value_or(std::clamp(
                                 session.playhead(), session.view().first, session.view().last)));
    }
}

void panByKey(MainWindow& window, double share) {
    Session& session = window.session();
    if (window.arena().orbit().underMouse()) {
        window.arena().orbit().turn(2 * share);
    } else if (window.arena().underMouse()) {
        window.arena().pan(share);
    } else {
        session.pan(fromSeconds(share * toSeconds(session.view().last - session.view().first)));
    }
}

void fitByKey(MainWindow& window) {
    Session& session = window.session();
    if (window.arena().orbit().underMouse()) {
        window.arena().orbit().fit();
    } else if (window.arena().underMouse()) {
        window.arena().fit();
    } else {
        const bool toRange = session.range() && session.range() != session.view();
        session.setView(toRange ? *session.range() : session.match().range());
    }
}

void stepClient(Session& session, int steps) {
    const auto& clients = session.match().clients();
    if (!clients.empty()) {
        const auto index = std::ranges::find(clients, session.client(), &recorder::ClientInfo::id) -
                           clients.begin();
        session.setClient(clients[(index + steps + std::ssize(clients)) % std::ssize(clients)].id);
    }
}

/// The options that show the arena as it is now.
QString arenaWords(const MainWindow& window) {
    const OrbitView& orbit = window.arena().orbit();
    return !orbit.isOn() ? "" : orbit.camera().mirrored ? " --view 3d --mirror" : " --view 3d";
}

ActionEntries fileActions(MainWindow& window) {
    return {
        {"Open…", "Ctrl+O", [&] { window.browse(false); }, false},
        {"Add files of this match…", "Ctrl+Shift+O", [&] { window.browse(true); }},
        {},
        {"Open or watch a folder…", "", [&] { window.browseToWatch(); }, false},
        {"Stop watching", "", [&] { window.folderWatch().stop(); }, false},
        {"Open a folder's inbox…", "", [&] { browseToInbox(window); }, false},
        {"Import…", "Ctrl+I", [&] { askToImport(window); }, false},
        {"Play the demo", "", [&] { playDemo(window); }, false},
        {},
        {"Copy command for this view", "Ctrl+Shift+C",
         [&] {
             const QString command = commandForView(window.session()) + arenaWords(window);
             QApplication::clipboard()->setText(command);
             Q_EMIT window.session().statusMessage("Copied: " + command);
         }},
        {"Export a clip…", "Ctrl+E", [&] { askToExportClip(window); }},
        {kReproAction, "", [&] { askToExportRepro(window); }},
        {"Export a bandwidth report…", "Ctrl+R", [&] { askToExportReport(window); }},
        {"Export a video…", "Ctrl+Shift+V", [&] { askToExportVideo(window); }},
        {"Export a picture…", "Ctrl+Shift+E", [&] { askToExportPicture(window); }},
        {"Export a chart or its data…", "", [&] { askToExportChart(window); }},
        {},
        {"Quit", "Ctrl+Q", [&] { window.close(); }, false},
    };
}

ActionEntries playActions(MainWindow& window) {
    Playback& playback = window.playback();
    const QString frame = "frame of this client";
    return {
        {"Play or pause", "Space",
         [&] { playback.playing() ? playback.pause() : playback.play(); }},
        {"Slower", "[", [&] { playback.changeSpeed(-1); }},
        {"Faster", "]", [&] { playback.changeSpeed(1); }},
        {},
        {"Back a tick", "Left", ticking(window, -1)},
        {"Forward a tick", "Right", ticking(window, 1)},
        {"Back ten ticks", "Shift+Left", ticking(window, -10)},
        {"Forward ten ticks", "Shift+Right", ticking(window, 10)},
        {"Back a frame", "Alt+Left", stepping(window, stepFrame, Towards::Earlier, frame)},
        {"Forward a frame", "Alt+Right", stepping(window, stepFrame, Towards::Later, frame)},
        {},
        {"To the start", "Home",
         [&] { window.session().seek(window.session().loaded().match.range().first); }},
        {"To the end, and follow a live match", "End", [&] { playback.catchUp(); }},
    };
}

ActionEntries goActions(MainWindow& window) {
    Session& session = window.session();
    const QString trouble = "finding or correction for this client";
    const QString judged = "hit test for this client";
    return {
        {"Go to a tick or time…", "Ctrl+G", [&] { askWhereToGo(window); }},
        {"Find an entity or client…", "Ctrl+K", [&] { askForEntity(window); }},
        {"Search the log", "Ctrl+F", [&] { window.docks().focus("Log"); }},
        {"Previous finding or correction", ",",
         stepping(window, stepTrouble, Towards::Earlier, trouble)},
        {"Next finding or correction", ".", stepping(window, stepTrouble, Towards::Later, trouble)},
        {"Previous round", "Ctrl+Left", stepping(window, stepRound, Towards::Earlier, "round")},
        {"Next round", "Ctrl+Right", stepping(window, stepRound, Towards::Later, "round")},
        {"Previous mark", "Shift+B", stepping(window, stepMark, Towards::Earlier, "mark")},
        {"Next mark", "B", stepping(window, stepMark, Towards::Later, "mark")},
        {"Previous hit test", "Shift+J", stepping(window, stepVerdict, Towards::Earlier, judged)},
        {"Next hit test", "J", stepping(window, stepVerdict, Towards::Later, judged)},
        {"Next difference", "N",
         [&] {
             window.playback().pause();
             window.docks().details().goToNextDifference();
         }},
        {},
        {"Previous client", "PgUp", [&] { stepClient(session, -1); }},
        {"Next client", "PgDown", [&] { stepClient(session, 1); }},
        {},
        {"Add a bookmark…", "M", [&] { askForBookmark(window); }},
        {"Run the diagnosis again", "F5", [&] { window.loader().diagnose(); }},
    };
}

ActionEntries viewActions(MainWindow& window) {
    Session& session = window.session();
    ActionEntries entries{
        {"Zoom in at the pointer", "W", [&] { zoomByKey(window, kZoomPerKey); }},
        {"Zoom out", "S", [&] { zoomByKey(window, 1 / kZoomPerKey); }},
        {"Pan left", "A", [&] { panByKey(window, -kPanPerKey); }},
        {"Pan right", "D", [&] { panByKey(window, kPanPerKey); }},
        {"Fit the range, match or map", "F", [&] { fitByKey(window); }},
        {"Zoom to the entity", "Z", [&] { session.announce(Change::Framing); }},
        {"Clear the range or hit test", "Esc",
         [&] {
             session.setRange(std::nullopt);
             session.setVerdict(std::nullopt);
             window.arena().pane(0)->setFocus();
         }},
        {},
        {"Switch between the map and 3D", "V",
         [&] { window.arena().orbit().turnOn(!window.arena().orbit().isOn()); }},
        {"Picture of the level…", "", [&] { askForLevel(window); }},
        {"Switch between same tick and same moment", "T",
         [&] {
             session.setAlignment(session.alignment() == Alignment::SameTick ? Alignment::SameMoment
                                                                             : Alignment::SameTick);
         }},
    };
    for (const Layer layer : kLayers) {
        entries.push_back(
            {layerText(layer) + " layer", QString::number(static_cast<int>(layer) + 1),
             [&session, layer] { session.showLayer(layer, !session.layersShown()[layer]); }});
    }
    entries.emplace_back();
    entries.push_back({"Pin the selected field's chart", "P", [&] {
                           window.docks().raise("Charts");
                           window.docks().charts().pinField();
                       }});
    entries.push_back({"Switch between light and dark", "Ctrl+L",
                       [&] { window.setTheme(theme().dark ? lightTheme() : darkTheme()); }, false});
    entries.push_back({"Reset the layout", "", [&] { window.resetLayout(); }});
    return entries;
}

QMenu* addActionMenu(MainWindow& window, const QString& title, const ActionEntries& entries) {
    QMenu* menu = window.menuBar()->addMenu(title);
    for (const ActionEntry& entry : entries) {
        if (entry.text.isEmpty()) {
            menu->addSeparator();
            continue;
        }
        QAction* action = menu->addAction(entry.text);
        action->setObjectName(entry.text);
        action->setShortcuts(QKeySequence::listFromString(entry.keys));
        action->setEnabled(!entry.needsMatch);
        QObject::connect(action, &QAction::triggered, &window, entry.run);
        QObject::connect(
            &window.session(), &Session::changed, action, [action] { action->setEnabled(true); },
            Qt::SingleShotConnection);
    }
    return menu;
}

void addRecentMenu(MainWindow& window, QMenu* file) {
    auto* recent = new QMenu("Recent", file);
    file->insertMenu(file->actions().at(2), recent);
    QObject::connect(file, &QMenu::aboutToShow, recent, [&window, recent] {
        window.findChild<QAction*>("Stop watching")
            ->setVisible(!window.folderWatch().folder().isEmpty());
        recent->clear();
        recent->setEnabled(!window.recent().isEmpty());
        for (const QStringList& files : window.recent()) {
            recent->addAction(recentText(files), &window, [&window, files] { window.open(files); });
        }
    });
}

} // namespace

void addActionTable(MainWindow& window) {
    addRecentMenu(window, addActionMenu(window, "&File", fileActions(window)));
    auto* findings = window.findChild<QWidget*>("findings");
    findings->setContextMenuPolicy(Qt::ActionsContextMenu);
    findings->addAction(window.findChild<QAction*>(kReproAction));
    addActionMenu(window, "&Play", playActions(window));
    addActionMenu(window, "&Go", goActions(window));
    QMenu* view = addActionMenu(window, "&View", viewActions(window));
    view->addSeparator();
    for (const QDockWidget* dock : window.docks().all()) {
        view->addAction(dock->toggleViewAction());
    }
    window.menuBar()->addMenu(window.docks().charts().menu());
    addActionMenu(window, "&Help",
                  {{"List the keys", "?; F1", [&] { showKeys(window); }, false},
                   {"About", "", [&] { showAbout(window); }, false}});
}

} // namespace syncscope::inspector
