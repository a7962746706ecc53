#include "app/inboxes.hpp"
#include "recorder/styles/fleet_match.hpp"
#include "support/patience.hpp"
#include "support/program.hpp"
#include "support/suite.hpp"
#include "window_driver.hpp"

using namespace syncscope;

class InboxTest : public QObject {
    Q_OBJECT

    static constexpr const char* kTurning = "rules-diverge/skiff/heading";

    std::optional<test::Scratch> scratch_;
    std::optional<test::WindowDriver> driver_;
    inspector::InboxWindow* inbox_ = nullptr;

    /// The files are dated back, so that they are not taken for those of a live match.
    void record(const styles::FleetMatch& match) const {
        const test::Scratch& folder = *scratch_;
        const std::string name = std::to_string(match.seed);
        styles::recordFleetMatch(match, folder / ".new/server.syncdb", folder / ".new/clip.syncdb");
        for (const auto& file : std::filesystem::directory_iterator(folder / ".new")) {
            last_write_time(file, file.last_write_time() - std::chrono::minutes(1));
        }
        std::filesystem::rename(folder / ".new", folder / name);
    }

    void openInbox() { inbox_ = &inspector::showInbox(driver_->window, {scratch_->path()}); }

    [[nodiscard]] QTableView& table(const char* name) const {
        return *inbox_->findChild<QTableView*>(name);
    }

    /// Each row's cells in some columns, between bars.
    [[nodiscard]] QStringList rows(const char* name, const std::vector<int>& columns) const {
        QStringList lines;
        const QAbstractItemModel& model = *table(name).model();
        for (int row = 0; row < model.rowCount(); ++row) {
            QStringList cells;
            for (const int column : columns) {
                cells << model.index(row, column).data().toString();
            }
            lines << cells.join('|');
        }
        return lines;
    }

    void openFirstRowOf(const char* name) {
        QTableView& view = table(name);
        const QPoint place = view.visualRect(view.model()->index(0, 0)).center();
        QTest::mouseClick(view.viewport(), Qt::LeftButton, {}, place);
        QTest::mouseDClick(view.viewport(), Qt::LeftButton, {}, place);
    }

private slots:
    void init() {
        scratch_.emplace();
        driver_.emplace();
    }

    void cleanup() { driver_.reset(); }

    void aDoubleClickOpensAGroupsExample() {
        record({1, "9"});
        record({2, "10", "turn-rate"});
        openInbox();
        QTRY_COMPARE_WITH_TIMEOUT(rows("groups", {0, 1, 2, 3, 5}),
                                  QStringList{QString(kTurning) + "|bug|new|10|1"},
                                  test::kPatienceMs);
        QCOMPARE(rows("examples", {0, 1}), QStringList{"skiffs-2|10"});
        QCOMPARE(rows("quality", {0, 1}), QStringList({"9|1", "10|1"}));
        openFirstRowOf("groups");
        const inspector::Session& session = driver_->session;
        QTRY_VERIFY_WITH_TIMEOUT(session.isOpen() && session.subject().finding, test::kPatienceMs);
        QCOMPARE(session.match().id(), std::string("skiffs-2"));
        QCOMPARE(session.client().value, 1U);
        QCOMPARE(session.subject().finding->field, std::string("heading"));
    }

    void aPlayersMarkArrivesAndOpensAtItsMoment() {
        openInbox();
        QTRY_VERIFY_WITH_TIMEOUT(inbox_->settled(), test::kPatienceMs);
        QCOMPARE(rows("marks", {1}), QStringList());
        record({1, "9", "turn-rate", "<b>I spun</b>"});
        QTRY_COMPARE_WITH_TIMEOUT(rows("marks", {1, 3, 5, 6}),
                                  QStringList{QString("skiffs-1|1|%1|<b>I spun</b>").arg(kTurning)},
                                  test::kPatienceMs);
        inbox_->findChild<QTabWidget*>("tabs")->setCurrentIndex(1);
        // The note gets the room that the short columns leave.
        QTRY_VERIFY(table("marks").columnWidth(6) > 4 * table("marks").columnWidth(4));
        openFirstRowOf("marks");
        QTRY_VERIFY_WITH_TIMEOUT(driver_->session.isOpen(), test::kPatienceMs);
        // The snapshot of tick 150 takes 40 ms, or just over a tick, to arrive.
        QCOMPARE(driver_->session.tick().value, 151);
    }

    void saysThatLogsAreNotRead() {
        scratch_->write("clip.jsonl", "{}");
        openInbox();
        QTRY_VERIFY_WITH_TIMEOUT(
            inbox_->findChild<QLabel*>("summary")->text().contains("1 file in JSON Lines"),
            test::kPatienceMs);
    }

    void aFixedGroupIsHiddenUntilALaterBuildHasIt() {
        record({1, "9", "turn-rate"});
        openInbox();
        QTRY_COMPARE_WITH_TIMEOUT(rows("groups", {0}), QStringList{kTurning}, test::kPatienceMs);
        inbox_->findChild<QToolButton*>("Mark as fixed")->click();
        QTRY_COMPARE_WITH_TIMEOUT(rows("groups", {0}), QStringList(), test::kPatienceMs);
        inbox_->findChild<QCheckBox*>("show marked")->click();
        QCOMPARE(rows("groups", {2}), QStringList{"fixed (new)"});
        inbox_->findChild<QCheckBox*>("show marked")->click();
        record({2, "10", "turn-rate"});
        QTRY_COMPARE_WITH_TIMEOUT(rows("groups", {2}), QStringList{"returned"}, test::kPatienceMs);
        table("groups").selectRow(0);
        inbox_->findChild<QToolButton*>("Mark as fixed")->click();
        QTRY_COMPARE_WITH_TIMEOUT(rows("groups", {2}), QStringList(), test::kPatienceMs);
        inbox_->findChild<QToolButton*>("Undo")->click();
        QTRY_COMPARE_WITH_TIMEOUT(rows("groups", {2}), QStringList{"returned"}, test::kPatienceMs);
    }

    void aSecondClickMarksNothingAndAMarkCanBeUndone() {
        record({1, "9", "turn-rate"});
        record({2, "9", "drag"});
        openInbox();
        QTRY_COMPARE_WITH_TIMEOUT(rows("groups", {0}).size(), 2, test::kPatienceMs);
        const QStringList both = rows("groups", {0});
        auto* fix = inbox_->findChild<QToolButton*>("Mark as fixed");
        table("groups").selectRow(1);
        fix->click();
        QTRY_COMPARE_WITH_TIMEOUT(rows("groups", {0}), QStringList{both[0]}, test::kPatienceMs);
        QVERIFY(!table("groups").selectionModel()->hasSelection());
        fix->click();
        QTRY_VERIFY_WITH_TIMEOUT(inbox_->settled(), test::kPatienceMs);
        QCOMPARE(rows("groups", {0}), QStringList{both[0]});
        QCOMPARE(inbox_->findChild<QLabel*>("marked")->text(), "Marked " + both[1] + " as fixed.");
        inbox_->findChild<QToolButton*>("Undo")->click();
        QTRY_COMPARE_WITH_TIMEOUT(rows("groups", {0}), both, test::kPatienceMs);
    }

    void theSamplesRecordTheBuildAndMatchThatTheyAreGiven() {
        const QString folder = scratch_->path().c_str();
        QCOMPARE(test::run("syncscope-c-game", {"--seconds", "2", "--clip", "--build", "41",
                                                "--match-id", "first", "--record", folder})
                     .exitCode,
                 0);
        QCOMPARE(test::run("syncscope-moba",
                           {"match", "--seconds", "2", "--players", "1", "--build", "42",
                            "--match-id", "second", "--record", folder + "/moba.syncdb"})
                     .exitCode,
                 0);
        QCOMPARE(test::run("syncscope", {"triage", folder}).exitCode, 0);
        QCOMPARE(test::run("sqlite3", {folder + "/triage.sqlite",
                                       "SELECT match_id, build, max(client_build) FROM matches "
                                       "JOIN players USING (match_id) GROUP BY 1"})
                     .out,
                 "first|41|41\nsecond|42|42\n");
    }

    void theCommandOpensAFolderOfMatchesAsAnInbox() {
        record({1, "9"});
        record({2, "9"});
        const QString folder = scratch_->path().c_str();
        const QString picture = folder + "/inbox.png";
        QCOMPARE(
            test::run("syncscope", {"open", folder, "--screenshot", picture, "--size", "1110x620"})
                .exitCode,
            0);
        QCOMPARE(QImage(picture).size(), QSize(1110, 620));
        QCOMPARE(
            test::run("sqlite3", {folder + "/triage.sqlite", "SELECT count(*) FROM matches"}).out,
            "2\n");
        QCOMPARE(test::run("syncscope", {"open", folder, "--tick", "5"}).exitCode, 1);
    }
};

SYNCSCOPE_SUITE(InboxTest)
#include "inbox_test.moc"
