#include "fixtures.hpp"
#include "support/errors.hpp"
#include "support/files.hpp"
#include "support/suite.hpp"

#include <syncscope/recorder/recording_writer.hpp>
#include <syncscope/schema/members.hpp>
#include <syncscope/schema/names.hpp>

#include <QRandomGenerator>
#include <zstd.h>

using namespace syncscope;
using namespace syncscope::recorder;
using namespace syncscope::test;

namespace {

/// Fills every member of a record at random, and then mends what must fit kiteGame().
class RecordMaker {
public:
    explicit RecordMaker(quint32 seed) : random_(seed) {}

    template <class R>
    R make(Time time) {
        R record = any<R>();
        record.time = time;
        if constexpr (requires { record.rows; }) {
            fillBatch(record);
        }
        mend(record);
        return record;
    }

private:
    std::size_t below(int bound) { return static_cast<std::size_t>(random_.bounded(bound)); }

    template <class M>
    M any() {
        if constexpr (kIsOptional<M>) {
            return below(3) == 0 ? M() : M(any<typename M::value_type>());
        } else if constexpr (kIsSpan<M> || std::is_same_v<M, std::string_view>) {
            const auto elements = list<typename M::value_type>(below(4));
            return M(elements.data(), elements.size());
        } else if constexpr (HasMembers<M>) {
            M value;
            forEachMember(Of<M>(),
                          [&]<class T>(const char*, T M::* member) { value.*member = any<T>(); });
            return value;
        } else if constexpr (std::is_enum_v<M>) {
            return static_cast<M>(below(static_cast<int>(namesOf(M()).size())));
        } else if constexpr (std::is_same_v<M, bool>) {
            return below(2) == 0;
        } else if constexpr (std::is_floating_point_v<M>) {
            return static_cast<M>(random_.bounded(2e6) - 1e6);
        } else if constexpr (std::is_same_v<M, Time> || std::is_same_v<M, Micros>) {
            return M(Micros(any<std::int64_t>()));
        } else if constexpr (std::is_same_v<M, Value>) {
            return {random_.generate64()};
        } else if constexpr (std::is_class_v<M>) {
            return {any<decltype(M::value)>()};
        } else if constexpr (std::is_same_v<M, std::int64_t>) {
            return static_cast<std::int64_t>(random_.generate64()) >> (4 + below(60));
        } else {
            return static_cast<M>(random_.generate64() >> (below(2) * below(64)));
        }
    }

    template <class E>
    std::span<E> list(std::size_t size) {
        const std::span<E> elements = arena_.allocate<E>(size);
        std::ranges::generate(elements, [&] { return any<E>(); });
        return elements;
    }

    template <class R>
    void fillBatch(R& batch) {
        const std::span<EntityRow> rows = list<EntityRow>(below(5));
        std::size_t width = 0;
        for (EntityRow& row : rows) {
            row.id = {UINT64_MAX - below(4)};
            row.kind = static_cast<std::uint16_t>(below(2));
            width += 4 + row.kind;
        }
        const std::span<Value> values = list<Value>(width);
        if constexpr (std::is_same_v<R, Frame>) {
            std::ranges::fill(values, Value::real(1e300)); // Too large to be rounded to a step.
        }
        batch.rows = rows;
        batch.values = values;
    }

    void mend(auto& /*record*/) {}
    void mend(Snapshot& snapshot) { snapshot.parts = (snapshot.part /= 2) + 1; }
    void mend(Gap& gap) { gap.until = gap.time + Micros(below(9)); }
    void mend(Event& event) {
        event.type = 0;
        event.values = list<Value>(1);
    }
    void mend(Rewind& rewind) {
        rewind.targetKind = 1;
        rewind.targetValues = list<Value>(5);
    }
    void mend(Intent& intent) {
        intent.type = intent.claimedKind = 0;
        intent.values = list<Value>(2);
        intent.claimed = list<Value>(4 * below(2));
    }
    void mend(Packet& packet) {
        const std::span<Cost> costs = list<Cost>(below(4));
        for (Cost& cost : costs) {
            cost.index = 0;
            cost.field %= 4;
            cost.bits = below(2) == 0 ? cost.bits : static_cast<float>(below(999)) / 8;
        }
        packet.costs = costs;
    }
    void mend(Reconcile& reconcile) {
        const std::span<Difference> differences = list<Difference>(below(3));
        for (Difference& difference : differences) {
            difference.slot %= 5;
        }
        reconcile.kind = 1;
        reconcile.differences = differences;
        reconcile.start = list<Value>(5 * below(2));
    }

    QRandomGenerator random_;
    Arena arena_;
};

/// Stores one kite's fuel and x through a second in the layer R, and reads them back.
template <class R>
std::vector<std::pair<Value, Value>> throughAFile(const std::vector<double>& series) {
    const Scratch folder;
    recordSide(folder / "a.syncdb", kiteClient(1), [&](Tap& tap) {
        for (const double number : series) {
            const Value value = Value::real(number);
            tap.record(R{.rows = std::array{EntityRow()},
                         .values = std::array{value, value, value, Value()}});
        }
    });
    std::vector<std::pair<Value, Value>> read;
    Match::open(folder / "a.syncdb").template forEach<R>(SideId{0}, kAllTime, [&](const R& batch) {
        read.emplace_back(batch.values[2], batch.values[0]);
    });
    return read;
}

} // namespace

class RoundTripTest : public QObject {
    Q_OBJECT
private slots:
    void everyMemberOfEveryRecordComesBack() {
        for (quint32 seed = 1; seed <= 5; ++seed) {
            const Scratch folder;
            RecordMaker maker(seed);
            MemoryTap expected;
            recordSide(folder / "a.syncdb", kiteServer(), [&](Tap& tap) {
                for (std::size_t i = 0; i < 40 * kRecordKinds; ++i) {
                    const Time time = at(-1s + static_cast<int>(i) * 4ms);
                    const Record record =
                        std::visit([&]<class R>(const R&) { return Record(maker.make<R>(time)); },
                                   blankRecord(static_cast<RecordKind>(i % kRecordKinds)));
                    tap.record(record);
                    expected.record(record);
                }
            });

            const RecordingFile file = RecordingFile::open(folder / "a.syncdb");
            std::size_t count = 0;
            for (const StoredSlice& slice : file.slices()) {
                const RecordLog log = file.read(slice);
                for (const Record& record : log.records()) {
                    QCOMPARE(dump(record) + QString::number(seed),
                             dump(expected.records().at(count++)) + QString::number(seed));
                }
            }
            QCOMPARE(count, expected.records().size());
        }
    }

    void statesAreExactWhateverTheirNumbers() {
        const double nan = std::numeric_limits<double>::quiet_NaN();
        const std::vector<std::vector<double>> cases{
            {1.25, 1.5, 1.75, 2.0, 2.25},
            {0.07, 0.14, 123.45},
            {0.1F, 0.2F, 7.77F},
            {0.0, -0.0, 0.0},
            {1e300, -1e300, 1e300},
            {nan, 1, INFINITY, -1e308, 5e-324},
            {1, 4, 9, 16, 25, 36, 49},
            {3, 3, 3, 3, 3, 8, 8, 8, 8, 8, 8, 2},
            {0.1 + 0.2, 1.0 / 3},
            {1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 400, 400, 400, 400, 400, 400, 400, 400, 400}};
        for (const std::vector<double>& series : cases) {
            const auto read = throughAFile<ReceivedState>(series);
            QCOMPARE(read.size(), series.size());
            for (std::size_t i = 0; i < series.size(); ++i) {
                QCOMPARE(read[i].first.bits, Value::real(series[i]).bits);
                QCOMPARE(read[i].second.bits, Value::real(series[i]).bits);
            }
        }
    }

    void displayedValuesAreRoundedToTheirStep() {
        const auto read = throughAFile<Frame>({1.3, -2.4});
        QCOMPARE(read[0].second.asReal(), 1.25);
        QCOMPARE(read[1].second.asReal(), -2.5);
        QCOMPARE(read[0].first.asReal(), 1.3); // Fuel has no step.
    }

    void theMatchRecordComesBack() {
        const Scratch folder;
        Piece piece{.info = kiteServer(),
                    .sideUid = UINT64_MAX,
                    .writerVersion = "9.9",
                    .origin = at(-5s),
                    .startedUnix = 77s,
                    .wholeFrom = at(1s),
                    .onlyClients = {{3}, {9}},
                    .ended = true};
        piece.info.buildLabel = "сборка 7";
        piece.info.byteCounting = ByteCounting::Payload;
        piece.info.settings = {{"rate", "10"}, {"mode", "a'b"}};
        RecordingWriter writer(folder / "матч ?#%.syncdb");
        writer.addPiece(piece);
        writer.finish();
        QVERIFY(RecordingFile::open(folder / "матч ?#%.syncdb").pieces().at(0) == piece);
    }

    // The bytes were worked out from docs/format.md.
    void aChunkIsAsDocumented() {
        const Scratch folder;
        recordSide(folder / "a.syncdb", kiteServer(), [](Tap& tap) {
            tap.record(RoundStart{.time = at(5us), .name = "a"});
            tap.record(RoundStart{.time = at(1s), .name = "bc"});
        });
        const QByteArray frame = QByteArray::fromHex(
            shell(folder / "a.syncdb", "SELECT hex(data) FROM chunks WHERE id = 32 * 4096 * 2 + 20")
                .toLatin1());
        QByteArray content(
            static_cast<qsizetype>(ZSTD_getFrameContentSize(frame.data(), frame.size())), 0);
        ZSTD_decompress(content.data(), content.size(), frame.data(), frame.size());
        QCOMPARE(content, QByteArray::fromHex("04 0101 0001"             // the two slices
                                              "0a 03000022 05000098897a" // time_us
                                              "08 0300001a 0300001c"     // the lengths of name
                                              "05 0161 026263"           // its bytes
                                              "05 00 0300001a"));        // order
    }
};

SYNCSCOPE_SUITE(RoundTripTest)
#include "round_trip_test.moc"
