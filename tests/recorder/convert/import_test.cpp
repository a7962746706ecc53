#include "race.hpp"
#include "support/errors.hpp"
#include "support/suite.hpp"

#include <syncscope/recorder/convert/export.hpp>
#include <syncscope/recorder/convert/import.hpp>
#include <syncscope/recorder/recording_writer.hpp>
#include <syncscope/schema/members.hpp>

using namespace syncscope;
using namespace syncscope::recorder;
using namespace syncscope::test;

namespace {

const std::string kMatchLine =
    R"({"record":"match","match_id":"m","role":"client","client":4,"supplies":["packet"],"description":)"
    R"({"tick_rate":30,"kinds":[{"name":"car","fields":[{"name":"x"},{"name":"gear","type":"enum","enumerants":["park"]}]}]}})"
    "\n";

Match importedFrom(const Scratch& scratch, std::string_view text, ImportOptions options = {}) {
    options.overwrite = true;
    importRecording(std::array{scratch.write("in.txt", text)}, scratch / "out.syncdb", options);
    return Match::open(scratch / "out.syncdb");
}

/// Gives every member of a record a value that is not its default, and that fits oddGame().
struct OddValues {
    Arena arena;
    std::array<Value, 7> row{Value::real(-0.0),    Value{0xFFF8000000000123},
                             Value::real(1e300),   Value::integer(INT64_MIN),
                             Value::integer(2),    Value::integer(1),
                             Value{UINT64_MAX - 1}};

    template <class M>
    void set(M& value) {
        if constexpr (kIsOptional<M>) {
            set(value.emplace());
        } else if constexpr (std::is_same_v<M, std::span<const Value>>) {
            value = row;
        } else if constexpr (kIsSpan<M>) {
            std::array<typename M::value_type, 1> one{};
            set(one[0]);
            value = arena.copy<typename M::value_type>(one);
        } else if constexpr (std::is_same_v<M, std::string_view>) {
            value = "\"é\"\n\xff";
        } else if constexpr (std::is_floating_point_v<M>) {
            value = static_cast<M>(0.1);
        } else if constexpr (std::is_same_v<M, Time> || std::is_same_v<M, Micros>) {
            value = M(Micros(-5));
        } else if constexpr (std::is_same_v<M, Value>) {
            value = row[1];
        } else if constexpr (HasMembers<M>) {
            forEachMember(Of<M>(), [&](auto, auto member) { set(value.*member); });
        } else {
            value = static_cast<M>(M{1});
        }
    }
};

Description oddGame() {
    const std::vector<Field> fields{
        {.name = "места", .count = 3, .unit = "m", .min = -1, .max = 0.1},
        {.name = "n", .type = FieldType::Integer, .predicted = true},
        {.name = "on", .type = FieldType::Bool, .visibility = Visibility::Team},
        {.name = "mood", .type = FieldType::Enum, .enumerants = {"a", "b"}},
        {.name = "target", .type = FieldType::Entity}};
    const std::vector<Layout> layouts{{"first", {}}, {"second", fields}};
    return {"odd", 59.94, layouts, layouts, layouts, {{{0, 0}, {1, 0.5}}, {{{2, 3}}}, Axis::Y}};
}

/// A record's members as bytes, with no help from the code under test.
template <class M>
QByteArray bytesOfMembers(const M& value) {
    QByteArray bytes;
    if constexpr (kIsOptional<M>) {
        bytes = value ? bytesOfMembers(*value) : "none";
    } else if constexpr (kIsSpan<M> || std::is_same_v<M, std::string_view>) {
        for (const auto& element : value) {
            bytes += bytesOfMembers(element);
        }
    } else if constexpr (HasMembers<M>) {
        forEachMember(Of<M>(), [&](const char* name, auto member) {
            bytes += name + bytesOfMembers(value.*member);
        });
    } else {
        bytes = QByteArray(reinterpret_cast<const char*>(&value), sizeof value).toHex();
    }
    return bytes;
}

QByteArrayList recordsInFile(const RecordingFile& file) {
    QByteArrayList all;
    for (const StoredSlice& slice : file.slices()) {
        const RecordLog log = file.read(slice);
        for (const Record& record : log.records()) {
            all << std::visit([](const auto& each) { return bytesOfMembers(each); }, record);
        }
    }
    return all;
}

} // namespace

class ImportTest : public QObject {
    Q_OBJECT

    Scratch scratch_;

    QStringList tableRows(std::string_view text, const QString& sql, ImportOptions options = {}) {
        options.tickRate = 10;
        importedFrom(scratch_, text, options);
        return rowsOf(scratch_ / "out.syncdb", sql);
    }

private slots:
    void jsonLinesLoseNothing() {
        RecordingWriter writer(scratch_ / "odd.syncdb");
        const std::size_t piece = writer.addPiece({.info = {"m",
                                                            SideRole::Client,
                                                            ClientId{1},
                                                            oddGame(),
                                                            RecordSet::all(),
                                                            ByteCounting::Payload,
                                                            "b\xff",
                                                            {{"k", "v"}}},
                                                   .sideUid = UINT64_MAX,
                                                   .startedUnix = Micros(9),
                                                   .wholeFrom = Time(Micros(-9))});
        OddValues odd;
        for (std::size_t kind = 0; kind < kRecordKinds; ++kind) {
            Record record = blankRecord(static_cast<RecordKind>(kind));
            writer.append(piece, record);
            std::visit([&](auto& each) { odd.set(each); }, record);
            if (auto* snapshot = std::get_if<Snapshot>(&record)) {
                snapshot->parts = 2;
            }
            writer.append(piece, record);
        }
        writer.finish();

        const Match before = Match::open(scratch_ / "odd.syncdb");
        OutputFile out(scratch_ / "odd.jsonl.zst", false);
        exportRecords(before, out);
        out.finish();
        importRecording(std::array{scratch_ / "odd.jsonl.zst"}, scratch_ / "again.syncdb", {});
        const RecordingFile after = RecordingFile::open(scratch_ / "again.syncdb");
        QCOMPARE(recordsInFile(after).size(), 2 * kRecordKinds);
        QCOMPARE(recordsInFile(after), recordsInFile(before.files()[0]));
        QVERIFY(after.pieces() == before.files()[0].pieces());
    }

    void aSideFillsInWhatFollowsFromIt() {
        const Match match = importedFrom(
            scratch_, "\xEF\xBB\xBF\r\n" + kMatchLine + "\r\n" +
                          R"({"bytes":61.0,"record":"packet","time_us":"5","direction":"down"})");
        const auto packet = match.first<Packet>(SideId(), kAllTime);
        QCOMPARE(packet->client.value, 4U);
        QCOMPARE(packet->fate, Fate::Accepted);
        QCOMPARE(packet->bytes, 61U);
        QVERIFY(match.complete());
    }

    void aCutOffExportIsIncomplete() {
        Race().write(scratch_ / "s.syncdb", scratch_ / "c.syncdb");
        QStringList lines =
            run("syncscope", {"export", argumentOf(scratch_ / "s.syncdb")}).out.split('\n');
        const Outcome outcome =
            run("syncscope", {"import", "-", "-o", argumentOf(scratch_ / "cut.syncdb")},
                lines.first(50).join('\n').toUtf8());
        QCOMPARE(outcome.exitCode, 3);
        QVERIFY(!Match::open(scratch_ / "cut.syncdb").complete());
    }

    void faultyJsonNamesItsLine() {
        const Scratch empty;
        const auto with = [&](const std::string& line) { importedFrom(empty, kMatchLine + line); };
        const std::string packet = R"({"record":"packet","time_us":1,"direction":"up",)";
        const std::string state =
            R"({"record":"received_state","time_us":1,"tick":1,"rows":[{"id":1,"values":)";
        VERIFY_ERROR("line 2: 'packet': 'bytes' is missing", with(packet + R"("sequence":1})"));
        VERIFY_ERROR("'bytes' is there twice", with(packet + R"("bytes":1,"bytes":2})"));
        VERIFY_ERROR("not negative, not -1", with(packet + R"("bytes":-1})"));
        VERIFY_ERROR("up to 4294967295", with(packet + R"("bytes":4294967296})"));
        VERIFY_ERROR("line 2: it is not valid JSON", with(packet + "\n"));
        VERIFY_ERROR("one of park, not \"fly\"", with(state + R"({"x":1,"gear":"fly"}}]})"));
        VERIFY_ERROR("a 'match' line for its side",
                     with(R"({"record":"mark","side":"x","time_us":1})"));
        QCOMPARE(std::distance(std::filesystem::directory_iterator(empty.path()), {}), 1);
    }

    void aTableGivesEachKindItsFields() {
        const std::string_view text = "Frame;ID;kind;x;y;HP;mood;alive\n"
                                      "2;18446744073709551614;wall;5;6;;;\n"
                                      "1;3;tank;1,5;2;90;calm;TRUE\n"
                                      "3;3;tank;3,5;2;70;None;false\n"
                                      "2;3;tank;2,5;2;80;angry;true\n";
        QCOMPARE(tableRows(text,
                           "SELECT tick, entity, kind, x, hp, mood, alive, row_flags, time_us FROM "
                           "server_state",
                           {.renames = {{"Frame", "tick"}, {"id", "entity"}}}),
                 (QStringList{"1,3,tank,1.5,90,calm,1,,0", "2,3,tank,2.5,80,angry,1,,100000",
                              "2,-2,wall,5,,,,spawned removed,100000",
                              "3,3,tank,3.5,70,None,0,,200000"}));
        const Description game = Match::open(scratch_ / "out.syncdb").description();
        QCOMPARE(game.kinds[0].fields[2].role, Role::Health);
        QCOMPARE(game.kinds[0].fields[4].type, FieldType::Bool);
        QCOMPARE(game.kinds[1].fields.size(), 2U);

        const QString exported =
            run("syncscope", {"export", argumentOf(scratch_ / "out.syncdb"), "--format", "csv"})
                .out;
        QVERIFY(exported.contains("2,18446744073709551614,wall,5,6,,,,spawned removed\n"));
        importedFrom(scratch_, exported.toStdString(), {.tickRate = 10});
        QCOMPARE(
            run("syncscope", {"export", argumentOf(scratch_ / "out.syncdb"), "--format", "csv"})
                .out,
            exported);
    }

    void aFaultyTableNamesItsLine() {
        const auto with = [&](const std::string& rows) {
            tableRows("tick,entity,x,y,note\n" + rows, "SELECT 1");
        };
        VERIFY_ERROR("line 4: entity 1 is in tick 0 twice; its other row is line 2",
                     with("0,1,1,1,\n1,1,1,1,\n0,1,2,2,\n"));
        VERIFY_ERROR("line 2: column 'y' holds '1m'", with("0,1,1,1m,\n"));
        VERIFY_ERROR("line 3: column 'note' holds '5o'", with("0,1,1,1,5\n1,1,1,1,5o\n"));
        VERIFY_ERROR("line 2: column 'tick' holds '0.5'", with("0.5,1,1,1,\n"));
        VERIFY_ERROR("not UTF-8", with("0,1,1,1,caf\xe9\n"));
        VERIFY_ERROR("no rows", with(""));
        VERIFY_ERROR("needs --tick-rate", importedFrom(scratch_, "tick,entity,x,y\n0,1,1,1\n"));
        QCOMPARE(tableRows("tick,entity,x,y,note\n0,1,1,1,007\n", "SELECT note FROM server_state",
                           {.textColumns = {"Note"}}),
                 QStringList("007"));
    }

    void realCarsComeBack() {
        const auto cars = realData("matches/cars.csv.zst");
        if (!cars) {
            QSKIP("the real matches are absent");
        }
        importRecording(std::array{*cars}, scratch_ / "cars.syncdb", {.tickRate = 20});
        QCOMPARE(rowsOf(scratch_ / "cars.syncdb",
                        "SELECT count(*), min(tick), max(tick) FROM server_state"),
                 QStringList("65822,0,8929"));
    }
};

SYNCSCOPE_SUITE(ImportTest)
#include "import_test.moc"
