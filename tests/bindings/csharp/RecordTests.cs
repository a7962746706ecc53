using System.Numerics;

namespace Syncscope.Tests;

internal record struct Rock(int Mass);

internal record struct Ship([property: Recorded(FieldRole.Position)] Vector2 At, int Fuel = 0, string Hat = "fez");

internal record struct Thrust(float Power);

internal record struct Boom(int Size);

/// <summary>Every member of every record gets a value of its own, and `syncscope export` reads it back.</summary>
internal static class RecordTests
{
    /// <summary>Rock comes first in each list, so that no type that is recorded has the index 0.</summary>
    public static readonly GameDescription Game = new GameDescription("ships", 20)
        .Kind<Rock>().Kind<Ship>().Intent<Rock>().Intent<Thrust>().Event<Rock>().Event<Boom>();

    private static readonly ushort[] FuelField = Game.FieldsOf<Ship>(nameof(Ship.Fuel));

    private static readonly PacketCost Cost = new(PacketPart.Field, 9.5f, Game.IndexOf<Ship>(), FuelField[0]);

    public static void TheServersRecordsKeepEveryMember(Workshop shop)
    {
        var records = shop.Record(new ServerSide("m", Game), PlayServer);
        void Has(string kind, string members) => Expect.Json($"{{'time_us':1000,{members}}}", records[kind].Single());
        const string Client = "'client':3,'epoch':2";
        Has("round", "'name':'harbour'");
        Has("connection", Client + ",'change':'disconnected','tick':4,'player_name':'Zoë','address':'here','reason':'left'");
        Has("control", Client + ",'from_tick':5,'entities':[6,7],'owned':[7]");
        Has("tick_timing", "'tick':8,'duration_us':9,'queues':[{'client':3,'intents':10}]");
        Has("packet", Client + """
            ,'direction':'down','bytes':11,'sequence':12,'fate':'sent','purpose':'upload','first_intent':13,'intent_count':14,
            'snapshot_tick':15,'events':[16,17],'raw_sequence':18,'sequence_bits':19,
            'costs':[{'part':'field','index':'ship','field':'fuel','bits':9.5}]
            """);
        Has("snapshot", Client + """
            ,'tick':20,'packet':21,'last_intent':22,'baseline':19,'view_hash':4000000000,'part':1,'parts':2,
            'entities':[{'entity':23,'coverage':'fog'}]
            """);
        Has("ack", Client + """
            ,'direction':'up','packet':24,'acked_packet':25,'acked_before':26,'acked_snapshot':27,'acked_intent':28,'acked_event':29
            """);
        Has("intent", Client + """
            ,'sequence':30,'type':'thrust','values':{'power':0.5},'tick':31,'view_tick':32.5,'duration_us':33,
            'claimed_entity':34,'claimed_kind':'ship','claimed':{'at_x':1,'at_y':2}
            """);
        Has("intent_applied", Client + """
            ,'tick':35,'sequence':36,'source':'repeated','repeated':37,'arrival_us':38,'verdict':'flagged','reason':'fast'
            """);
        Has("influence", "'client':null,'tick':39,'entity':40,'fields':[2],'reason':'leak','distance':0.25,'source':41");
        Has("action", Client + ",'id':42,'phase':'refused','name':'fire','intent':43,'tick':44,'entity':45,'reason':'empty'");
        Has("rewind", Client + """
            ,'tick':46,'action':47,'claimed_tick':40.5,'used_tick':41.5,'target':48,'target_kind':'ship',
            'target_values':{'at_x':3,'at_y':4},'hit':true,'intent':49,'clamp':'round_trip','margin':0.75
            """);
        Has("event", "'client':null,'id':50,'tick':51,'type':'boom','values':{'size':52},'action_client':3,'action':53");
        Has("server_state", """
            'tick':54,'rows':[{'id':55,'kind':'ship','flags':['spawned','teleported'],'values':{'fuel':56}},
                              {'id':57,'kind':'rock','values':{'mass':58}}]
            """);
        Has("notice", Client + ",'topic':'rate','text':'slower','tick':59,'amount':1.5");
        Has("mark", "'client':3,'text':'odd','tick':60,'source':'server'");
        Has("gap", "'until_us':1061,'kinds':['ack','counter'],'dropped':62,'reason':'busy'");
        Has("log", "'client':3,'level':'warning','text':'lost','category':'path','tick':63,'entity':64");
        Has("counter", "'client':null,'name':'heap','value':6.5,'unit':'MB','tick':66");
        Expect.Json("{'subject':'client','key':67,'text':'anna'}", records["name"].First());
        shop.ExpectProblem("dropped 62 records: busy");
    }

    public static void AClientsRecordsKeepEveryMember(Workshop shop)
    {
        var records = shop.Record(new ClientSide("m", Game), tap => PlayClient(tap.For("anna", epoch: 2)));
        void Has(string kind, string members) =>
            Expect.Json($"{{'time_us':1000,'client':'anna','epoch':2,{members}}}", records[kind].First());
        Has("control", "'from_tick':1,'entities':[2]");
        Has("packet", "'direction':'down','bytes':3,'fate':'accepted','sequence':null");
        Has("snapshot", "'tick':4,'full':true,'outcome':'applied'");
        Has("intent", "'sequence':5,'type':'thrust','input_time_us':6,'claimed':null");
        Has("influence", "'tick':7,'entity':8,'intent':9");
        Has("event", "'id':10,'arrival_us':13,'late':true");
        Has("received_state", "'tick':14,'rows':[{'id':15,'age':16}]");
        Has("predicted_state", "'tick':17,'intent':18,'replay':true,'rows':[{'id':19,'values':{'hat':'fez'}}]");
        Has("frame", """
            'render_tick':20.5,'predicted_tick':21.5,'buffer_depth_us':-22,'buffer_mode':'adaptive','rows':[{'id':23,'mode':'held'}]
            """);
        // Fuel differs too, and is not predicted.
        Has("reconcile", """
            'tick':24,'entity':25,'kind':'ship','decision':'corrected','acked_intent':26,'compared_intent':26,
            'first_replayed':27,'replayed':28,'visible_jump':2.5,'magnitude':5,'start':{'at_x':9},
            'differences':[{'slot':'at_x','predicted':4,'server':1},{'slot':'at_y','predicted':6,'server':2}]
            """);
        Expect.Json("{'decision':'adopted','compared_intent':null,'start':null}", records["reconcile"].Last());
    }

    public static void EveryKindOfRecordIsTried(Workshop shop)
    {
        var kinds = shop.Record(new ServerSide("m", Game), PlayServer)
            .Concat(shop.Record(new ClientSide("m", Game, 1), PlayClient)).Select(each => each.Key.Replace("_", ""));
        Expect.Equal("None", string.Join(' ', Enum.GetNames<RecordKinds>().Except(kinds, StringComparer.OrdinalIgnoreCase)));
        shop.ExpectProblem("busy");
    }

    public static void TheViewHashIsThatOfTheFormat(Workshop shop)
    {
        ulong expected = 7;
        foreach (ulong bits in new ulong[] { 0, 58 })
        {
            expected = (expected ^ bits) * 0x9E3779B97F4A7C15;
            expected ^= expected >> 32;
        }
        shop.Record(new ServerSide("m", Game), tap =>
        {
            Expect.Equal((uint)expected, tap.HashOf(7, new Rock(58)));
            tap.RecordServerState(1);
        });
    }

    public static void IdsOfAnyWidthOrSignStayApart(Workshop shop)
    {
        var records = shop.Record(new ServerSide("m", Game), tap =>
        {
            foreach (Tap each in new[] { tap.For(5), tap.For(5 + (1UL << 32)), tap.For(-1), tap.For(76561197960265733L) })
            {
                each.RecordConnection(ConnectionChange.Connected);
            }
        });
        Expect.Equal("5 4294967301 -1 76561197960265733", string.Join(' ', records["connection"].Select(each => each["client"])));
    }

    public static void ALongTextIsCutBetweenCharacters(Workshop shop)
    {
        string kept = new('€', 8191);
        var records = shop.Record(new ServerSide("m", Game), tap => tap.RecordLog(LogSeverity.Info, kept + "🎮", "lone \ud800"));
        Expect.Json($"{{'text':'{kept}','category':'lone \ufffd'}}", records["log"].Single());
    }

    public static void ATickAllocatesNothing(Workshop shop)
    {
        using var recorder = new Recorder(shop["a.syncdb"], new() { WaitWhenFull = true });
        using var flight = new FlightRecorder(new ClientSide("m", Game), new() { WaitWhenFull = true });
        Tap server = recorder.AddSide(new ServerSide("m", Game));
        long before = 0;
        for (int tick = 0; tick < 50; tick++)
        {
            // The first one runs static constructors, and grows the room for rows.
            before = tick == 1 ? GC.GetAllocatedBytesForCurrentThread() : before;
            for (int id = -500; id < 500; id++)
            {
                server.Add(id, new Ship(new(id, tick)));
            }
            server.Add(server.EntityId(new Guid(1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11)), new Rock(1)).RecordServerState(tick);
            PlayServer(server.At(1000));
            PlayClient(flight.Tap.Now().For("anna"));
            Expect.That(flight.TakeMark() == null && flight.TakeClip() == null && !flight.Health.Failing);
        }
        Expect.Equal(0, GC.GetAllocatedBytesForCurrentThread() - before);
        Expect.That(recorder.Finish() && recorder.Health.DroppedRecords == 0);
        shop.ExpectProblem("busy");
    }

    internal static void PlayServer(Tap tap)
    {
        Tap client = tap.For(3, epoch: 2);
        tap.RecordName(NameSubject.Client, 67, "anna");
        tap.RecordRound("harbour");
        client.RecordConnection(ConnectionChange.Disconnected, 4, "Zoë", "here", "left");
        client.RecordControl(5, stackalloc ulong[] { 6, 7 }, stackalloc ulong[] { 7 });
        tap.RecordTickTiming(8, 9, [new(client.Client, 10)]);
        client.RecordPacket(PacketDirection.Down, 11, 12, null, PacketPurpose.Upload, 13, 14, 15,
            stackalloc long[] { 16, 17 }, [Cost], 18, 19);
        client.RecordSnapshot(20, 21, 22, baseline: 19, viewHash: 4_000_000_000,
            entities: [new(23, SnapshotCoverage.Fog)], part: 1, parts: 2);
        client.RecordAck(PacketDirection.Up, 24, 25, 26, 27, 28, 29);
        client.RecordIntentWithClaim(30, new Thrust(0.5f), 34, new Ship(new(1, 2)), 31, null, 32.5, 33);
        client.RecordIntentApplied(35, 36, IntentSource.Repeated, 37, 38, IntentVerdict.Flagged, "fast");
        client.RecordInfluence(39, 40, FuelField, "leak", 0.25, 41);
        client.RecordAction(42, ActionPhase.Refused, "fire", 43, 44, 45, "empty");
        client.RecordRewind(46, 47, 40.5, 41.5, 48, new Ship(new(3, 4)), true, 49, RewindClamp.RoundTrip, 0.75);
        client.RecordEvent(50, 51, new Boom(52), client.Client, 53);
        tap.Add(55, new Ship(default, 56), RowChanges.Spawned | RowChanges.Teleported).Add(57, new Rock(58)).RecordServerState(54);
        client.RecordNotice("rate", "slower", 59, 1.5);
        client.RecordMark("odd", 60, MarkSource.Server);
        tap.RecordGap(1000, 1061, RecordKinds.Ack | RecordKinds.Counter, 62, "busy");
        client.RecordLog(LogSeverity.Warning, "lost", "path", 63, 64);
        tap.RecordCounter("heap", 6.5, "MB", 66);
    }

    internal static void PlayClient(Tap tap)
    {
        var ship = new Ship(new(1, 2));
        tap.RecordControl(1, stackalloc ulong[] { 2 });
        tap.RecordPacket(PacketDirection.Down, 3);
        tap.RecordSnapshot(4);
        tap.RecordIntent(5, new Thrust(1), inputTimeUs: 6);
        tap.RecordInfluence(7, 8, FuelField, intent: 9);
        tap.RecordEvent(10, 11, new Boom(12), arrivalUs: 13, late: true);
        tap.Add(15, ship, age: 16).RecordReceivedState(14);
        tap.Add(19, ship).RecordPredictedState(17, 18, replay: true);
        tap.Add(23, ship, drawn: DrawnAs.Held).RecordFrame(20.5, 21.5, -22, JitterBufferMode.Adaptive);
        tap.RecordReconcile(24, 25, ReconcileDecision.Corrected, ship, new Ship(new(4, 6), Fuel: 1), 26,
            firstReplayed: 27, replayed: 28, visibleJump: 2.5, start: new Ship(new(9, 9)));
        tap.RecordReconcile(29, 25, ReconcileDecision.Adopted, ship, ackedIntent: 30);
    }
}
