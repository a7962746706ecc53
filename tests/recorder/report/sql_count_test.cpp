// Holds a report's figures against a count that SQL makes from the recording's views.

#include "support/files.hpp"
#include "support/suite.hpp"
#include "traffic_script.hpp"

#include <syncscope/recorder/convert/query.hpp>
#include <syncscope/recorder/report/report.hpp>

#include <deque>
#include <random>

using namespace syncscope;
using namespace syncscope::recorder;
using namespace syncscope::test;

namespace {

constexpr std::int64_t kTransitMs = 20;

/// A match with joins, reconnects, handshakes, uploads, loss and duplicates. Some clients record,
/// each on a clock of its own, and notice their disconnects late.
class RandomMatch {
public:
    explicit RandomMatch(unsigned seed) : random_(seed) {
        sides_.emplace_back().log.add(Mark{.time = atMs(0)});
        for (std::uint32_t id = 1, clients = upTo(4) + 1; id <= clients; ++id) {
            client_ = ClientId{id};
            own_ = upTo(2) > 0 ? &sides_.emplace_back(client_) : nullptr;
            offsetMs_ = 1000 * std::int64_t{upTo(50)};
            if (own_ != nullptr) {
                ownClocks += QString(", (%1, %2)").arg(id).arg(1000 * offsetMs_);
            }
            std::int64_t tenth = 3 + upTo(40);
            for (std::uint32_t epoch = 0, epochs = upTo(1) + 1; epoch < epochs; ++epoch) {
                const std::int64_t until = tenth + 35 + upTo(60);
                playConnection(Epoch{epoch}, tenth, until);
                tenth = until + 50 + upTo(30);
            }
        }
        sides_[0].log.add(Mark{.time = atMs(60'000)});
    }

    std::filesystem::path write(const std::filesystem::path& file) const {
        std::vector<const SideScript*> sides;
        for (const SideScript& side : sides_) {
            sides.push_back(&side);
        }
        return writeSides(file, sides);
    }

    /// Rows for SQL of what the views do not have.
    QString connections = "(0, 0, 0)";
    QString ownClocks = "(0, 0)";

private:
    std::uint32_t upTo(std::uint32_t most) {
        return static_cast<std::uint32_t>(random_() % (most + 1));
    }

    /// A packet has 28 B of headers. The rest is protocol in a handshake, and else one field.
    void send(std::int64_t ms, Direction direction, std::uint32_t bytes, Packet packet,
              bool lost = false) {
        const std::array costs{Cost{Part::IpUdp, 0, 0, 224},
                               Cost{packet.purpose == Purpose::Play ? Part::Field : Part::Protocol,
                                    0, 0, 8 * static_cast<float>(bytes - 28)}};
        const bool isDown = direction == Direction::Down;
        const auto record = [&](bool atServer, std::int64_t when) {
            if (SideScript* side = atServer ? &sides_.front() : own_) {
                side->packet(when + (atServer ? 0 : offsetMs_), client_, direction, bytes, packet);
            }
        };
        packet.costs = costs;
        record(isDown, ms);
        packet.costs = {};
        if (!lost) {
            record(!isDown, ms + kTransitMs);
        }
        if (!lost && packet.sequence && upTo(30) == 0) {
            packet.fate = Fate::Duplicate;
            record(!isDown, ms + kTransitMs + 1);
        }
    }

    /// Times are in tenths of a second, and nothing happens close to a whole second.
    void playConnection(Epoch epoch, std::int64_t from, std::int64_t until) {
        connections += QString(", (%1, %2, %3)")
                           .arg(client_.value)
                           .arg(100'000 * from + 10'000)
                           .arg(100'000 * until + 10'000);
        sides_[0].connect(client_, 100 * from + 10, 100 * until + 10, epoch);
        if (own_ != nullptr) {
            own_->connect(client_, offsetMs_ + 100 * from + 30,
                          offsetMs_ + 100 * (until + 3 + upTo(30)), epoch);
        }
        for (const Direction direction : kDirections) {
            send(100 * from - 170, direction, 1200,
                 {.epoch = epoch, .purpose = Purpose::Handshake});
            send(100 * until + 30, direction, 50, {.epoch = epoch, .purpose = Purpose::Disconnect});
            for (std::int64_t tenth = from, number = 0; tenth < until; ++tenth) {
                const bool isOuter = tenth == from || tenth == until - 1;
                if (!isOuter && upTo(5) == 0) {
                    continue;
                }
                Packet packet{.epoch = epoch, .sequence = PacketSeq{number++}};
                packet.purpose = upTo(15) == 0 ? Purpose::Upload : Purpose::Play;
                if (direction == Direction::Down && packet.purpose == Purpose::Play) {
                    packet.snapshotTick = Tick{tenth};
                    sides_[0].log.add(Snapshot{.time = atMs(100 * tenth + 40),
                                               .client = client_,
                                               .epoch = epoch,
                                               .tick = Tick{tenth},
                                               .full = isOuter || upTo(9) == 0});
                }
                send(100 * tenth + 40, direction, 40 + upTo(900), packet, !isOuter && upTo(9) == 0);
                if (own_ != nullptr && upTo(9) == 0) {
                    own_->log.add(Reconcile{.time = atMs(offsetMs_ + 100 * tenth + 70),
                                            .client = client_,
                                            .epoch = epoch,
                                            .decision = Decision::Corrected,
                                            .magnitude = 1.0 + upTo(99)});
                }
            }
        }
    }

    std::mt19937 random_;
    std::deque<SideScript> sides_;
    ClientId client_;
    SideScript* own_ = nullptr;
    std::int64_t offsetMs_ = 0;
};

/// Gives rows of a figure's name, made of the columns of the report's CSV, and its value. It takes
/// the connections, the clients' clocks, and the first and last second.
constexpr const char* kCount = R"(
WITH RECURSIVE
connections(client, from_us, until_us) AS (VALUES %1),
clocks(client, offset_us) AS (VALUES %2),
seconds(second) AS (SELECT %3 UNION ALL SELECT second + 1 FROM seconds WHERE second < %4),
ways(direction) AS (VALUES ('down'), ('up')),
whole AS MATERIALIZED (SELECT client, direction, second FROM connections, seconds, ways
  WHERE from_us <= second * 1000000 AND until_us >= (second + 1) * 1000000),
placed AS MATERIALIZED (SELECT *, (time_us - iif(recorded_by = 'server', 0, offset_us)) / 1000000 AS second
  FROM packets LEFT JOIN clocks USING (client)),
counted AS MATERIALIZED (SELECT *, purpose <> 'upload' AS is_play,
    purpose <> 'upload' AND (client, direction, second) IN (SELECT * FROM whole) AS in_rate
  FROM placed WHERE second IN seconds AND (fate = 'sent' OR (fate = 'accepted' AND offset_us IS NULL))),
scoped AS MATERIALIZED (SELECT 'clients,' || client || ',' || direction || ',' AS scope, client AS who, * FROM counted
  UNION ALL SELECT 'per_client,,' || direction || ',', client, * FROM counted
  UNION ALL SELECT 'total,,' || direction || ',', 0, * FROM counted),
scoped_whole AS (SELECT 'clients,' || client || ',' || direction || ',' AS scope, client AS who, second FROM whole
  UNION SELECT 'per_client,,' || direction || ',', client, second FROM whole
  UNION SELECT 'total,,' || direction || ',', 0, second FROM whole),
rates AS MATERIALIZED (SELECT scope, total(bytes * is_play) AS bytes, total(is_play) AS packets
  FROM scoped_whole LEFT JOIN scoped USING (scope, who, second) GROUP BY scope, who, second),
fixes AS MATERIALIZED (SELECT client, magnitude FROM corrections JOIN clocks USING (client)
  WHERE (time_us - offset_us) / 1000000 IN seconds),
samples(scope, unit, value) AS (SELECT scope, 'bytes_per_s', bytes FROM rates
  UNION ALL SELECT scope, 'packet_bytes', bytes FROM scoped WHERE is_play
  UNION ALL SELECT 'quality,' || client || ',,', 'correction_magnitude', magnitude FROM fixes),
ranked AS MATERIALIZED (SELECT *, row_number() OVER (PARTITION BY scope, unit ORDER BY value) AS place,
  count(*) OVER (PARTITION BY scope, unit) AS places FROM samples),
percents(percent) AS (VALUES (50), (95), (99)),
parts(direction, name, bytes, in_rate) AS MATERIALIZED (
  SELECT direction, 'upload', bytes, 0 FROM counted WHERE NOT is_play
  UNION ALL SELECT direction, 'ip_udp', 28, in_rate FROM counted WHERE is_play AND fate = 'sent'
  UNION ALL SELECT direction, iif(purpose = 'play', 'field boat.speed', 'protocol'), bytes - 28, in_rate
    FROM counted WHERE is_play AND fate = 'sent'
  UNION ALL SELECT direction, 'unattributed', bytes, in_rate FROM counted WHERE is_play AND fate <> 'sent'),
part_sums AS (SELECT 'breakdown,,' || direction || ',' || name AS scope, direction, sum(bytes) AS bytes,
  total(bytes * in_rate) AS in_rate FROM parts GROUP BY direction, name),
carried AS (SELECT CASE is_full WHEN 1 THEN 'full' WHEN 0 THEN 'delta' ELSE 'other' END AS kind,
    sum(bytes) AS bytes, sum(bytes * in_rate) AS in_rate
  FROM counted c LEFT JOIN snapshots s ON s.client = c.client AND s.tick = c.snapshot_tick
  WHERE direction = 'down' GROUP BY kind)

SELECT scope, 'packets', count(*) FROM scoped GROUP BY scope
UNION ALL SELECT scope, 'wire_bytes', sum(bytes) FROM scoped GROUP BY scope
UNION ALL SELECT scope, 'upload_packets', sum(NOT is_play) FROM scoped GROUP BY scope
UNION ALL SELECT scope, 'upload_bytes', sum(bytes * NOT is_play) FROM scoped GROUP BY scope
UNION ALL SELECT scope, 'whole_seconds', count(*) FROM rates GROUP BY scope
UNION ALL SELECT scope, 'whole_second_bytes', sum(bytes) FROM rates GROUP BY scope
UNION ALL SELECT scope, 'packets_per_s', avg(packets) FROM rates GROUP BY scope
UNION ALL SELECT scope, 'mb_per_hour', avg(bytes) * 3600 / 1e6 FROM rates GROUP BY scope
UNION ALL SELECT scope, 'mean_' || unit, avg(value) FROM ranked GROUP BY scope, unit
UNION ALL SELECT scope, 'p' || percent || '_' || unit, min(value) FROM ranked, percents
  WHERE 100 * place >= percent * places GROUP BY scope, unit, percent
UNION ALL SELECT scope, 'peak_' || unit, max(value) FROM ranked WHERE unit <> 'bytes_per_s' GROUP BY scope, unit
UNION ALL SELECT scope, 'peak_bytes_per_s', max(bytes) FROM
  (SELECT scope, sum(bytes * is_play) AS bytes FROM scoped GROUP BY scope, who, second)
  WHERE scope IN (SELECT scope FROM rates) GROUP BY scope
UNION ALL SELECT scope, 'wire_bytes', bytes FROM part_sums
UNION ALL SELECT scope, 'whole_second_bytes', in_rate FROM part_sums
UNION ALL SELECT scope, 'bytes_per_client_s',
  in_rate / (SELECT count(*) FROM whole w WHERE w.direction = p.direction) FROM part_sums p
UNION ALL SELECT scope, 'percent',
  100 * in_rate / (SELECT sum(bytes * in_rate) FROM counted c WHERE c.direction = p.direction) FROM part_sums p
UNION ALL SELECT 'snapshots,,down,', kind || '_wire_bytes', bytes FROM carried
UNION ALL SELECT 'snapshots,,down,', kind || '_whole_second_bytes', in_rate FROM carried
UNION ALL SELECT 'quality,' || client || ',,', 'corrections_per_minute', 60e6 * count(*) /
  (SELECT sum(max(0, min(until_us, (%4 + 1) * 1000000) - max(from_us, %3 * 1000000)))
   FROM connections c WHERE c.client = fixes.client) FROM fixes GROUP BY client
UNION ALL SELECT 'quality,' || client || ',,', 'loss_' || direction || '_percent',
  100.0 * sum((client, epoch, direction, sequence) NOT IN
    (SELECT client, epoch, direction, sequence FROM placed WHERE fate = 'accepted' AND sequence NOT NULL)) / count(*)
  FROM counted WHERE offset_us NOT NULL AND sequence NOT NULL GROUP BY client, direction
)";

using NamedFigures = QMap<QString, double>;

NamedFigures countedBySql(const Match& match, const QString& sql) {
    NamedFigures figures;
    Query query(match, sql.toStdString());
    while (const auto* row = query.next()) {
        figures[QString::fromStdString(textOf((*row)[0]) + ',' + textOf((*row)[1]))] =
            QString::fromStdString(textOf((*row)[2])).toDouble();
    }
    return figures;
}

NamedFigures reportedFigures(const Report& report) {
    NamedFigures figures;
    for (const QString& line : QString::fromStdString(toCsv({&report, 1})).split('\n')) {
        bool isNumber = false;
        const double value = line.section(',', 7).toDouble(&isNumber);
        if (isNumber) {
            figures[line.section(',', 2, 6).replace(",Ada,", ",,")] = value;
        }
    }
    return figures;
}

} // namespace

class SqlCountTest : public QObject {
    Q_OBJECT
private slots:
    void everyFigureEqualsAnIndependentCount_data() {
        QTest::addColumn<unsigned>("seed");
        for (unsigned seed = 1; seed <= 30; ++seed) {
            QTest::addRow("seed %u", seed) << seed;
        }
    }

    void everyFigureEqualsAnIndependentCount() {
        QFETCH(unsigned, seed);
        const Scratch scratch;
        const RandomMatch played(seed);
        const Match match = Match::open(played.write(scratch / "m.syncdb"));
        const auto [first, last] = seed % 3 == 0 ? std::pair(5, 11) : std::pair(0, 59);
        const Report report =
            buildReport(match, {.range = {Window{first}.range().first, Window{last}.range().last},
                                .depth = ReportDepth::Details});
        const NamedFigures reported = reportedFigures(report);
        const NamedFigures expected =
            countedBySql(match, QString(kCount).arg(played.connections, played.ownClocks,
                                                    QString::number(first), QString::number(last)));
        QVERIFY(expected.size() > 100);
        for (const QString& name : expected.keys() + reported.keys()) {
            // A figure of traffic that SQL has no row for must be 0.
            const bool isTraffic =
                QStringList{"clients", "per_client", "total", "breakdown", "snapshots"}.contains(
                    name.section(',', 0, 0));
            if (isTraffic || expected.contains(name)) {
                QVERIFY2(std::abs(reported.value(name) - expected.value(name)) <=
                             1e-6 * expected.value(name),
                         qPrintable(QString("%1 is %2, and by SQL %3")
                                        .arg(name)
                                        .arg(reported.value(name))
                                        .arg(expected.value(name))));
            }
        }
    }
};

SYNCSCOPE_SUITE(SqlCountTest)
#include "sql_count_test.moc"
