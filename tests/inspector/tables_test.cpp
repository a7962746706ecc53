// The Entities, Bookmarks and SQL views.

#include "state/short_ids.hpp"
#include "support/suite.hpp"
#include "table_driver.hpp"

#include <syncscope/recorder/recording_writer.hpp>

#include <QtWidgets>

using namespace syncscope;
using namespace syncscope::inspector;
using test::DroneMatch;
using test::droneTime;

class TablesTest : public QObject {
    Q_OBJECT

    static constexpr EntityId kHashed{17'293'822'569'102'704'641U};

    test::DroneFiles files_;
    test::Scratch folder_;
    std::filesystem::path rounds_ = folder_ / "rounds.syncdb";

    static void ask(test::TableDriver& ui, const QString& sql, bool wait = true) {
        ui.find<QPlainTextEdit>("sql").setPlainText(sql);
        QTest::keyClick(&ui.find("sql"), Qt::Key_Return, Qt::ControlModifier);
        if (wait) {
            ui.settle();
        }
    }

private slots:
    /// Two rounds of ten seconds, of the server alone. In each, the hashed entity is always there,
    /// and the id 5 is used from tick 64 to 128, and again from 129 to 199.
    void initTestCase() {
        recorder::RecordingWriter writer(rounds_);
        const std::size_t piece = writer.addPiece({.info = DroneMatch::serverInfo()});
        for (std::int64_t step = 0; step < 1280; ++step) {
            const Tick tick{step % 640};
            std::vector<EntityRow> rows{{kHashed}};
            if (tick.value >= 64 && tick.value < 200) {
                rows.push_back({.id = EntityId{5},
                                .flags = tick.value == 129 ? EntityRow::kSpawned : std::uint8_t{}});
            }
            const Time time(step * DroneMatch::kTick);
            writer.append(piece, TickTiming{.time = time, .tick = tick});
            writer.append(piece,
                          ServerState{time, tick, rows, std::vector<Value>(4 * rows.size())});
        }
        writer.finish();
    }

    void onlyHashedIdsAreShortened() {
        QCOMPARE(withShortIds("entity 17293822569102704641, and (918273645546372819)."),
                 "entity …704641, and (…372819).");
        for (const char* kept : {"76561198000000042 and 7", "0.123456789012345678",
                                 "match-1234567890123456789", "1234567890123456789.syncdb",
                                 "open --entity 1234567890123456789", "123456789012345678901"}) {
            QCOMPARE(withShortIds(kept), kept);
        }
    }

    void entitiesShowTheirErrorAndTheirShareOfTheBytes() {
        test::TableDriver ui;
        ui.drop({files_.folder.path()});
        ui.window.docks().raise("Entities");
        // That second has 22 full snapshots of both drones, with 7 B of state in each.
        ui.goTo("250");
        QCOMPARE(ui.row("entities", 0), "drone 7 | 0:00–end | 0 | 77");
        QCOMPARE(ui.row("entities", 1), "drone 9 | 0:00–end | 0 | 77");
        ui.goTo("411");
        QHeaderView& header = *ui.find<QTableView>("entities").horizontalHeader();
        ui.click(*header.viewport(), {header.sectionPosition(2) + 15, 5});
        QVERIFY2(ui.row("entities", 0).startsWith("drone 9 | 0:00–end | 0.25 m |"),
                 qPrintable(ui.row("entities", 0)));
        ui.clickRow("entities", 0);
        QCOMPARE(ui.session.entity(), DroneMatch::kOther);
        QCOMPARE(ui.session.tick(), Tick{411});
    }

    void theServerAloneSharesTheBytesAndTheClientAloneHasNone() {
        test::TableDriver ui;
        ui.drop({files_.server});
        ui.window.docks().raise("Entities");
        ui.goTo("250");
        QCOMPARE(ui.row("entities", 0), "drone 7 | 0:00–end | – | 77");
        test::TableDriver alone;
        alone.drop({files_.client});
        alone.window.docks().raise("Entities");
        alone.goTo("250");
        QVERIFY(alone.row("entities", 1).endsWith("| –"));
        QVERIFY(alone.text("entity summary").contains("as this client saw them"));
    }

    void underDeltasTheEntityThatChangesPays() {
        recorder::RecordingWriter writer(folder_ / "deltas.syncdb");
        const std::size_t piece = writer.addPiece({.info = DroneMatch::serverInfo()});
        const std::array rows{EntityRow{{1}}, EntityRow{{2}}, EntityRow{{3}}};
        const std::array costs{Cost{.part = Part::Field, .field = 0, .bits = 16}};
        const std::array hidden{SnapshotEntry{{3}, Coverage::Fog}};
        for (Tick tick; tick.value < 192; ++tick) {
            const Time time(tick.value * DroneMatch::kTick);
            std::array<Value, 12> values{};
            values[0] = values[8] = Value::real(static_cast<double>(tick.value));
            writer.append(piece, ServerState{time, tick, rows, values});
            writer.append(piece, Packet{.time = time, .bytes = 30, .costs = costs});
            writer.append(piece, Snapshot{.time = time, .tick = tick, .entities = hidden});
        }
        writer.finish();
        test::TableDriver ui;
        ui.drop({folder_ / "deltas.syncdb"});
        ui.window.docks().raise("Entities");
        ui.goTo("100");
        QCOMPARE(ui.row("entities", 0), "drone 1 | 0:00–end | – | 128");
        QCOMPARE(ui.row("entities", 1), "drone 2 | 0:00–end | – | 0");
        QCOMPARE(ui.row("entities", 2), "drone 3 | 0:00–end | – | 0");
    }

    void anIdThatIsUsedAgainHasALifeEachTime() {
        test::TableDriver ui;
        ui.drop({rounds_});
        ui.window.docks().raise("Entities");
        ui.press(Qt::Key_Home);
        QCOMPARE(ui.text("entity summary"), "1 entity at the playhead");
        ui.pick("entity scope", "All");
        QCOMPARE(ui.row("entities", 0), "drone 5 | 0:01–0:02 |  | ");
        QCOMPARE(ui.row("entities", 1), "drone 5 | 0:02–0:03 |  | ");
        ui.clickRow("entities", 1);
        QCOMPARE(ui.session.tick(), Tick{129});
        ui.type("entity search", "…704641");
        QCOMPARE(ui.text("entity summary"), "1 entity in all");
        QCOMPARE(ui.row("entities", 0), "drone …704641 | 0:00–end | – | –");
        ui.clickRow("entities", 0);
        QCOMPARE(ui.find<QToolButton>("entity").text(), "drone …704641");
    }

    void bookmarksAreRenamedAndDeletedAndRecordedMarksAreNot() {
        const test::DroneFiles files;
        test::TableDriver ui;
        ui.drop({files.folder.path()});
        ui.window.docks().raise("Bookmarks");
        for (const char* tick : {"64", "128"}) {
            ui.goTo(tick);
            ui.press(Qt::Key_M);
            ui.answer("same");
        }
        ui.clickRow("bookmarks", 0);
        QCOMPARE(ui.session.tick(), Tick{64});
        ui.type("bookmark note", "<b>jump</b>\r");
        QCOMPARE(ui.row("bookmarks", 0), "0:01.000 | 4 | <b>jump</b>");
        QCOMPARE(ui.row("bookmarks", 1), "0:02.000 | 4 | same");
        ui.type("bookmark note", QString(1001, 'x') + '\r');
        QCOMPARE(ui.text("bookmark summary"), "A bookmark's note may take 1000 bytes");
        ui.clickRow("bookmarks", 1);
        ui.click("Delete");
        const auto kept = recorder::bookmarksOf(files.both());
        QCOMPARE(kept.size(), 1U);
        QCOMPARE(kept[0].text, "<b>jump</b>");
        ui.clickRow("bookmarks", 1);
        QCOMPARE(ui.row("bookmarks", 1), "0:03.594 | 4 | player mark: I got <i>pushed</i>");
        QVERIFY(!ui.find("Delete").isEnabled());
    }

    void aRowOfSqlSeeksAndSelects_data() {
        QTest::addColumn<QString>("sql");
        QTest::addColumn<int>("tick");
        QTest::addColumn<int>("entity");
        QTest::newRow("seconds") << "SELECT seconds, client FROM deliveries WHERE outcome = 'lost'"
                                 << 300 << 7;
        QTest::newRow("tick") << "SELECT * FROM server_state WHERE tick = 77 AND entity = 9" << 77
                              << 9;
        QTest::newRow("a client's clock") << "SELECT * FROM corrections" << 203 << 7;
        QTest::newRow("target") << "SELECT tick AS Tick, target FROM rewinds" << 350 << 9;
    }

    void aRowOfSqlSeeksAndSelects() {
        QFETCH(QString, sql);
        QFETCH(int, tick);
        QFETCH(int, entity);
        test::TableDriver ui;
        ui.drop({files_.folder.path()});
        ui.window.docks().raise("SQL");
        ask(ui, sql);
        QCOMPARE(ui.text("sql status"), "1 row");
        ui.clickRow("sql rows", 0);
        QVERIFY(abs(ui.session.playhead() - droneTime(tick)) < Micros(100));
        QCOMPARE(ui.session.entity(), EntityId{static_cast<std::uint64_t>(entity)});
    }

    /// The server alone pushes the drone, and the client's correction is no predicted change.
    void theExampleOfChangesFindsThePushAndIsTheManuals() {
        test::TableDriver ui;
        ui.drop({files_.folder.path()});
        ui.window.docks().raise("SQL");
        ui.session.setField("z");
        ui.find<QToolButton>("Examples").menu()->actions().last()->trigger();
        ui.settle();
        QCOMPARE(ui.text("sql status"), "1 row");
        QCOMPARE(ui.row("sql rows", 0), "1 | 200 | 4 | 7 | 2 | 0 | 1.5");
        QFile manual(test::sourceFile("docs/inspector-data.md"));
        QVERIFY(manual.open(QIODevice::ReadOnly | QIODevice::Text));
        QVERIFY(QString::fromUtf8(manual.readAll())
                    .contains(ui.find<QPlainTextEdit>("sql").toPlainText().replace("`z`", "x")));
    }

    void aRowLeadsToItsRoundAndTheRowsStay() {
        test::TableDriver ui;
        ui.drop({rounds_});
        ui.window.docks().raise("SQL");
        ask(ui, "SELECT round, tick, entity FROM server_state WHERE tick = 32");
        QCOMPARE(ui.row("sql rows", 1), "2 | 32 | …704641");
        ui.clickRow("sql rows", 1);
        QCOMPARE(ui.session.playhead(), droneTime(672));
        QCOMPARE(ui.session.entity(), kHashed);
        ui.clickRow("sql rows", 0);
        QCOMPARE(ui.session.playhead(), droneTime(32));
    }

    void sqlIsBoundedCanBeStoppedAndTellsItsErrors() {
        test::TableDriver ui;
        ui.drop({files_.server});
        ui.window.docks().raise("SQL");
        const QString endless = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) ";
        ask(ui, endless + "SELECT i FROM n");
        QVERIFY(ui.text("sql status").startsWith("The first 10000 rows"));
        QCOMPARE(ui.row("sql rows", 9999), "10000");
        ask(ui, endless + "SELECT max(i) FROM n", false);
        QCOMPARE(ui.find<QToolButton>("Run").text(), "Stop");
        ui.click("Run");
        QCOMPARE(ui.text("sql status"), "Cancelled");
        ask(ui, "SELECT [<b>x] FROM marks");
        QCOMPARE(ui.text("sql status"), "SQL: no such column: <b>x");
        QCOMPARE(ui.find<QLabel>("sql status").textFormat(), Qt::PlainText);
        ask(ui, "SELECT -1 AS n, '=1+1' AS t");
        ui.click("Copy");
        QCOMPARE(QApplication::clipboard()->text(), "n\tt\n-1\t'=1+1\n");
        ask(ui, "DROP TABLE marks");
        QCOMPARE(ui.text("sql status"), "SQL: a query can only read");
        for (QAction* example : ui.find<QToolButton>("Examples").menu()->actions()) {
            example->trigger();
            ui.settle();
            QVERIFY2(ui.text("sql status").contains(QRegularExpression("^\\d+ rows?$")),
                     qPrintable(ui.text("sql status")));
        }
    }
};

SYNCSCOPE_SUITE(TablesTest)
#include "tables_test.moc"
