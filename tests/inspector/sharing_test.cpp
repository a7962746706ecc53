// Videos, and the options of clips and reports.

#include "report/video.hpp"
#include "state/external_program.hpp"
#include "support/program.hpp"
#include "support/suite.hpp"
#include "window_driver.hpp"

#include <QSignalSpy>
#include <QtWidgets>

using namespace syncscope;
using namespace syncscope::inspector;
using test::DroneMatch;
using test::droneTime;
using test::WindowDriver;

namespace {

QString named(const std::filesystem::path& path) {
    return QString::fromStdString(path.string());
}

QStringList filesIn(const test::Scratch& folder) {
    return QDir(folder.path()).entryList(QDir::AllEntries | QDir::Hidden | QDir::NoDotAndDotDot);
}

/// "width,height,frames", as ffprobe counts them.
QString probed(const QString& video) {
    return test::run("ffprobe", {"-v", "error", "-count_frames", "-show_entries",
                                 "stream=width,height,nb_read_frames", "-of", "csv=p=0", video})
        .out.trimmed();
}

QImage frameOfVideo(const QString& video, int number) {
    const test::Scratch folder;
    test::run("ffmpeg", {"-i", video, "-vf", QString("select=eq(n\\,%1)").arg(number), "-frames:v",
                         "1", named(folder / "frame.png")});
    return QImage(named(folder / "frame.png"));
}

/// Where a layer's marker is: the middle of the spots above the legend that are all of its colour.
QPointF markerIn(const QImage& frame, Layer layer) {
    const QColor wanted = darkTheme().layers[layer];
    const auto has = [&](int x, int y) {
        const QColor seen = frame.pixelColor(x, y);
        return std::max({std::abs(seen.red() - wanted.red()),
                         std::abs(seen.green() - wanted.green()),
                         std::abs(seen.blue() - wanted.blue())}) < 30;
    };
    QPolygon spots;
    for (int y = 2; y < frame.height() - 40; ++y) {
        for (int x = 2; x < frame.width() - 2; ++x) {
            if (has(x, y) && has(x - 2, y) && has(x + 2, y) && has(x, y - 2) && has(x, y + 2)) {
                spots << QPoint(x, y);
            }
        }
    }
    return spots.isEmpty() ? QPointF(qQNaN(), qQNaN()) : QRectF(spots.boundingRect()).center();
}

/// Sets a variable of the environment while it lives.
auto withVariable(const char* name, const QString& value) {
    const QByteArray before = qgetenv(name);
    qputenv(name, value.toUtf8());
    return qScopeGuard([=] { before.isEmpty() ? qunsetenv(name) : qputenv(name, before); });
}

} // namespace

class SharingTest : public QObject {
    Q_OBJECT
    test::DroneFiles files_{false};

    [[nodiscard]] QStringList videoCommand(const QString& ticks, const QString& video) const {
        return {"open", named(files_.folder.path()), "--ticks", ticks, "--video", video};
    }

private slots:
    void init() {
        applyTheme(darkTheme());
        if (QString(QTest::currentTestFunction()).contains("Video") &&
            (!test::kHasQProcess || findProgram("ffmpeg").isEmpty())) {
            QSKIP("this needs ffmpeg, and cannot run under ThreadSanitizer");
        }
    }

    void aVideoHasTheRangesFrames_data() {
        QTest::addColumn<QString>("name");
        QTest::addColumn<QStringList>("options");
        QTest::addColumn<QString>("expected");
        // 32 ticks are half a second.
        QTest::newRow("GIF") << "-a; b:$(c)%d.gif" << QStringList{"--speed", "0.5"} << "960,540,25";
        QTest::newRow("MP4") << "é.MP4" << QStringList{"--size", "641x361", "--view", "3d"}
                             << "640,360,30";
    }

    void aVideoHasTheRangesFrames() {
        QFETCH(QString, name);
        QFETCH(QStringList, options);
        QFETCH(QString, expected);
        const test::Scratch folder;
        const test::Scratch temporary;
        const QString video = named(folder.path()) + '/' + name;
        {
            const auto restore = withVariable("TMPDIR", named(temporary.path()));
            const test::Outcome made =
                test::run("syncscope", videoCommand("190..221", video) + options);
            QCOMPARE(made.err, "");
            QCOMPARE(made.exitCode, 0);
        }
        QCOMPARE(filesIn(folder), QStringList{name});
        QCOMPARE(filesIn(temporary).filter(QRegularExpression("^(?!runtime-)")), QStringList());
        QCOMPARE(probed(video), expected);
        // The prediction is three ticks ahead along X, which points to the right.
        const QImage frame = frameOfVideo(video, 2);
        QVERIFY(markerIn(frame, Layer::Server).x() > 0);
        QVERIFY(markerIn(frame, Layer::Displayed).x() > markerIn(frame, Layer::Server).x() + 8);
        QVERIFY(test::run("syncscope", videoCommand("190..221", video)).err.contains("--force"));
    }

    void theMenusVideoShowsTheViewAsItWasAskedFor() {
        const test::Scratch folder;
        WindowDriver ui;
        ui.drop({files_.folder.path()});
        ui.goTo("201");
        ui.press(Qt::Key_3);
        ui.press(Qt::Key_4);
        ui.session.setRange(TimeRange{droneTime(201), droneTime(217)});
        ui.trigger("Export a video…");
        ui.pick("Size", "640");
        ui.answer(named(folder / "push"));
        const QString video = named(folder / "push.gif");
        QCOMPARE(probed(video), "640,360,7");
        QCOMPARE(ui.session.tick(), Tick{201});
        // The server has pushed the drone along Z, which points up the map, and the client has not
        // heard of it.
        const QImage frame = frameOfVideo(video, 0);
        QVERIFY(markerIn(frame, Layer::Server).y() < markerIn(frame, Layer::Received).y() - 20);
        QVERIFY(std::isnan(markerIn(frame, Layer::Predicted).x()));
    }

    void aCancelledVideoLeavesTheOldFile() {
        const test::Scratch folder;
        const QString video = named(folder.write("old.mp4", "old"));
        Session session;
        session.open(LoadedMatch(files_.both()));
        QVERIFY_THROWS_EXCEPTION(recorder::Cancelled,
                                 saveVideo(VideoScript(session, session.match().range()), video,
                                           true, [](double share) { return share < 0.01; }));
        QCOMPARE(filesIn(folder), QStringList{"old.mp4"});
        QCOMPARE(test::readFile(folder / "old.mp4"), "old");
    }

    void aVideoThatFfmpegFailsAtSaysWhyAndLeavesNothing() {
        const test::Scratch programs;
        const test::Scratch folder;
        std::filesystem::permissions(
            programs.write("ffmpeg", "#!/bin/sh\necho 'No such encoder' >&2\nexit 1\n"),
            std::filesystem::perms::owner_all);
        const auto restore = withVariable("PATH", named(programs.path()));
        const test::Outcome outcome =
            test::run("syncscope", videoCommand("0..99", named(folder / "a.mp4")));
        QCOMPARE(outcome.err, "syncscope: ffmpeg failed: No such encoder\n");
        QCOMPARE(outcome.exitCode, 1);
        QCOMPARE(filesIn(folder), QStringList());
    }

    void withoutFfmpegOrPastALimitItSaysSoAtOnce() {
        const test::Scratch folder;
        const auto restore = withVariable("PATH", named(folder.path()));
        const QString gif = named(folder / "a.gif");
        const std::vector<std::tuple<QStringList, int, QString>> mistakes{
            {videoCommand("0..99", gif), 1, "needs the program ffmpeg"},
            {videoCommand("0..639", gif) << "--speed" << "0.1", 2, "would last 100 s"},
            {videoCommand("900..999", gif), 2, "0..640"},
            {videoCommand("0..99", named(folder / "a.avi")), 2, ".gif or .mp4"}};
        for (const auto& [words, exitCode, cause] : mistakes) {
            const test::Outcome outcome = test::run("syncscope", words);
            QVERIFY2(outcome.err.contains(cause) && outcome.err.count('\n') == 1,
                     qPrintable(outcome.err));
            QCOMPARE(outcome.exitCode, exitCode);
        }
        WindowDriver ui;
        ui.drop({files_.server});
        ui.trigger("Export a video…");
        ui.answer(gif);
        QVERIFY(ui.text("problem").contains("apt install ffmpeg"));
        QCOMPARE(filesIn(folder), QStringList());
    }

    void aClipCanBeOfOneClientAndRedacted() {
        const test::Scratch folder;
        const QString clip = named(folder.write("clip.syncdb", "old"));
        WindowDriver ui;
        ui.drop({files_.folder.path()});
        ui.trigger("Export a clip…");
        ui.pick("Clients", "Client 4");
        ui.find("Export a clip").findChild<QCheckBox*>()->click();
        ui.answer(named(files_.server));
        QCOMPARE(ui.text("problem"), "That is one of the open recordings");
        ui.answer(clip);
        QCOMPARE(test::readFile(folder / "clip.syncdb"), "old");
        QTest::keyClick(&ui.find("Save as"), Qt::Key_Return);
        ui.settle();
        const Match written = Match::open(folder / "clip.syncdb");
        QVERIFY(written.clients().at(0).name.find("Ada") == std::string::npos);
        QVERIFY(std::ranges::any_of(written.files()[0].pieces(), [](const recorder::Piece& piece) {
            return piece.onlyClients == std::vector{DroneMatch::kClient};
        }));
    }

    void aReportTakesABaselineAndABudget() {
        const test::Scratch folder;
        WindowDriver ui;
        ui.drop({files_.folder.path()});
        QSignalSpy messages(&ui.session, &Session::statusMessage);
        ui.trigger("Export a bandwidth report…");
        ui.find<QLineEdit>("Baseline").setText(named(files_.folder.path()));
        ui.find<QLineEdit>("Budget").setText(named(folder.write("b.toml", "[up]\nmean = 1\n")));
        ui.answer(named(folder / "report.json"));
        QVERIFY(ui.text("problem").contains("line 2"));
        // A second has 64 packets up, of 50 B each, and the baseline is the same match.
        folder.write("b.toml", "[up]\nmean_bytes_per_s = 3000\nmean_growth_percent = 1\n");
        ui.answer(named(folder / "report.json"));
        QVERIFY(messages.last()[0].toString().startsWith("Over budget on 1 limit."));
        const test::Outcome same = test::run(
            "syncscope", {"report", named(files_.folder.path()), "--format", "json", "--baseline",
                          named(files_.folder.path()), "--budget", named(folder / "b.toml")});
        QCOMPARE(QString::fromStdString(test::readFile(folder / "report.json")), same.out);
    }

    void aBaselineIsARecordingWhateverItsName() {
        const test::Scratch folder;
        std::filesystem::copy_file(files_.server, folder / "main.db");
        WindowDriver ui;
        ui.drop({files_.folder.path()});
        ui.trigger("Export a bandwidth report…");
        ui.find<QLineEdit>("Baseline").setText(named(folder / "main.db"));
        ui.answer(named(folder / "report.json"));
        QVERIFY(test::readFile(folder / "report.json").find("baseline_per_client") !=
                std::string::npos);
    }
};

SYNCSCOPE_SUITE(SharingTest)
#include "sharing_test.moc"
