#include "fixtures.hpp"
#include "support/errors.hpp"
#include "support/files.hpp"
#include "support/suite.hpp"

#include <syncscope/recorder/recorder.hpp>
#include <syncscope/recorder/recording_writer.hpp>

using namespace syncscope;
using namespace syncscope::recorder;
using namespace syncscope::test;

class LimitsTest : public QObject {
    Q_OBJECT
private slots:
    void holdsTenThousandEntitiesAt240HzADayIn() {
        const Scratch folder;
        SideInfo side = kiteServer();
        side.description.tickRate = 240;
        constexpr std::int64_t kDay = std::int64_t{240} * 86'400;
        std::vector<EntityRow> rows(10'000);
        std::vector<Value> values(4 * rows.size());
        for (std::size_t i = 0; i < rows.size(); ++i) {
            rows[i].id = {i};
        }
        recordSide(folder / "a.syncdb", side, [&](Tap& tap) {
            for (std::int64_t n = 0; n < 40; ++n) {
                values[values.size() - 4] = Value::real(static_cast<double>(n));
                tap.record(ServerState{at(24h + n * 4167us), {kDay + n}, rows, values});
            }
        });
        const Match match = Match::open(folder / "a.syncdb");
        QCOMPARE(match.droppedRecords(), 0U);
        QVERIFY(match.sides()[0].slices.size() > 1); // The second is too full for one slice.
        const auto state = match.first<ServerState>({0}, TickRange{{kDay + 33}, {kDay + 33}});
        QCOMPARE(match.rows().position(*match.rows().find(*state, {9999}))->x, 33.0);
    }

    void holds128Clients() {
        const Scratch folder;
        Recorder recorder(folder / "a.syncdb", {.queue = {.bytes = 65'536, .waitWhenFull = true}});
        Tap& server = recorder.addSide(kiteServer());
        for (std::uint32_t client = 1; client <= 128; ++client) {
            playKites(&server, &recorder.addSide(kiteClient(client)), 0, 4, {.client = {client}});
        }
        recorder.finish();
        const Match match = Match::open(folder / "a.syncdb");
        QCOMPARE(match.clients().size(), 128U);
        QVERIFY(match.sides().back().clock.uncertainty == 30ms);
    }

    void aRecordPastItsLimitIsRefusedOrLeavesAGap() {
        const Scratch folder;
        const std::string text(kMaxRecordBytes, 'x');
        RecordingWriter writer(folder / "a.syncdb");
        VERIFY_ERROR("the limit is 32000000",
                     writer.append(writer.addPiece({kiteServer()}), Mark{.text = text}));

        recordSide(folder / "b.syncdb", kiteServer(),
                   [&](Tap& tap) { tap.record(Mark{.text = text}); });
        const Match match = Match::open(folder / "b.syncdb");
        QVERIFY(match.sides()[0].gaps.at(0).reason.find("half of the recorder's queue") !=
                std::string::npos);
    }
};

SYNCSCOPE_SUITE(LimitsTest)
#include "limits_test.moc"
