#include "app/program.hpp"
#include "app/exports.hpp"
#include "app/inboxes.hpp"
#include "app/main_window.hpp"
#include "app/program_options.hpp"
#include "app/sharing.hpp"
#include "report/render.hpp"
#include "report/video.hpp"

#include <syncscope/recorder/analysis/client_side.hpp>

#include <QApplication>
#include <QDeadlineTimer>
#include <QScreen>
#include <QSettings>
#include <csignal>
#include <cstdio>
#include <unistd.h>

namespace syncscope::inspector {
namespace {

/// A live match never settles.
constexpr int kLiveScreenshotWaitMs = 3000;
constexpr int kScreenshotWaitMs = 600'000;
constexpr QSize kUsualSize(1600, 940);
/// Room for the window's frame, whose true size is known only once the window is shown.
constexpr QSize kFrameRoom(16, 64);
/// What opens or fails within this time needs no window that shows progress.
constexpr int kShowProgressAfterMs = 300;

/// The signal that asked for a video to be given up, or 0.
std::atomic<int> stopSignal = 0;

bool hasDisplay() {
    return !qEnvironmentVariableIsEmpty("QT_QPA_PLATFORM") ||
           !qEnvironmentVariableIsEmpty("DISPLAY") ||
           !qEnvironmentVariableIsEmpty("WAYLAND_DISPLAY");
}

void choosePlatform(bool offscreen) {
    if (offscreen) {
        qputenv("QT_QPA_PLATFORM", "offscreen");
    }
    // Qt's notes on what a platform lacks mean nothing to users.
    static const QtMessageHandler usual = qInstallMessageHandler(
        [](QtMsgType type, const QMessageLogContext& context, const QString& message) {
            if (!message.startsWith("QStandardPaths:") &&
                !message.startsWith("This plugin does not")) {
                usual(type, context, message);
            }
        });
}

std::shared_ptr<const LevelPicture> levelAsked(const Match& match, const ProgramOptions& options) {
    return options.level.isEmpty() ? nullptr : levelFor(match, options.level, options.levelBounds);
}

void showAsAsked(MainWindow& window, const ProgramOptions& options) {
    Session& session = window.session();
    if (const auto level = levelAsked(session.match(), options)) {
        window.levels().choose(level);
    }
    if (options.range) {
        const Micros margin = (options.range->last - options.range->first) / 4;
        session.setRange(options.range);
        session.setView(recorder::widened(*options.range, margin, margin));
    }
    if (options.mirrored) {
        window.arena().orbit().setMirrored(true);
    }
    window.arena().orbit().turnOn(options.in3d);
    window.docks().show(options.shown);
}

/// A place to start at asks for one match.
bool wantsInbox(const ProgramOptions& options) {
    const StartRequest& start = options.start;
    return !start.tick && !start.client && !start.entity && !start.round && !start.time &&
           recorder::TriageIndex::suits(pathsOf(options.files));
}

int takeInboxScreenshot(const ProgramOptions& options) {
    InboxWindow inbox(pathsOf(options.files), {});
    inbox.resize(options.size.value_or(inbox.size()));
    inbox.show();
    while (!inbox.settled()) {
        QCoreApplication::processEvents(QEventLoop::WaitForMoreEvents);
    }
    if (!inbox.problem().isEmpty()) {
        throw Error(inbox.problem().toStdString());
    }
    QCoreApplication::processEvents();
    savePicture(inbox, options.screenshot, options.force);
    return 0;
}

int takeScreenshot(const ProgramOptions& options) {
    if (wantsInbox(options)) {
        return takeInboxScreenshot(options);
    }
    LoadedMatch loaded = LoadedMatch::open(pathsOf(options.files));
    const StartPosition place = startPositionIn(loaded.match, options.start);
    Session session;
    MainWindow window(session, nullptr, options.size.value_or(kUsualSize));
    window.loader().diagnoseOnlyNearby();
    window.adopt(std::move(loaded), place);
    showAsAsked(window, options);
    window.show();
    settle(session, session.loaded().mayGrow() ? kLiveScreenshotWaitMs : kScreenshotWaitMs);
    window.showStatus();
    settle(session, 100);
    savePicture(window, options.screenshot, options.force);
    return session.match().complete() ? 0 : 3;
}

/// Ctrl+C cancels, so that ffmpeg ends and its files are removed, and then takes its course.
void saveVideoOnTerminal(const VideoScript& script, const ProgramOptions& options) {
    for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
        std::signal(number, [](int caught) { stopSignal = caught; });
    }
    const bool onTerminal = isatty(STDERR_FILENO) != 0;
    const auto finish = qScopeGuard([&] {
        std::fputs(onTerminal ? "\r\x1b[K" : "", stderr);
        if (stopSignal != 0) {
            std::signal(stopSignal, SIG_DFL);
            std::raise(stopSignal);
        }
    });
    saveVideo(script, options.video, options.force, [&, shown = -1](double share) mutable {
        if (const int percent = qFloor(100 * share);
            onTerminal && std::exchange(shown, percent) != percent) {
            std::fprintf(stderr, "\rMaking the video... %d%%", percent);
        }
        return stopSignal == 0;
    });
}

int makeVideo(const ProgramOptions& options) {
    LoadedMatch loaded = LoadedMatch::open(pathsOf(options.files));
    const StartPosition place = startPositionIn(loaded.match, options.start);
    const TimeRange range = options.range.value_or(loaded.match.range());
    const QSize size = options.size.value_or(kUsualVideoSize);
    Session session;
    ArenaPanel arena(session); // It frames the entity as the window would.
    arena.resize(size);
    session.open(std::move(loaded));
    showInitialView(session, place);
    session.setLevel(levelAsked(session.match(), options));
    arena.orbit().setMirrored(options.mirrored);
    arena.orbit().turnOn(options.in3d);
    arena.show();
    settle(session, kScreenshotWaitMs);

    VideoScript script = videoScriptOf(session, arena, range);
    script.widen = true;
    script.speed = options.speed;
    script.size = {size.width() / 2 * 2, size.height() / 2 * 2};
    saveVideoOnTerminal(script, options);
    return session.match().complete() ? 0 : 3;
}

/// A mistake in the arguments ends the program, also when it comes out with the window showing.
int showWindow(const ProgramOptions& options) {
    QGuiApplication::setDesktopFileName("syncscope-inspector");
    QSettings settings("syncscope", "inspector");
    Session session;
    MainWindow window(
        session, &settings,
        kUsualSize.boundedTo(QApplication::primaryScreen()->availableSize() - kFrameRoom));
    if (options.size) {
        window.resize(*options.size);
    }
    if (options.light) {
        window.setTheme(lightTheme());
    }
    if (wantsInbox(options)) {
        showInbox(window, pathsOf(options.files));
        return QApplication::exec();
    }
    std::exception_ptr mistake;
    const auto giveUp = [&](const std::exception_ptr& error) {
        if ((mistake = error)) {
            QApplication::exit();
        }
    };
    const auto opened = [&] {
        try {
            showAsAsked(window, options);
            window.show();
        } catch (const Error&) {
            giveUp(std::current_exception());
        }
    };
    const auto failed = [&](const Loader::Failure& failure) {
        if (failure.toImport.isEmpty()) {
            giveUp(failure.error);
        } else {
            window.show();
            window.explain(failure, false);
        }
    };
    if (!options.files.isEmpty()) {
        window.open({.inputs = pathsOf(options.files),
                     .start = options.start,
                     .opened = opened,
                     .failed = failed});
    }
    QTimer::singleShot(options.files.isEmpty() ? 0 : kShowProgressAfterMs, &window, &QWidget::show);
    const int code = QApplication::exec();
    if (mistake) {
        std::rethrow_exception(mistake);
    }
    return code;
}

} // namespace

bool settle(Session& session, int mostMilliseconds) {
    const QDeadlineTimer deadline(mostMilliseconds);
    // Drawing may ask for more to be read, so one quiet round is not enough.
    for (int quietRounds = 0; quietRounds < 2;) {
        if (deadline.hasExpired()) {
            return false;
        }
        QCoreApplication::processEvents(session.settled() ? QEventLoop::AllEvents
                                                          : QEventLoop::WaitForMoreEvents);
        quietRounds = session.settled() ? quietRounds + 1 : 0;
    }
    return true;
}

int runProgram(int argc, char** argv) {
    QStringList words;
    for (int index = 0; index < argc; ++index) {
        words << QString::fromUtf8(argv[index]);
    }
    const ProgramOptions options = ProgramOptions::parse(words);
    if (!options.answer.isEmpty()) {
        std::fputs(qPrintable(options.answer), stdout);
        return 0;
    }
    const bool offscreen =
        !options.reportForm.isEmpty() || !options.screenshot.isEmpty() || !options.video.isEmpty();
    // Qt would abort without a display. A mistake in the arguments is told before that lack.
    if (!offscreen && !hasDisplay()) {
        if (!options.files.isEmpty() && !wantsInbox(options)) {
            (void)startPositionIn(LoadedMatch::open(pathsOf(options.files)).match, options.start);
        }
        throw Error("there is no display; --screenshot OUT.png works without one");
    }
    choosePlatform(offscreen);
    int programOnly = 1;
    const QApplication application(programOnly, argv);
    if (!options.reportForm.isEmpty()) {
        renderStandardInput(options.reportForm);
        return 0;
    }
    applyTheme(options.light ? lightTheme() : darkTheme());
    return !options.screenshot.isEmpty() ? takeScreenshot(options)
           : !options.video.isEmpty()    ? makeVideo(options)
                                         : showWindow(options);
}

} // namespace syncscope::inspector
