#include "models/log_page.hpp"
#include "models/record_text.hpp"
#include "recorder/convert/named_match.hpp"
#include "support/suite.hpp"
#include "table_driver.hpp"

#include <QtWidgets>

using namespace syncscope;
using namespace syncscope::inspector;
using test::droneTime;

class LogTest : public QObject {
    Q_OBJECT

    test::DroneFiles files_;

    static void fillFor(LogPage& page, const Match& match, LogKey anchor) {
        while (!page.serves(match, anchor)) {
            page.fill(match, anchor, {});
        }
    }

private slots:
    void pagingMeetsEveryRecordOnceInBoundedMemory_data() {
        QTest::addColumn<bool>("later");
        QTest::newRow("forwards") << true;
        QTest::newRow("backwards") << false;
    }

    void pagingMeetsEveryRecordOnceInBoundedMemory() {
        QFETCH(bool, later);
        const Match match = files_.both();
        std::size_t recorded = 0;
        for (const recorder::Side& side : match.sides()) {
            for (const std::uint64_t count : recorder::recordCounts(side)) {
                recorded += count;
            }
        }
        LogPage page;
        std::set<LogKey> met;
        LogKey anchor = LogKey::endOf(droneTime(later ? -64 : 999));
        for (std::size_t before = 1; before != met.size();) {
            before = met.size();
            fillFor(page, match, anchor);
            const auto& entries = page.entries();
            QVERIFY(std::ssize(entries) <= 8 * LogPage::kMargin);
            QVERIFY(std::ranges::adjacent_find(entries, std::greater_equal(), &LogEntry::key) ==
                    entries.end());
            for (const LogEntry& entry : entries) {
                met.insert(entry.key);
            }
            anchor = later ? entries.back().key : entries.front().key;
        }
        QVERIFY(recorded > 10'000);
        QCOMPARE(met.size(), recorded);
    }

    void aSearchTakesUpWhatALiveMatchAdds() {
        test::Scratch folder;
        {
            const recorder::RecorderOptions options{.queue = {.waitWhenFull = true}};
            recorder::Recorder server(folder / "server.syncdb", options);
            recorder::Recorder client(folder / "client.syncdb", options);
            test::DroneMatch(server.addSide(test::DroneMatch::serverInfo()),
                             client.addSide(test::DroneMatch::clientInfo()))
                .playUntil(319);
        }
        LogPage page({.text = "snapshot sent"});
        const LogKey anchor = LogKey::endOf(droneTime(319));
        fillFor(page, Match::open(folder.path()), anchor);
        QCOMPARE(page.entries().size(), 107U);
        fillFor(page, files_.both(), anchor);
        QCOMPARE(page.entries().size(), 214U);
    }

    void itSearchesTheWholeMatchAndARowSeeks() {
        test::TableDriver ui;
        ui.drop({files_.folder.path()});
        QVERIFY(!ui.find("log").isVisible());
        QCOMPARE(ui.find<QTableView>("log").model()->rowCount(), 0);
        ui.goTo("600");
        ui.window.docks().focus("Log");
        ui.type("log search", "GUST");
        QCOMPARE(ui.text("log summary"), "1 record in the whole match");
        QCOMPARE(ui.row("log", 0),
                 "0:03.125 | 200 | server | influence | gust, on entity 7, moved 1.5");
        ui.session.setEntity(test::DroneMatch::kOther);
        ui.clickRow("log", 0);
        QCOMPARE(ui.session.playhead(), droneTime(200));
        QCOMPARE(ui.text("log record"), "gust, on entity 7, moved 1.5");
        QCOMPARE(ui.session.entity(), test::DroneMatch::kOwn);

        ui.type("log search", "corrected");
        QCOMPARE(ui.row("log", 0), "0:03.172 | 201 | client 4 | reconcile | corrected entity 7 by "
                                   "1.50 m, z -4.0000 → -2.5000, acked input #402, replayed 8");
        ui.pick("log sides", "Server");
        QCOMPARE(ui.text("log summary"), "No such record in the whole match");
    }

    void aDifferenceIsNeverWrittenAsEqualValues_data() {
        QTest::addColumn<double>("predicted");
        QTest::addColumn<double>("server");
        QTest::addColumn<QString>("text");
        QTest::newRow("within a step") << 13.8197 << 13.7056 << "0.11 u, x 13.82 → 13.71";
        QTest::newRow("rounded apart") << 13.6 << 12.4 << "1.20 u, x 13.6 → 12.4";
        QTest::newRow("on steps") << -126.0 << -130.0 << "4.00 u, x -126 → -130";
        QTest::newRow("tiny") << 900.000012 << 900.0 << "1.2e-05 u, x 900.000012 → 900.000000";
        QTest::newRow("last bit") << 0.1 + 0.2 << 0.3 << "0 u, x 0.30000000000000004 → 0.3";
    }

    void aDifferenceIsNeverWrittenAsEqualValues() {
        QFETCH(double, predicted);
        QFETCH(double, server);
        QFETCH(QString, text);
        test::TableDriver ui;
        test::Scratch folder;
        ui.drop({folder.write(
            "whole.jsonl",
            R"({"record":"match","role":"server","description":{"name":"t","tick_rate":20,"kinds":[)"
            R"({"name":"t","fields":[{"name":"x","role":"position_x","step":1,"unit":"u"},)"
            R"({"name":"y","role":"position_y","step":1,"unit":"u"}]}]}})"
            "\n"
            R"({"record":"server_state","time_us":0,"tick":1,"rows":[]})"
            "\n")});
        const Difference difference{
            .slot = 0, .predicted = Value::real(predicted), .server = Value::real(server)};
        const Reconcile record{.entity = EntityId{4},
                               .decision = Decision::Corrected,
                               .magnitude = std::abs(predicted - server),
                               .differences = {&difference, 1}};
        QCOMPARE(QString::fromStdString(recordText(ui.session.match(), record)),
                 "corrected entity 4 by " + text);
    }

    void aReconcileLeadsToTheTickThatItComparedInSameTickMode() {
        test::TableDriver ui;
        ui.drop({files_.folder.path()});
        ui.window.docks().focus("Log");
        ui.type("log search", "corrected");
        ui.session.setAlignment(Alignment::SameMoment);
        ui.clickRow("log", 0);
        QVERIFY(abs(ui.session.playhead() - droneTime(203)) < Micros(100));
        ui.session.setAlignment(Alignment::SameTick);
        ui.clickRow("log", 0);
        QCOMPARE(ui.session.tick(), Tick{201});
        QVERIFY(ui.row("fields", 5).startsWith("z (m) | -2.5000 | -2.5000 | -4.0000!"));
        QVERIFY(ui.text("log record").startsWith("corrected entity 7"));
        ui.goTo("210");
        QCOMPARE(ui.text("log record"), "");
    }

    void itFollowsThePlayheadAndScrollsBeyondItsPage() {
        test::TableDriver ui;
        ui.drop({files_.folder.path()});
        ui.window.docks().raise("Log");
        ui.settle();
        ui.pick("log kinds", "Tick timing");
        auto& table = ui.find<QTableView>("log");
        for (const int tick : {5, 6, 630, 64}) {
            ui.goTo(QString::number(tick));
            QVERIFY(ui.row("log", table.currentIndex().row())
                        .endsWith(QString("| %1 | server | tick timing | took 0.1 ms").arg(tick)));
            QVERIFY(table.viewport()->rect().intersects(table.visualRect(table.currentIndex())));
        }
        for (int turn = 0; turn < 8; ++turn) {
            table.verticalScrollBar()->triggerAction(QAbstractSlider::SliderToMaximum);
            ui.settle();
        }
        QVERIFY(ui.row("log", table.model()->rowCount() - 1).startsWith("0:10.000 | 640 |"));
        QCOMPARE(ui.session.tick(), Tick{64});
    }

    void theGamesLinesAreShownAsWritten() {
        test::Scratch folder;
        test::NamedMatch::write(folder / "named.syncdb");
        test::TableDriver ui;
        ui.drop({folder / "named.syncdb"});
        ui.press(Qt::Key_PageDown);
        ui.window.docks().raise("Log");
        ui.settle();
        ui.pick("log kinds", "The game's lines");
        QCOMPARE(ui.row("log", 0), "0:05.000 | 100 | server · -o'Neil, <b> | log | warning combat: "
                                   "ZELDA (hero xQ) shot steam76561198000000042 twice");
        ui.clickRow("log", 0);
        QCOMPARE(ui.session.match().names().of(ui.session.client()), "-o'Neil, <b>");
        QCOMPARE(ui.session.match().names().of(ui.session.entity()), "hero xQ");
    }
};

SYNCSCOPE_SUITE(LogTest)
#include "log_test.moc"
