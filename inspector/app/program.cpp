#include "app/program.hpp"
#include "app/exports.hpp"
#include "app/main_window.hpp"
#include "report/render.hpp"

#include <QApplication>
#include <QCommandLineParser>
#include <QDeadlineTimer>
#include <QFileInfo>
#include <QScreen>
#include <QSettings>
#include <cstdio>

namespace syncscope::inspector {
namespace {

/// A live match never settles.
constexpr int kLiveScreenshotWaitMs = 3000;
constexpr int kScreenshotWaitMs = 600'000;
constexpr QSize kUsualSize(1600, 940);
/// Room for the window's frame, whose true size is known only once the window is shown.
constexpr QSize kFrameRoom(16, 64);

constexpr const char* kExamples = R"(
Examples:
  syncscope-inspector server.syncdb playback-clip.syncdb
  syncscope-inspector reports/ --tick 8121 --client 3
  syncscope-inspector match.syncdb --size 1366x768 --screenshot bug.png
)";

void describeOptions(QCommandLineParser& parser) {
    parser.setApplicationDescription(
        "Show a recorded match, and why the server and its clients disagree");
    parser.addOptions({
        {"round", "Start in this round or map", "N|NAME"},
        {"tick", "Start at this tick", "N"},
        {"client", "Show this client's view, by number or name", "ID"},
        {"entity", "Select this entity, by number or name", "ID"},
        {"screenshot", "Save a picture of the window and exit; needs no display", "OUT.png"},
        {"force", "Overwrite that file"},
        {"size", "The window's size, such as 1366x768", "WxH"},
        {"light", "Use the light colours"},
        {{"h", "help"}, "Show this help"},
        {"version", "Show the version"},
    });
    // How `syncscope report` hands over: the document comes on standard input.
    QCommandLineOption render("render-report", {}, "html|pdf");
    render.setFlags(QCommandLineOption::HiddenFromHelp);
    parser.addOption(render);
    parser.addPositionalArgument("FILE", "The recordings of one match, or their folder",
                                 "[FILE...]");
}

std::optional<Tick> tickOption(const QCommandLineParser& parser) {
    if (!parser.isSet("tick")) {
        return std::nullopt;
    }
    bool isNumber = false;
    const Tick tick{parser.value("tick").toLongLong(&isNumber)};
    if (!isNumber) {
        throw UsageError(
            ("--tick takes a whole number, not '" + parser.value("tick") + "'").toStdString());
    }
    return tick;
}

std::optional<std::string> textOption(const QCommandLineParser& parser, const QString& name) {
    return parser.isSet(name) ? std::optional(parser.value(name).toStdString()) : std::nullopt;
}

QSize sizeOption(const QCommandLineParser& parser) {
    const QStringList parts = parser.value("size").split('x');
    const QSize size(parts.value(0).toInt(), parts.value(1).toInt());
    if (parts.size() != 2 || size.width() < 1100 || size.height() < 600 ||
        std::max(size.width(), size.height()) > 8000) {
        throw UsageError("--size takes a width and a height from 1100x600 to 8000x8000");
    }
    return size;
}

/// Qt would abort without a display, so this looks first.
void choosePlatform(bool screenshot) {
    if (screenshot) {
        qputenv("QT_QPA_PLATFORM", "offscreen");
    } else if (qEnvironmentVariableIsEmpty("QT_QPA_PLATFORM") &&
               qEnvironmentVariableIsEmpty("DISPLAY") &&
               qEnvironmentVariableIsEmpty("WAYLAND_DISPLAY")) {
        throw Error("there is no display; --screenshot OUT.png works without one");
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

std::optional<LoadedMatch> openArguments(const QStringList& files, const StartRequest& request,
                                         bool needed) {
    if (files.isEmpty()) {
        if (needed || request.round || request.tick || request.client || request.entity) {
            throw UsageError("name the recording to open");
        }
        return std::nullopt;
    }
    std::vector<std::filesystem::path> inputs;
    for (const QString& file : files) {
        inputs.push_back(QFileInfo(file).filesystemFilePath());
    }
    return LoadedMatch::open(inputs);
}

int takeScreenshot(MainWindow& window, const QCommandLineParser& parser) {
    Session& session = window.session();
    settle(session, session.loaded().mayGrow() ? kLiveScreenshotWaitMs : kScreenshotWaitMs);
    window.showStatus();
    settle(session, 100);
    savePicture(window, parser.value("screenshot"), parser.isSet("force"));
    return session.match().complete() ? 0 : 3;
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
    QCommandLineParser parser;
    describeOptions(parser);
    if (!parser.parse(words)) {
        throw UsageError(parser.errorText().toStdString() + " See --help.");
    }
    int programOnly = 1;
    if (parser.isSet("help") || parser.isSet("version")) {
        const QCoreApplication application(programOnly, argv);
        std::fputs(parser.isSet("help") ? qPrintable(parser.helpText() + kExamples)
                                        : "syncscope-inspector " SYNCSCOPE_VERSION "\n",
                   stdout);
        return 0;
    }
    if (parser.isSet("render-report")) {
        choosePlatform(true);
        const QApplication application(programOnly, argv);
        renderStandardInput(parser.value("render-report"));
        return 0;
    }
    const StartRequest request{tickOption(parser), textOption(parser, "client"),
                               textOption(parser, "entity"), textOption(parser, "round")};
    const QSize size = parser.isSet("size") ? sizeOption(parser) : kUsualSize;
    const bool screenshot = parser.isSet("screenshot");
    std::optional<LoadedMatch> loaded =
        openArguments(parser.positionalArguments(), request, screenshot);
    const StartPosition place = loaded ? startPositionIn(loaded->match, request) : StartPosition();

    choosePlatform(screenshot);
    const QApplication application(programOnly, argv);
    QGuiApplication::setDesktopFileName("syncscope-inspector");
    QSettings settings("syncscope", "inspector");
    applyTheme(darkTheme());
    Session session;
    MainWindow window(
        session, screenshot ? nullptr : &settings,
        screenshot ? size
                   : size.boundedTo(QApplication::primaryScreen()->availableSize() - kFrameRoom));
    if (parser.isSet("size")) {
        window.resize(size);
    }
    if (parser.isSet("light")) {
        window.setTheme(lightTheme());
    }
    if (screenshot) {
        window.loader().diagnoseOnlyNearby();
    }
    if (loaded) {
        window.adopt(std::move(*loaded), place);
    }
    window.show();
    return screenshot ? takeScreenshot(window, parser) : QApplication::exec();
}

} // namespace syncscope::inspector
