// Times the real window at 1920x1080 in its default layout, drawn in software without a display.

#include "app/main_window.hpp"
#include "app/program.hpp"
#include "bench/bench.hpp"
#include "state/navigation.hpp"
#include "views/sql_panel.hpp"

#include <QApplication>
#include <QComboBox>
#include <QDockWidget>
#include <QLineEdit>
#include <QRandomGenerator>
#include <QTableView>
#include <fmt/format.h>

namespace syncscope::inspector {
namespace {

constexpr int kRepeats = 300;
constexpr int kLongestWaitMs = 3'600'000;

constexpr const char* kUsage =
    R"(Usage: syncscope-inspector-bench [--no-findings] [--view NAME]... FILE...

Times opening, seeking, playing, panning and zooming. The targets are for the long match, and for
one of ten times its length, which is played in the same way:

  syncscope-moba match --seconds 2400 --link broadband --record long.syncdb
  syncscope-moba match --seconds 24000 --link broadband --record longer.syncdb

--no-findings cancels the search for causes, which the gestures otherwise wait for.
--view times seeking and playing with only that view or chart added to the default layout, in place
of the other gestures. 'all' stands for each of those that start closed.
Given a recording that is being written on this machine, it times how far the window lies behind.
)";

struct Timings {
    std::vector<double> wallMs;
    std::vector<double> cpuMs; ///< Of all threads.
};

/// Times each change until all that it makes the views read has been read and drawn.
Timings timeChanges(Session& session, const std::function<void(int)>& change) {
    settle(session, kLongestWaitMs);
    Timings timings;
    for (int index = 0; index < kRepeats; ++index) {
        const double wall = bench::wallSeconds();
        const double cpu = bench::processCpuSeconds();
        change(index);
        settle(session, kLongestWaitMs);
        timings.wallMs.push_back(1000 * (bench::wallSeconds() - wall));
        timings.cpuMs.push_back(1000 * (bench::processCpuSeconds() - cpu));
    }
    return timings;
}

void printTimings(const char* name, const Timings& timings, const char* target) {
    fmt::print("{:<34}{:>7.1f}{:>7.1f}{:>9.1f}{:>7.1f}   {}\n", name,
               bench::quantile(timings.wallMs, 0.5), bench::quantile(timings.wallMs, 0.99),
               bench::quantile(timings.cpuMs, 0.5), bench::quantile(timings.cpuMs, 0.99), target);
    std::fflush(stdout);
}

void printHeadings() {
    fmt::print("\n{:<34}{:>14}{:>16}\n{:<34}{:>7}{:>7}{:>9}{:>7}   target\n", "", "wall ms",
               "CPU ms", "", "p50", "p99", "p50", "p99");
}

void seekAnywhere(Session& session, QRandomGenerator& random) {
    const TickRange ticks = session.match().ticks().value_or(TickRange{});
    session.seek(momentOfTick(session.match(),
                              ticks.first + random.bounded(qint64{ticks.last - ticks.first + 1})));
}

/// Gives a view that starts empty something to show, and returns how a user seeks with it.
std::function<void(int)> prepareView(MainWindow& window, const QString& name,
                                     QRandomGenerator& random) {
    if (name.compare("SQL", Qt::CaseInsensitive) == 0) {
        dynamic_cast<SqlPanel&>(*window.findChild<QDockWidget*>("SQL")->widget())
            .run("SELECT * FROM reconciles ORDER BY random() LIMIT 10000");
        auto* table = window.findChild<QTableView*>("sql rows");
        return [table, &random](int) {
            table->selectRow(random.bounded(std::max(table->model()->rowCount(), 1)));
        };
    }
    if (name.compare("Log", Qt::CaseInsensitive) == 0) {
        // A search that finds nothing reads all that there is.
        const double start = bench::processCpuSeconds();
        auto* search = window.findChild<QLineEdit*>("log search");
        search->setText("in no record");
        settle(window.session(), kLongestWaitMs);
        fmt::print("Searching every record: {:.1f} s of CPU\n", bench::processCpuSeconds() - start);
        search->clear();
    }
    if (name.compare("Entities", Qt::CaseInsensitive) == 0) {
        window.findChild<QComboBox*>("entity scope")->setCurrentText("All");
    }
    return [&window, &random](int) { seekAnywhere(window.session(), random); };
}

void timeViews(MainWindow& window, QStringList names) {
    Session& session = window.session();
    if (names.removeAll("all") > 0) {
        names += {"3D", "Log", "Entities", "Bookmarks", "SQL"};
        for (const ChartKind kind :
             {ChartKind::ReplicationError, ChartKind::PredictionError, ChartKind::PresentationError,
              ChartKind::Field, ChartKind::DownByPart, ChartKind::TickTime}) {
            names << chartName(kind);
        }
    }
    printHeadings();
    QRandomGenerator random(1);
    printTimings("seek, default layout",
                 timeChanges(session, [&](int) { seekAnywhere(session, random); }), "33");
    for (const QString& name : names) {
        window.resetLayout();
        // What was read for the views before must not spare this one any work.
        session.series().setMatch(session.match(), false);
        session.announce(Change::Series);
        settle(session, kLongestWaitMs);
        const double start = bench::processCpuSeconds();
        window.arena().orbit().turnOn(name.compare("3D", Qt::CaseInsensitive) == 0);
        if (!window.arena().orbit().isOn()) {
            window.docks().show(name);
        }
        const auto seek = prepareView(window, name, random);
        settle(session, kLongestWaitMs);
        fmt::print("{}: shown after {:.2f} s of CPU\n", name.toStdString(),
                   bench::processCpuSeconds() - start);
        printTimings("  seek", timeChanges(session, seek), "33");
        printTimings(
            "  play",
            timeChanges(session, [&](int) { session.seek(session.playhead() + Micros(16'667)); }),
            "16.7");
    }
}

void timeGestures(MainWindow& window) {
    Session& session = window.session();
    const TimeRange whole = session.match().range();
    QRandomGenerator random(1);
    const auto seek = [&](int) { seekAnywhere(session, random); };
    const auto play = [&](int) { session.seek(session.playhead() + Micros(16'667)); };
    const auto pan = [&](int) { session.pan((session.view().last - session.view().first) / 50); };
    const auto zoom = [&](int index) {
        session.zoom(index / 25 % 2 == 0 ? 0.75 : 1 / 0.75, session.playhead());
    };
    const char* const seekTarget = "16 at p50, 33 at p99";

    printHeadings();
    printTimings("seek, 8 s in view", timeChanges(session, seek), seekTarget);
    session.seek(whole.first + (whole.last - whole.first) / 3);
    printTimings("play, arena close", timeChanges(session, play), "16.7");
    printTimings("pan, 8 s in view", timeChanges(session, pan), "33");
    session.setView(whole);
    printTimings("seek, whole match in view", timeChanges(session, seek), seekTarget);
    session.seek(whole.first + (whole.last - whole.first) / 2);
    window.arena().fit();
    printTimings("play, whole map", timeChanges(session, play), "16.7");
    printTimings("zoom, whole match to 1/1300", timeChanges(session, zoom), "33");
    printTimings(
        "pan the arena",
        timeChanges(session, [&](int index) { window.arena().pan(index % 2 == 0 ? 0.02 : -0.02); }),
        "33");
}

/// Holds the playhead against the wall clock while the window follows a match by itself.
void timeFollowing(MainWindow& window) {
    constexpr double kFollowedSeconds = 20;
    const Session& session = window.session();
    const Micros started = session.match().sides().front().startedUnix.value();
    std::vector<double> lags;
    for (const double until = bench::wallSeconds() + kFollowedSeconds;
         bench::wallSeconds() < until && session.loaded().mayGrow();) {
        QApplication::processEvents(QEventLoop::WaitForMoreEvents);
        if (window.playback().following()) {
            const auto now = std::chrono::system_clock::now().time_since_epoch();
            lags.push_back(toSeconds(std::chrono::round<Micros>(now) - started) -
                           secondsOf(session.playhead()));
        }
    }
    if (lags.empty()) {
        throw Error("the recording is unfinished, and did not grow");
    }
    fmt::print("Behind the live match: {:.2f} s at p50, {:.2f} s at most (target 2 s)\n",
               bench::quantile(lags, 0.5), bench::quantile(lags, 1));
}

/// What the recording itself says of how it was made.
void printOrigin(const Match& match) {
    fmt::print("{} of {}, from {} sides. Its settings:",
               clockText(secondsOf(match.range().last), 0).toStdString(), match.description().name,
               match.sides().size());
    for (const auto& [name, value] : match.sides().front().info.settings) {
        fmt::print(" {}={}", name, value);
    }
    fmt::print("\n");
}

void benchmarkWindow(const std::vector<std::filesystem::path>& files, bool findings,
                     const QStringList& views) {
    applyTheme(darkTheme());
    Session session;
    MainWindow window(session, nullptr, {1920, 1080});
    window.show();
    QApplication::processEvents();

    const double wall = bench::wallSeconds();
    const double cpu = bench::threadCpuSeconds();
    window.adopt(LoadedMatch::open(files), {});
    QApplication::processEvents();
    window.repaint();
    fmt::print("Open and drawn: {:.2f} s, {:.2f} s of CPU (target 1 s for 40 minutes)\n",
               bench::wallSeconds() - wall, bench::threadCpuSeconds() - cpu);
    printOrigin(session.match());
    std::fflush(stdout);
    if (session.loaded().mayGrow()) {
        for (const QString& name : views) {
            window.docks().show(name);
        }
        timeFollowing(window);
        return;
    }
    if (!findings) {
        session.jobs().cancelShown();
    }
    settle(session, kLongestWaitMs);
    fmt::print("{} after {:.1f} s, with {:.0f} MB so far\n",
               findings ? "Diagnosed in the background" : "Idle", bench::wallSeconds() - wall,
               bench::peakMemoryMb());
    views.isEmpty() ? timeGestures(window) : timeViews(window, views);
    fmt::print("\nPeak memory: {:.0f} MB (target 300, or 500 for 400 minutes)\n",
               bench::peakMemoryMb());
}

} // namespace
} // namespace syncscope::inspector

int main(int argc, char** argv) {
    std::vector<std::filesystem::path> files(argv + 1, argv + argc);
    const bool findings = std::erase(files, "--no-findings") == 0;
    QStringList views;
    for (auto flag = std::ranges::find(files, "--view"); files.end() - flag >= 2;
         flag = std::ranges::find(files, "--view")) {
        views << QString::fromStdString(flag[1].string());
        files.erase(flag, flag + 2);
    }
    if (files.empty() || files[0].string().starts_with('-')) {
        fmt::print("{}", syncscope::inspector::kUsage);
        return files.empty() ? 2 : 0;
    }
    if (qEnvironmentVariableIsEmpty("QT_QPA_PLATFORM")) {
        qputenv("QT_QPA_PLATFORM", "offscreen");
    }
    const QApplication application(argc, argv);
    try {
        syncscope::inspector::benchmarkWindow(files, findings, views);
    } catch (const std::exception& error) {
        fmt::print(stderr, "syncscope-inspector-bench: {}\n", error.what());
        return 1;
    }
    return 0;
}
