#include "app/program_options.hpp"
#include "state/level_picture.hpp"
#include "state/playback.hpp"

#include <QCommandLineParser>

namespace syncscope::inspector {
namespace {

constexpr const char* kExamples = R"(
Examples:
  syncscope-inspector server.syncdb playback-clip.syncdb
  syncscope-inspector reports/ --tick 8121 --client 3
  syncscope-inspector match.syncdb --size 1366x768 --screenshot bug.png

'syncscope open' has these options too, and makes videos.
)";

void describeOptions(QCommandLineParser& parser) {
    parser.setApplicationDescription(
        "Show a recorded match, and why the server and its clients disagree");
    parser.addOptions({
        {"round", "Start in this round or map", "N|NAME"},
        {"tick", "Start at this tick", "N"},
        {"time", "Start at this time, such as 12:30.25", "TIME"},
        {"mode", "Show the layers of one tick, or of one moment", "tick|moment"},
        {"client", "Show this client's view, by number or name", "ID"},
        {"entity", "Select this entity, by number or name", "ID"},
        {"view", "Show the arena as a map (the default) or in 3D", "map|3d"},
        {"mirror", "Use the other handedness in 3D"},
        {"level", "Lay this picture of the level under the map", "IMAGE"},
        {"level-bounds", "Where that picture's edges lie", "LEFT,BOTTOM,RIGHT,TOP"},
        {"show", "Open these views or charts, by their names in the menus", "NAME,..."},
        {"screenshot", "Save a picture of the window and exit; needs no display", "OUT.png"},
        {"force", "Overwrite that file"},
        {"size", "The window's size, such as 1366x768", "WxH"},
        {"light", "Use the light colours"},
        {{"h", "help"}, "Show this help"},
        {"version", "Show the version"},
    });
    // How `syncscope report` and `syncscope open` hand over. A report's document comes on standard
    // input, and a range is in microseconds of match time.
    for (const char* name : {"render-report", "range", "video", "speed"}) {
        QCommandLineOption option(name, {}, "VALUE");
        option.setFlags(QCommandLineOption::HiddenFromHelp);
        parser.addOption(option);
    }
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

std::optional<QSize> sizeOption(const QCommandLineParser& parser) {
    if (!parser.isSet("size")) {
        return std::nullopt;
    }
    const auto [least, most] = parser.isSet("video")
                                   ? std::pair(QSize(320, 240), QSize(3840, 2160))
                                   : std::pair(QSize(1100, 600), QSize(8000, 8000));
    const QStringList parts = parser.value("size").split('x');
    const QSize size(parts.value(0).toInt(), parts.value(1).toInt());
    if (parts.size() != 2 || size.expandedTo(least).boundedTo(most) != size) {
        throw UsageError(QString("--size takes a width and a height from %1x%2 to %3x%4")
                             .arg(least.width())
                             .arg(least.height())
                             .arg(most.width())
                             .arg(most.height())
                             .toStdString());
    }
    return size;
}

std::optional<TimeRange> rangeOption(const QCommandLineParser& parser) {
    const auto end = [&](int index) {
        return timeAt(parser.value("range").section("..", index, index).toDouble() * 1e-6);
    };
    return parser.isSet("range") ? std::optional(TimeRange{end(0), std::max(end(0), end(1))})
                                 : std::nullopt;
}

void checkOptions(const QCommandLineParser& parser, const ProgramOptions& options) {
    if (parser.isSet("view") && !options.in3d && parser.value("view").toLower() != "map") {
        throw UsageError("--view takes map or 3d");
    }
    for (const auto& [option, needed] : {std::pair("level-bounds", "level"), {"speed", "video"}}) {
        if (parser.isSet(option) && !parser.isSet(needed)) {
            throw UsageError(std::string("--") + option + " needs --" + needed);
        }
    }
    for (const char* option : {"screenshot", "video", "level"}) {
        if (parser.isSet(option) && parser.value(option).isEmpty()) {
            throw UsageError(std::string("--") + option + " needs a file's name");
        }
    }
    if (parser.isSet("level-bounds")) {
        (void)LevelBounds::parse(options.levelBounds);
    }
    if (parser.isSet("screenshot") && parser.isSet("video")) {
        throw UsageError("give --screenshot or --video, not both");
    }
    if (!(options.speed >= Playback::kSpeeds.front() &&
          options.speed <= Playback::kSpeeds.back())) {
        throw UsageError("--speed takes a number from 0.05 to 16");
    }
    if (options.files.isEmpty() && std::ranges::any_of(parser.optionNames(), [](const auto& name) {
            return !QStringList{"size", "light", "force", "render-report"}.contains(name);
        })) {
        throw UsageError("name the recording to open");
    }
}

} // namespace

ProgramOptions ProgramOptions::parse(const QStringList& words) {
    QCommandLineParser parser;
    describeOptions(parser);
    if (!parser.parse(words)) {
        throw UsageError(parser.errorText().toStdString() + " See --help.");
    }
    if (parser.isSet("help") || parser.isSet("version")) {
        // The help takes the program's name from an application.
        int count = 1;
        QByteArray name = words.front().toUtf8();
        std::array<char*, 2> arguments{name.data(), nullptr};
        const QCoreApplication application(count, arguments.data());
        return {.answer = parser.isSet("help") ? parser.helpText() + kExamples
                                               : "syncscope-inspector " SYNCSCOPE_VERSION "\n"};
    }
    ProgramOptions options{.reportForm = parser.value("render-report"),
                           .files = parser.positionalArguments(),
                           .start = {tickOption(parser), textOption(parser, "client"),
                                     textOption(parser, "entity"), textOption(parser, "round"),
                                     textOption(parser, "time"), textOption(parser, "mode")},
                           .range = rangeOption(parser),
                           .in3d = parser.value("view").toLower() == "3d",
                           .mirrored = parser.isSet("mirror"),
                           .level = parser.value("level"),
                           .levelBounds = parser.value("level-bounds"),
                           .shown = parser.values("show").join(','),
                           .size = sizeOption(parser),
                           .light = parser.isSet("light"),
                           .screenshot = parser.value("screenshot"),
                           .video = parser.value("video"),
                           .speed = parser.isSet("speed") ? parser.value("speed").toDouble() : 1,
                           .force = parser.isSet("force")};
    checkOptions(parser, options);
    return options;
}

} // namespace syncscope::inspector
