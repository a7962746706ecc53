// JSON Lines as a programmer first logs them, with no description and often no match line.

#include "json_log.hpp"
#include "race.hpp"
#include "support/errors.hpp"
#include "support/suite.hpp"

#include <syncscope/schema/names.hpp>

#include <cmath>

using namespace syncscope;
using namespace syncscope::recorder;
using namespace syncscope::test;

namespace {

/// Such as "x:real:position_x list:integer[3]".
QString fieldsInWords(const Layout& layout) {
    std::string text;
    for (const Field& field : layout.fields) {
        text += (text.empty() ? "" : " ") + field.name + ':' + std::string(nameOf(field.type));
        text += field.count == 1 ? "" : '[' + std::to_string(field.count) + ']';
        text += field.role == Role::None ? "" : ':' + std::string(nameOf(field.role));
    }
    return QString::fromStdString(text);
}

/// One entity for `ticks` ticks, with the time that `timeAt` spells.
std::string walk(int ticks, const std::function<std::string(int)>& timeAt) {
    std::string text;
    for (int tick = 0; tick < ticks; ++tick) {
        text += "{'id':1,'x':1,'y':2,'tick':" + std::to_string(tick) + ',' + timeAt(tick) + "}\n";
    }
    return text;
}

} // namespace

class JsonInferenceTest : public QObject {
    Q_OBJECT

private slots:
    void fieldsAreInferredFromEveryLine() {
        const JsonLog log(
            {"{'tick':1,'time_ms':50,'id':'a','pos':[1,2],'maxHp':9,'speed':3,'on':true,"
             "'vel':{'x':1},'name':'Al','pin':'007','flags':4,'side':'red'}\n"
             "{'tick':2,'time_ms':100,'id':'a','Position':{'X':'1.50','Y':2},'speed':3.5,"
             "'rotation':{'x':0,'y':0,'z':0,'w':1},'ammo':[1],'never':null}\n"
             "{'tick':3,'time_ms':150,'id':'a','x':2,'y':2,'ammo':[2,3],'yaw':90}\n"});
        QCOMPARE(fieldsInWords(log.side().description.kinds[0]),
                 "x:real:position_x y:real:position_y maxHp:integer:max_health speed:real on:bool "
                 "vel_x:integer name:text:label pin:text flags:integer side:text "
                 "rotation:real[4]:orientation ammo:integer[2] yaw:angle:facing");
        QCOMPARE(log.batches()[1],
                 "100ms #2: a x=1.5 y=2 maxHp=absent speed=3.5 on=absent vel_x=absent name=absent "
                 "pin=absent flags=absent side=absent rotation=0,0,0,1 ammo=1,absent yaw=absent");
        QCOMPARE(log.side().description.tickRate, 20);
        QCOMPARE(log.notesWith("assumed that this is the server's"), 1);
        QCOMPARE(log.notesWith("unknown member"), 0);
    }

    void entityLinesJoinInTheOrderOfTheirFirst() {
        const JsonLog log({"{'tick':1,'time_ms':50,'id':1,'x':1,'y':0}\n"
                           "{'record':'log','time_ms':51,'text':'between'}\n"
                           "{'tick':1,'time_ms':52,'id':2,'x':2,'y':0}\n"
                           "{'tick':2,'time_ms':100,'id':2,'x':3,'y':0}\n"});
        QCOMPARE(log.batches(),
                 (QStringList{"50ms #1: 1 x=1 y=0; 2 x=2 y=0", "100ms #2: 2 x=3 y=0"}));
        QCOMPARE(kindOf(log.records.records()[1]), RecordKind::Log);
    }

    void withoutTicksTimeTellsBatchesApart() {
        std::string text;
        for (const auto& [time, id] :
             {std::pair(0, 1), {1, 2}, {50, 3}, {51, 1}, {52, 2}, {100, 1}, {101, 2}}) {
            text += "{'x':0,'y':0,'time_ms':" + std::to_string(time) +
                    ",'id':" + std::to_string(id) + "}\n";
        }
        const JsonLog log({text});
        QCOMPARE(log.batches().replaceInStrings(" x=0 y=0", ""),
                 (QStringList{"0ms #0: 1; 2", "50ms #0: 3; 1; 2", "100ms #0: 1; 2"}));
        QCOMPARE(log.side().tickSource, TickSource::None);
    }

    void theGamesOwnListsAreKinds() {
        const JsonLog log({"{'tick':1,'time_s':1,'players':{'s1':{'x':1,'y':2}},'shots':[]}\n"
                           "{'tick':2,'time_s':2,'players':{},'shots':[{'id':5,'pos':[3,4]}]}\n"
                           "{'tick':3,'time_s':3,'players':{},'shots':[]}\n"
                           "{'message':'bye'}\n"});
        QCOMPARE(log.batches(),
                 (QStringList{"1000ms #1: s1 x=1 y=2", "2000ms #2: 5 x=3 y=4", "3000ms #3: "}));
        QCOMPARE(log.side().description.kinds[1].name, "shots");
        QCOMPARE(log.notesWith("left out 1 line without 'record', first line 4"), 1);
    }

    void theUnitOfTimeAndTheTickRateAreFound() {
        for (const double perSecond : {1.0, 1e3, 1e6, 1e9}) {
            // 60 Hz on a clock of whole milliseconds, with a pause of a minute.
            const JsonLog log({walk(400, [&](int tick) {
                const double seconds = std::round(tick / 0.06) / 1000 + (tick > 100 ? 60 : 0);
                return "'time':" + std::to_string(seconds * perSecond);
            })});
            QCOMPARE(log.side().description.tickRate, 60);
            QCOMPARE(log.records.all<ServerState>()[60].time, Time(Micros(1'000'000)));
        }
        const JsonLog dated({walk(2, [](int tick) {
            return tick == 0 ? "'ts':'2001-09-09T01:46:40Z'"
                             : "'ts':'2001-09-09 03:16:40.125+01:30'";
        })});
        QCOMPARE(dated.records.all<ServerState>()[1].time, Time(Micros(1'000'000'000'125'000)));
        QCOMPARE(dated.side().description.tickRate, 8);

        const std::string counting =
            walk(9, [](int tick) { return "'t':" + std::to_string(tick); });
        VERIFY_ERROR("the unit of 't' is not clear", JsonLog({counting}));
        QCOMPARE(JsonLog({counting}, {.renames = {{"t", "time_s"}}}).side().description.tickRate,
                 1);
    }

    void ticksStandInForTimes() {
        const std::string text = walk(3, [](int) { return "'hp':1"; });
        VERIFY_ERROR("--tick-rate", JsonLog({text}));
        VERIFY_ERROR("line 4: 'server_state': tick 0 comes after tick 2",
                     JsonLog({text + text}, {.tickRate = 10}));
        QCOMPARE(JsonLog({text + "{'record':'round'}\n" + text}, {.tickRate = 10}).batches()[4],
                 "400ms #1: 1 x=1 y=2 hp=1");
    }

    void sidesShareWhatIsInferred() {
        const std::string packet = "{'record':'packet','time_ms':0,'client':'c9','bytes':9,";
        const JsonLog log(
            {"{'record':'server_state','time_ms':0,'tick':1,'id':1,'kind':3,'x':1,'y':2,'hp':5}\n" +
                 packet + "'direction':'down'}\n",
             "{'record':'intent','time_ms':0,'sequence':1,'type':'move','dx':1}\n"
             "{'record':'predicted_state','time_ms':0,'tick':1,'id':1,'pos':[1,2],'hp':4.5}\n"
             "{'record':'reconcile','time_ms':0,'tick':1,'entity':1,'decision':'corrected'}\n" +
                 packet + "'direction':'down'}\n" + packet + "'direction':'up'}\n"});
        QCOMPARE(log.side(1).description, log.side(0).description);
        const Description& game = log.side().description;
        QCOMPARE(game.kinds.size(), 1U);
        QCOMPARE(game.kinds[0].name, "3");
        QCOMPARE(fieldsInWords(game.kinds[0]),
                 "x:real:position_x y:real:position_y hp:real:health");
        QCOMPARE(log.words(game.intents[0], log.records.all<Intent>()[0].values), "dx=1");
        QCOMPARE(log.names().of(log.side(1).client), "c9");
        QCOMPARE(log.side(0).supplies, RecordSet::of({RecordKind::ServerState}));
        QCOMPARE(log.side(1).supplies,
                 RecordSet::of({RecordKind::PredictedState, RecordKind::Packet}));
    }

    void optionsSayWhatTheLinesDoNot() {
        const std::string text = walk(2, [](int) { return "'hp':1"; });
        const JsonLog log({text}, {.tickRate = 10,
                                   .matchId = "m7",
                                   .layer = RecordKind::PredictedState,
                                   .client = "anna"});
        QCOMPARE(log.side().matchId, "m7");
        QCOMPARE(log.names().of(log.side().client), "anna");
        QCOMPARE(log.batches<PredictedState>().size(), 2);
        VERIFY_ERROR("--layer", JsonLog({text}, {.tickRate = 10, .client = "anna"}));
    }

    void aDescriptionMayBePartial() {
        const JsonLog log({"{'record':'match','description':{'tick_rate':7,'kinds':[{'name':'ball',"
                           "'shape':{'type':'sphere','radius':2}}]}}\n" +
                           walk(2, [](int) { return "'hp':1"; })});
        const Layout& ball = log.side().description.kinds[0];
        QCOMPARE(ball.shape.radius, 2);
        QCOMPARE(log.batches()[1], "142ms #1: 1 x=1 y=2 hp=1");
    }

    void whatWouldBeAGuessIsRefused() {
        const std::string first = "{'tick':1,'time_ms':50,'id':1,'x':1,'y':0}\n";
        const std::string second = "{'tick':2,'time_ms':99,'id':1,'x':1,'y':0}\n";
        const std::string frame = "{'record':'frame','time_ms':50,";
        VERIFY_ERROR("line 2: this entity is in tick 1 twice", JsonLog({first + first}));
        VERIFY_ERROR("line 2: tick 1 comes after tick 2", JsonLog({second + first}));
        VERIFY_ERROR(
            "two entities have the same id",
            JsonLog({"{'time_s':1,'cars':{'1':{'x':1,'y':1}},'shots':[{'id':1,'x':1,'y':1}]}\n"}));
        VERIFY_ERROR("does not say whose state", JsonLog({first, first}));
        VERIFY_ERROR("both a server's", JsonLog({first + frame + "'rows':[]}\n"}));
        VERIFY_ERROR("clients '1' and '2'",
                     JsonLog({frame + "'client':1}\n" + frame + "'client':2}\n"}));
        VERIFY_ERROR("line 1: 'record' is missing", JsonLog({"{'id':1,'px':1,'py':2}\n"}));
        VERIFY_ERROR("'x': it needs a number",
                     JsonLog({first + "{'tick':2,'time_ms':99,'id':1,'x':'?'}\n"}));
    }

    void aLongLogComesThroughAPipe() {
        std::string text =
            walk(40'000, [](int tick) { return "'time_ms':" + std::to_string(tick * 10); });
        text += "{'id':1,'x':1,'y':2,'tick':40000,'time_ms':400000,'late':0.5}\n";
        std::ranges::replace(text, '\'', '"');
        const Scratch scratch;
        OutputFile packed(scratch / "log.zst", false);
        packed.write(text);
        packed.finish();
        run("syncscope", {"import", "-", "-o", argumentOf(scratch / "a.syncdb")},
            QByteArray::fromStdString(readFile(scratch / "log.zst")));
        QCOMPARE(
            rowsOf(scratch / "a.syncdb", "SELECT count(*), sum(tick), sum(late) FROM server_state"),
            QStringList("40001,800020000,0.5"));
    }
};

SYNCSCOPE_SUITE(JsonInferenceTest)
#include "json_inference_test.moc"
