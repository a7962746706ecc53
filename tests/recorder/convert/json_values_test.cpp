// JSON Lines with a description: names, nested and absent values, unknown members and cut files.

#include "json_log.hpp"
#include "race.hpp"
#include "support/errors.hpp"
#include "support/suite.hpp"

using namespace syncscope;
using namespace syncscope::recorder;
using namespace syncscope::test;

namespace {

const std::string kShips =
    "'description':{'tick_rate':20,'kinds':[{'name':'ship','fields':["
    "{'name':'x','role':'position_x'},{'name':'y','role':'position_y'},"
    "{'name':'rot','count':4,'role':'orientation'},{'name':'tag','type':'text'},"
    "{'name':'cargo','type':'integer','count':3},{'name':'tow','type':'entity'}]}]}}\n";
const std::string kShipServer =
    "{'record':'match','match_id':'m','role':'server','supplies':['server_state']," + kShips;

std::string shipState(const std::string& row, int tick = 0) {
    return "{'record':'server_state','time_us':" + std::to_string(tick * 50'000) +
           ",'tick':" + std::to_string(tick) + ",'rows':[" + row + "]}\n";
}

std::string joining(const std::string& client) {
    return "{'record':'connection','time_us':0,'change':'connected','client':" + client + "}\n";
}

} // namespace

class JsonValuesTest : public QObject {
    Q_OBJECT

private slots:
    void anyIdIsKeptAndNamedOnce() {
        const std::string control =
            "{'record':'control','time_us':0,'client':'anna','from_tick':0,'owned':['a-1',-3]}\n";
        const JsonLog log({kShipServer + joining("'anna'") + joining("76561198000000001") +
                           joining("-1") + joining("7") + joining("'7'") + control +
                           shipState("{'id':'a-1','values':{'tow':-3}},{'id':-3,'values':{}},"
                                     "{'id':18446744073709551614,'values':{'tow':'a-1'}}")});
        QStringList clients;
        for (const Connection& connection : log.records.all<Connection>()) {
            clients << QString::fromStdString(log.names().of(connection.client));
        }
        QCOMPARE(clients, (QStringList{"anna", "76561198000000001", "-1", "7", "7"}));
        const ServerState state = log.records.all<ServerState>()[0];
        QCOMPARE(log.names().of(state.rows[1].id), "-3");
        QCOMPARE(state.rows[2].id.value, UINT64_MAX - 1);
        QCOMPARE(state.values[10].asEntity(), state.rows[1].id);
        QCOMPARE(log.records.all<Control>()[0].owned[0], state.rows[0].id);
        QCOMPARE(log.records.all<NameEntry>().size(), 5U);
    }

    void twoNamesWithOneKeyAreRefused() {
        // A search found that the first two have the same hash. The number is that of "anna".
        VERIFY_ERROR("'p2401' and 'p50405'",
                     JsonLog({kShipServer + joining("'p2401'") + joining("'p50405'")}));
        VERIFY_ERROR("'anna' and '2749787704'",
                     JsonLog({kShipServer + joining("'anna'") + joining("2749787704")}));
    }

    void valuesMayNestOrBeAbsent() {
        const JsonLog log(
            {kShipServer +
             shipState("{'id':1,'values':{'pos':[1,2],'rot':{'w':1,'x':0.5,'y':0,'z':0},"
                       "'tag':'007','cargo':[4],'tow':null}}") +
             shipState("{'id':1,'position':{'x':3,'y':4},'rot':[0,1,0,0],'tag':null,"
                       "'cargo':[null,5]}",
                       1)});
        QCOMPARE(
            log.batches(),
            (QStringList{
                "0ms #0: 1 x=1 y=2 rot=0.5,0,0,1 tag=007 cargo=4,absent,absent tow=none",
                "50ms #1: 1 x=3 y=4 rot=0,1,0,0 tag=absent cargo=absent,5,absent tow=absent"}));
        QVERIFY(log.imported.notes.empty());
        VERIFY_ERROR("at most 3 values",
                     JsonLog({kShipServer + shipState("{'id':1,'cargo':[1,2,3,4]}")}));
        VERIFY_ERROR("a quaternion", JsonLog({kShipServer + shipState("{'id':1,'rot':[0,90,0]}")}));
        VERIFY_ERROR("'x' is there twice",
                     JsonLog({kShipServer + shipState("{'id':1,'x':1,'pos':[2,3]}")}));
    }

    void realsMayBeWrittenAsPythonAndPrintfDo() {
        const JsonLog log({kShipServer + shipState("{'id':1,'x':NaN,'y':-Infinity,'tag':'\\' nan',"
                                                   "'rot':[-nan(ind),inf,'0.50',1]}")});
        QVERIFY(log.batches()[0].contains("x=nan y=-inf rot=nan,inf,0.5,1 tag=\" nan "));
    }

    void aFaultyMatchLineIsNamed() {
        VERIFY_ERROR("line 1: 'role': it needs one of server, client",
                     JsonLog({"{'record':'match','client':'anna','role':'host'}\n"}));
    }

    void exportWritesWordsAndImportsTheSame() {
        const JsonLog log(
            {"{'record':'match','match_id':'m','role':'client','client':'anna','supplies':[]," +
             kShips +
             "{'record':'name','time_us':0,'subject':'text','key':5,'text':'chosen'}\n"
             "{'record':'received_state','time_us':0,'tick':0,'rows':[{'id':'a-1','tag':'hi',"
             "'cargo':[null,5]},{'id':{'hex':'ff'},'tag':{'key':5},'tow':'a-1'}]}\n"
             "{'record':'reconcile','time_us':0,'tick':0,'entity':'a-1','decision':'snapped',"
             "'start':{'x':1},'differences':[{'slot':'tag','predicted':null,'server':'hi'}]}\n"});
        const std::string text = log.exported();
        for (const char* words :
             {R"("client":"anna","match_id")", R"("id":"a-1")", R"("tag":"hi","cargo":[null,5]})",
              R"("tag":{"key":"5"},"tow":"a-1")", R"("predicted":null,"server":"hi")"}) {
            QVERIFY2(text.find(words) != text.npos, words);
        }
        const JsonLog again({text});
        QCOMPARE(again.exported(), text);
        QVERIFY(std::ranges::equal(again.records.all<ReceivedState>()[0].values,
                                   log.records.all<ReceivedState>()[0].values));
    }

    void ticksMayBeLeftOutOnlyWhereTheyAreNotTheServers() {
        const auto client = [](const std::string& members, const std::string& tick) {
            return JsonLog({"{'record':'match','role':'client','client':1," + members + kShips +
                            "{'record':'received_state','time_us':0" + tick + "}\n" +
                            "{'record':'predicted_state','time_us':9}\n"})
                .side()
                .tickSource;
        };
        QCOMPARE(client("", ""), TickSource::None);
        QCOMPARE(client("'tick_source':'own',", ",'tick':4"), TickSource::Own);
        VERIFY_ERROR("line 3: 'predicted_state': 'tick' is missing", client("", ",'tick':4"));
        VERIFY_ERROR("line 2", client("'tick_source':'server',", ""));
    }

    void aClientMayLearnItsId() {
        const JsonLog log(
            {"{'record':'match','role':'client'}\n"
             "{'record':'packet','time_us':0,'direction':'up','bytes':9}\n"
             "{'record':'packet','time_us':0,'direction':'up','bytes':9,'client':null}\n" +
             joining("'s7'")});
        QCOMPARE(log.names().of(log.side().client), "s7");
        for (const Packet& packet : log.records.all<Packet>()) {
            QCOMPARE(packet.client, log.side().client);
        }
    }

    void theGamesOwnRecordsAreRead() {
        const JsonLog log(
            {kShipServer +
             "{'record':'round','time_ms':1,'name':'dm2'}\n"
             "{'record':'log','time_ms':2,'level':'WARN','text':'hm','entity':'e'}\n"
             "{'record':'counter','time_ms':3,'name':'shots','value':4}\n"
             "{'record':'influence','time_ms':4,'tick':1,'entity':1,'fields':['y']}\n"});
        QCOMPARE(log.records.all<RoundStart>()[0].name, "dm2");
        QCOMPARE(log.records.all<LogLine>()[0].level, LogLevel::Warning);
        QCOMPARE(log.records.all<CounterSample>()[0].time, Time(Micros(3000)));
        QCOMPARE(log.records.all<Influence>()[0].fields[0], 1);
        VERIFY_ERROR("'value' is missing",
                     JsonLog({kShipServer + "{'record':'counter','time_us':3,'name':'a'}\n"}));
    }

    void anUnknownMemberIsNamedOnce() {
        const std::string packet = "{'record':'packet','time_us':0,'client':1,'direction':'up',"
                                   "'bytes':9,'sequnce':1,'weather':2}\n";
        const JsonLog log({"{'record':'match','match_id':'m','role':'server','suplies':[]," +
                           kShips + packet + packet +
                           shipState("{'id':1,'values':{'crago':[1]}}")});
        QCOMPARE(log.notesWith("line 2: the unknown member 'sequnce' is left out; did you mean "
                               "'sequence'?"),
                 1);
        QCOMPARE(log.notesWith("'supplies'?"), 1);
        QCOMPARE(log.notesWith("'cargo'?"), 1);
        QCOMPARE(log.notesWith("unknown member"), 4);
        QCOMPARE(log.notesWith("did you mean"), 3);
    }

    void aCrashLeavesTheWholeLines() {
        const std::string whole = kShipServer + shipState("{'id':1}") + shipState("{'id':1}", 1);
        const std::string zeros(300'000, '\0');
        for (const std::string& end : {std::string("{'record':'ma"), zeros, "{'rec" + zeros}) {
            const JsonLog log({whole + end});
            QCOMPARE(log.batches().size(), 2);
            QVERIFY(!log.imported.complete && !log.file().pieces()[0].ended);
        }
        QVERIFY(JsonLog({whole.substr(0, whole.size() - 1)}).imported.complete);
        VERIFY_ERROR("line 4: it holds a zero byte", JsonLog({whole + zeros + whole}));
        VERIFY_ERROR("line 4: it is not valid JSON", JsonLog({whole + "{'rec\n" + whole}));
    }

    void aCutGzipLeavesTheWholeLines() {
        std::string text;
        for (int tick = 0; tick < 100; ++tick) {
            text += R"({"id":1,"x":1,"y":2,"time_ms":)" + std::to_string(100 + tick * 5) + "}\n";
        }
        // A gzip header, and a stored block that promises 65,535 bytes.
        const std::string start("\x1f\x8b\x08\0\0\0\0\0\0\x03\0\xff\xff\0\0", 15);
        const Scratch scratch;
        const auto file = scratch.write("cut.gz", start + text.substr(0, text.size() - 5));
        const Outcome outcome =
            run("syncscope", {"import", argumentOf(file), "-o", argumentOf(scratch / "a.syncdb")});
        QCOMPARE(outcome.exitCode, 3);
        QVERIFY2(outcome.err.contains("wrote 99 records"), qPrintable(outcome.err));
    }
};

SYNCSCOPE_SUITE(JsonValuesTest)
#include "json_values_test.moc"
