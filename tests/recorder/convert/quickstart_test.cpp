// The path of docs/quickstart.md: two tables, printed by a small game, lead to a named bug.

#include "race.hpp"
#include "support/suite.hpp"

#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>
#include <deque>
#include <random>

using namespace syncscope::test;

namespace {

constexpr double kStepSeconds = 1.0 / 60;
constexpr int kOneWaySteps = 4;
constexpr int kJoinTick = 60;

struct Keys {
    int x = 0;
    int y = 0;
    bool jump = false;
};

struct Runner {
    double x = 0;
    double y = 0;
    double z = 0;
    double rise = 0;

    void step(Keys keys, double speed = 5, double gravity = 20) {
        x += keys.x * speed * kStepSeconds;
        y += keys.y * speed * kStepSeconds;
        rise = (z == 0 && keys.jump ? 6 : rise) - gravity * kStepSeconds;
        z = std::max(z + rise * kStepSeconds, 0.0);
        rise = z == 0 ? 0 : rise;
    }

    [[nodiscard]] QString row() const { return QString::asprintf("ann,%.3f,%.3f,%.3f", x, y, z); }
};

/// A client that predicts, and replays from every third tick's snapshot without logging that. The
/// server pushes the player now and then. With `key` "intent", it runs inputs as they come, in
/// bursts. Otherwise it runs one in each tick, and repeats the last where one is lost.
std::pair<QString, QString> logsOfGame(const QString& key, double speed, double gravity) {
    std::minstd_rand random(5);
    const bool onArrival = key == "intent";
    QString server = QString("tick,time,entity,x,y,z") + (onArrival ? ",intent\n" : "\n");
    QString client = (onArrival ? "time,intent" : key) + ",entity,x,y,z\n";
    std::vector<Keys> inputs(1);
    std::deque<std::tuple<int, int, Runner>> snapshots; // Its arrival, last input and state.
    Runner actual;
    Runner predicted;
    Keys held;
    Keys running;
    int acked = 0;
    for (int tick = 1; tick <= 1800; ++tick) {
        const double now = tick * kStepSeconds;
        for (; !snapshots.empty() && std::get<0>(snapshots[0]) <= tick; snapshots.pop_front()) {
            predicted = std::get<2>(snapshots[0]);
            for (const Keys keys : std::span(inputs).subspan(std::get<1>(snapshots[0]) + 1)) {
                predicted.step(keys, speed, gravity);
            }
        }
        if (tick > kJoinTick) {
            if (random() % 40 == 0) {
                held = {static_cast<int>(random() % 3) - 1, static_cast<int>(random() % 3) - 1,
                        random() % 2 == 0};
            }
            inputs.push_back(held);
            predicted.step(held, speed, gravity);
            client +=
                key == "tick"
                    ? QString::number(tick + kOneWaySteps)
                    : QString::number(5000 + now + 1e-4 * static_cast<int>(random() % 10), 'f', 4);
            client +=
                (onArrival ? QString(",%1,").arg(inputs.size() - 1) : ",") + predicted.row() + '\n';
        }
        const int arrived =
            tick - kJoinTick - kOneWaySteps - (onArrival ? static_cast<int>(random() % 3) : 0);
        while (acked < arrived) {
            ++acked;
            running = onArrival || random() % 30 != 0 ? inputs[acked] : running;
            actual.step(running);
        }
        actual.x += random() % 400 == 0 ? 0.8 : 0;
        if (tick % 3 == 0) {
            snapshots.emplace_back(tick + kOneWaySteps, acked, actual);
        }
        server += QString("%1,%2,").arg(tick).arg(now, 0, 'f', 4) + actual.row() +
                  (onArrival ? QString(",%1\n").arg(acked) : "\n");
    }
    return {server, client};
}

} // namespace

class QuickstartTest : public QObject {
    Q_OBJECT

    Scratch scratch_;

    QStringList writeLogs(const QString& key, double speed, double gravity) {
        const auto [server, client] = logsOfGame(key, speed, gravity);
        return {argumentOf(scratch_.write("server.csv", server.toStdString())),
                argumentOf(scratch_.write("client.csv", client.toStdString()))};
    }

private slots:
    void twoTablesNameTheBug_data() {
        QTest::addColumn<QString>("key");
        QTest::addColumn<double>("speed");
        QTest::addColumn<double>("gravity");
        QTest::addColumn<QString>("words");
        for (const char* key : {"tick", "intent", "time"}) {
            QTest::addRow("by %s, sound", key) << key << 5.0 << 20.0 << "";
            QTest::addRow("by %s, fast", key) << key << 5.75 << 20.0 << "too fast";
            QTest::addRow("by %s, slow", key) << key << 4.0 << 20.0 << "too slowly";
            QTest::addRow("by %s, heavy", key) << key << 5.0 << 26.0 << "gravity";
        }
    }

    void twoTablesNameTheBug() {
        QFETCH(QString, key);
        QFETCH(double, speed);
        QFETCH(double, gravity);
        QFETCH(QString, words);
        const Outcome outcome = run("syncscope", QStringList{"analyze", "--format", "json"} +
                                                     writeLogs(key, speed, gravity));
        QCOMPARE(outcome.exitCode, 0);
        const QJsonArray findings =
            QJsonDocument::fromJson(outcome.out.toUtf8())["findings"].toArray();
        QCOMPARE(findings.isEmpty(), words.isEmpty());
        for (const QJsonValue finding : findings) {
            QCOMPARE(finding["cause"].toString(), "rules-diverge");
            QCOMPARE(finding["class"].toString(), "suspect");
            QCOMPARE(finding["field"].toString() == "z", gravity != 20);
            QVERIFY(QJsonDocument(finding.toObject()).toJson().contains(words.toUtf8()));
        }
    }

    void aWrongSpeedIsNotTakenForWrongTicks() {
        const auto placement = [&](const QString& key) {
            const Outcome info =
                run("syncscope", QStringList{"info", "--format", "json"} + writeLogs(key, 4, 20));
            return QJsonDocument::fromJson(info.out.toUtf8())["sides"][1]["tick_placement"]
                .toObject();
        };
        QCOMPARE(placement("tick")["confirmed"].toDouble(), 1.0);
        QVERIFY(placement("tick")["constant_offset"].isNull());
        QVERIFY(placement("intent")["confirmed"].toDouble() > 0.99);
    }

    void theEvidenceQuotesTheServersOwnRow() {
        const QStringList files = writeLogs("time", 6, 20);
        const auto cited = QRegularExpression(R"(tick (\d+) has (\w) = (\S+))")
                               .match(run("syncscope", QStringList{"analyze"} + files).out);
        QVERIFY(cited.hasMatch());
        const QString sql = QString("SELECT printf('%.%3f', %2) FROM server_state WHERE tick = %1")
                                .arg(cited.captured(1), cited.captured(2),
                                     QString::number(cited.captured(3).section('.', 1).size()));
        QVERIFY2(rowsOf(files[0].toStdString(), sql).contains(cited.captured(3)),
                 qPrintable(cited.captured(0) + rowsOf(files[0].toStdString(), sql).join(' ')));
    }

    void aFindingsCommandNamesTheTablesAndTheirOptions() {
        const QStringList files = writeLogs("tick", 6, 20);
        const QString text = run("syncscope", QStringList{"analyze", "--unit", "m"} + files).out;
        QVERIFY2(text.contains("syncscope open " + files.join(' ') + " --unit=m --tick "),
                 qPrintable(text));
    }
};

SYNCSCOPE_SUITE(QuickstartTest)
#include "quickstart_test.moc"
