#include "fleet/triage/build_order.hpp"
#include "fleet/triage/trend.hpp"
#include "support/suite.hpp"

#include <QRandomGenerator>

using namespace syncscope::recorder;
using triage::Incidence;

class TrendTest : public QObject {
    Q_OBJECT

    /// "3/100 0/80": the matches hit and played in each build. A match is a player-hour.
    static QString trendOf(const QString& counts) {
        std::vector<Incidence> builds;
        for (const QString& build : counts.split(' ')) {
            const int matches = build.section('/', 1).toInt();
            builds.push_back({"b", build.section('/', 0, 0).toInt(), matches, 1.0 * matches});
        }
        return QString::fromUtf8(trendName(triage::judgeTrend(builds).trend));
    }

    /// The labels are given in the order in which they were first played.
    static QStringList ordered(const QStringList& labels) {
        std::vector<triage::SeenBuild> builds;
        for (const QString& label : labels) {
            builds.push_back({label.toStdString(), std::ssize(builds)});
        }
        QStringList result;
        for (const std::string& label : triage::orderBuilds(builds)) {
            result << label.c_str();
        }
        return result;
    }

private slots:
    void theChanceIsThatOfAnExactTest() {
        // Fisher's tea tasting: three of four cups right has a chance of 17 in 70.
        QCOMPARE(triage::chanceOfExcess({"", 3, 4}, {"", 1, 4}), 17.0 / 70);
        // With equal hours, all of five hits on one side is five heads in a row.
        QCOMPARE(triage::chanceOfExcess({"", 5, 10, 7}, {"", 0, 10, 7}), 1.0 / 32);
        QCOMPARE(triage::chanceOfExcess({"", 0, 10, 7}, {"", 5, 10, 7}), 1.0);
        QCOMPARE(triage::chanceOfExcess({"", 2, 10, 7}, {"", 0, 0, 0}), 1.0);
    }

    void aChangeIsClaimedOnlyWhenTheCountsBearItOut_data() {
        QTest::addColumn<QString>("trend");
        QTest::newRow("0/100 0/100 1/100") << "new";
        QTest::newRow("4/10") << "new";
        QTest::newRow("1/100 3/100") << "steady";
        QTest::newRow("1/10 2/3") << "steady";
        QTest::newRow("10/1000 40/1000") << "worse";
        QTest::newRow("1000/100000 1300/100000") << "worse";
        QTest::newRow("10/1000 100/1000 100/1000") << "steady";
        QTest::newRow("10/1000 0/2 40/1000") << "worse";
        QTest::newRow("0/1000 30/1000 30/1000") << "steady";
        QTest::newRow("40/1000 10/1000") << "better";
        QTest::newRow("3/100 0/10") << "unseen";
        QTest::newRow("3/100 0/0") << "unseen";
        QTest::newRow("10/100 0/50 0/50") << "gone";
    }

    void aChangeIsClaimedOnlyWhenTheCountsBearItOut() {
        QFETCH(QString, trend);
        QCOMPARE(trendOf(QTest::currentDataTag()), trend);
    }

    void longerOrShorterMatchesAreNoRise() {
        const std::array longer{Incidence{"a", 20, 1000, 1000}, Incidence{"b", 60, 1000, 3000}};
        QCOMPARE(triage::judgeTrend(longer).trend, GroupTrend::Steady);
        const std::array shorter{Incidence{"a", 50, 1000, 3000}, Incidence{"b", 50, 1000, 1000}};
        QCOMPARE(triage::judgeTrend(shorter).trend, GroupTrend::Steady);
    }

    void anUnchangedBugIsCalledWorseOnceInAHundredAtMost() {
        QRandomGenerator random(1);
        const auto build = [&] {
            int hits = 0;
            for (int match = 0; match < 300; ++match) {
                hits += random.bounded(20) == 0 ? 1 : 0;
            }
            return QString("%1/300").arg(hits);
        };
        int worse = 0;
        for (int trial = 0; trial < 2000; ++trial) {
            worse += trendOf(build() + ' ' + build()) == "worse" ? 1 : 0;
        }
        QVERIFY2(worse <= 20, qPrintable(QString::number(worse)));
    }

    void aSuspectKeepsABugFromBeingCalledGone() {
        const std::array builds{Incidence{"a", 30, 100, 100}, Incidence{"b", 0, 100, 100, true}};
        QCOMPARE(triage::judgeTrend(builds).trend, GroupTrend::Unseen);
    }

    void numberedBuildsGoByNumberAndOthersByTime() {
        QCOMPARE(ordered({"100", "99", "", "412"}), QStringList({"", "99", "100", "412"}));
        QCOMPARE(ordered({"v1.10", "v1.9.2-f00d", "v1.9"}),
                 QStringList({"v1.9", "v1.9.2-f00d", "v1.10"}));
        QCOMPARE(ordered({"2.0-rc1", "2.0", "1.0"}), QStringList({"1.0", "2.0-rc1", "2.0"}));
        for (const QStringList& hashes :
             {QStringList{"9f02e32", "167a202", "7a70428"}, QStringList{"e78dac9", "e609815"},
              QStringList{"zebra", "ant 1"}}) {
            QCOMPARE(ordered(hashes), hashes);
        }
    }
};

SYNCSCOPE_SUITE(TrendTest)
#include "trend_test.moc"
