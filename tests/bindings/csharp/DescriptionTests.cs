using System.Numerics;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Text.Json.Nodes;

namespace Syncscope.Tests;

internal static class DescriptionTests
{
    private enum Stance : byte { Stand, Crouch, Prone = 3 }

    private enum Signed { Below = -1, Above = 1 }

    [Flags]
    private enum Buttons { Fire = 1, Jump = 2 }

    private record struct UnityVector3(float x, float y, float z);

    private record struct ScalarFirst(double W, double X, double Y, double Z);

    private readonly struct FixedPoint(long raw)
    {
        private readonly long m_Raw = raw;
    }

    private struct SoldierState
    {
        public bool IsAlive;
        [Recorded(FieldRole.Position, Unit = "m", Step = 0.01, OwnerStep = 0, Tolerance = 0.5, Predicted = true)]
        public UnityVector3 Position;
        [Recorded(FieldRole.Orientation)] public ScalarFirst Rotation;
        [Recorded(FieldRole.Facing, Type = FieldType.Angle, Min = -180, Max = 180)] public float Yaw;
        [Recorded(FieldRole.Label, Layer = FieldLayer.Slow)] public string? Name;
        [NotRecorded] public List<int>? Cache;
        public Stance Stance;
        [Recorded(Name = "hp", Threshold = 2, SeenBy = SeenBy.Team)] private short hitPoints = -7;
        private int unmarked = 99;

        public SoldierState() { }

        public Buttons Buttons { get; set; }
    }

    public static void AStructGivesItsDescriptionAndItsValues(Workshop shop)
    {
        var game = new GameDescription("war", 30)
        {
            Boundary = { new(0, 0), new(9, 0), new(0, 8) },
            Obstacles = { new MapPoint[] { new(1, 2), new(3, 2), new(1, 4) } },
        }.Kind<SoldierState>(shape: BodyShape.Capsule(0.5, 2, raised: 1));
        var side = new ServerSide("m", game)
        {
            Supplies = RecordKinds.Packet | RecordKinds.Log,
            BuildLabel = "b7",
            Settings = { ["map"] = "hafen" },
            ByteCounting = ByteCounting.Payload,
            Transport = TransportKind.WebSocket,
        };
        var records = shop.Record(side, tap => tap.Add(7, new SoldierState
        {
            IsAlive = true,
            Position = new(1.5f, 2, -3),
            Rotation = new(W: 0.5, X: 0.1, Y: 0.2, Z: 0.3),
            Yaw = 90,
            Name = "Zoë 🎮",
            Cache = [1],
            Stance = Stance.Prone,
            Buttons = Buttons.Fire | Buttons.Jump,
        }).RecordServerState(1));

        Expect.Json("""
            {'match_id':'m','supplies':['packet','log'],'build_label':'b7','settings':{'map':'hafen'},
             'byte_counting':'payload','transport':'websocket','description':{'name':'war','tick_rate':30,
             'map':{'up':'y','boundary':[[0,0],[9,0],[0,8]],'obstacles':[[[1,2],[3,2],[1,4]]]},
             'kinds':[{'name':'soldier_state','shape':{'type':'capsule','radius':0.5,'height':2,'raised':1},'fields':[
               {'name':'is_alive','type':'bool'},
               {'name':'position_x','role':'position_x','unit':'m','step':0.01,'owner_step':0,'tolerance':0.5,'predicted':true},
               {'name':'position_y','role':'position_y'}, {'name':'position_z','role':'position_z','unit':'m'},
               {'name':'rotation','role':'orientation','count':4,'owner_step':null},
               {'name':'yaw','type':'angle','min':-180,'max':180,'role':'facing'},
               {'name':'name','type':'text','role':'label','layer':'slow'},
               {'name':'stance','type':'enum','enumerants':['Stand','Crouch','2','Prone']},
               {'name':'hp','type':'integer','threshold':2,'visibility':'team'},
               {'name':'buttons','type':'integer'}]}]}}
            """, records["match"].Single());
        Expect.Json("""
            {'is_alive':true,'position_x':1.5,'position_y':2,'position_z':-3,'rotation':[0.1,0.2,0.3,0.5],
             'yaw':90,'name':'Zoë 🎮','stance':'Prone','hp':-7,'buttons':3}
            """, records["server_state"].Single()["rows"]![0]!["values"]);
    }

    [StructLayout(LayoutKind.Sequential, Pack = 1)]
    private record struct Packed(bool A, sbyte B, char C, byte D, double E, ushort F, uint G, long H, Signed I);

    [StructLayout(LayoutKind.Explicit)]
    private struct Overlaid
    {
        [FieldOffset(4)] public float Later;
        [FieldOffset(0)] public int Whole;
        [FieldOffset(1)] public byte Second;
    }

    [StructLayout(LayoutKind.Auto)]
    private record struct Reordered(byte A, string B, FixedPoint C, Quaternion D, Guid E, bool F);

    public static void ValuesAreFoundInAnyLayout(Workshop shop)
    {
        Expect.Json("{'a':true,'b':-2,'c':65,'d':255,'e':0.25,'f':65535,'g':4294967295,'h':-9000000000,'i':-1}",
            ValuesOf(shop, new Packed(true, -2, 'A', 255, 0.25, 65535, uint.MaxValue, -9_000_000_000, Signed.Below)));
        Expect.Json("{'later':8,'whole':770,'second':3}", ValuesOf(shop, new Overlaid { Later = 8, Whole = 0x302 }));
        Expect.Json("{'a':1,'b':'two','c':3,'d_x':4,'d_w':7,'e':'00000008-0000-0000-0000-000000000000','f':true}",
            ValuesOf(shop, new Reordered(1, "two", new(3), new(4, 5, 6, 7), new(8, 0, 0, new byte[8]), true)));
    }

    private record struct Backwards(float Y, float X);

    private record struct Marker([property: Recorded(FieldRole.Position)] Backwards At);

    public static void AxesGoByTheirNames(Workshop shop) => Expect.Json(
        "{'kinds':[{'fields':[{'name':'at_y','role':'position_y'},{'name':'at_x','role':'position_x'}]}]}",
        shop.Record(new ServerSide("m", new GameDescription("g", 20).Kind<Marker>()),
            tap => tap.RecordServerState(1))["match"].Single()["description"]);

    private record struct Optional(float? Speed, Vector2? Aim, string? Hat);

    public static void NullIsAbsentAndZeroIsAValue(Workshop shop)
    {
        Expect.Json("{'speed':null,'aim_x':null,'aim_y':null,'hat':null}", ValuesOf(shop, default(Optional)));
        Expect.Json("{'speed':0,'aim_x':1,'aim_y':2,'hat':''}", ValuesOf(shop, new Optional(0, new(1, 2), "")));
    }

    [InlineArray(2)]
    private struct Pair
    {
        private short first;
    }

    private unsafe struct Lists
    {
        public fixed float Fixed[3];
        public Pair Inline;
        [Recorded(Count = 3)] public int[]? Short, Long, None;
        [Recorded(Count = 2)] public string[] Words;
    }

    public static unsafe void ArraysOfEachKindAreLists(Workshop shop)
    {
        var lists = new Lists { Short = [1, 2], Long = [3, 4, 5, 6], Words = ["a", "b"] };
        (lists.Fixed[0], lists.Fixed[2], lists.Inline[0], lists.Inline[1]) = (0.5f, 2, 8, 9);
        Expect.Json("{'fixed':[0.5,0,2],'inline':[8,9],'short':[1,2],'long':[3,4,5],'words':['a','b']}",
            ValuesOf(shop, lists));
    }

    private struct References
    {
        [Recorded(FieldRole.Parent)] public int Vehicle;
        [Recorded(Type = FieldType.Entity)] public uint Nobody, Zero;
        [Recorded(Type = FieldType.Entity)] public int Negative;
        [Recorded(Type = FieldType.Entity)] public string? Named, Unnamed;
    }

    public static void ReferencesMatchTheIdsOfRows(Workshop shop)
    {
        var references = new References { Vehicle = -1, Nobody = uint.MaxValue, Negative = -5, Named = "anna" };
        var records = shop.Record(new ServerSide("m", new GameDescription("g", 20).Kind<References>()),
            tap => tap.Add("anna", references).Add(-5, references).RecordServerState(1));
        Expect.Json("""
            [{'id':'anna','values':{'vehicle':null,'nobody':null,'zero':0,'negative':'-5','named':'anna','unnamed':null}},
             {'id':'-5'}]
            """, records["server_state"].Single()["rows"]);
    }

    private record struct HasList(List<int> Items);

    private record struct HasArray(float[] Items);

    private record struct Computed(int A)
    {
        [Recorded] public readonly int Twice => 2 * A;
    }

    private record struct FlatPosition([property: Recorded(FieldRole.Position)] float X);

    private record struct RealReference([property: Recorded(Type = FieldType.Entity)] float Target);

    private record struct NoTurn([property: Recorded(Type = FieldType.Angle)] float Yaw);

    public static void AMistakeIsNamedAndThrowsNothing(Workshop shop)
    {
        void Refused(string why, Func<GameDescription, GameDescription> describe)
        {
            using var recorder = new Recorder(shop["a.syncdb"], new() { Overwrite = true });
            Expect.That(!recorder.AddSide(new ServerSide("m", describe(new("g", 20)))).IsRecording);
            Expect.That(recorder.Health.Failing);
            Expect.Contains(why, recorder.Health.Problem);
            shop.ExpectProblem(why);
        }
        Refused("HasList.Items holds a List`1, which cannot be recorded; mark it [NotRecorded]", game => game.Kind<HasList>());
        Refused("HasArray.Items is an array, so it needs [Recorded(Count", game => game.Event<HasArray>());
        Refused("Computed.Twice is computed", game => game.Intent<Computed>());
        Refused("FlatPosition.X is a position, so it needs 2 or 3 members", game => game.Kind<FlatPosition>());
        Refused("RealReference.Target cannot be recorded as Entity", game => game.Kind<RealReference>());
        Refused("an angle needs a range", game => game.Kind<NoTurn>());
        Refused("Packed is added twice", game => game.Kind<Packed>("a").Kind<Packed>("b"));
    }

    private static JsonNode? ValuesOf<T>(Workshop shop, T value) where T : struct =>
        shop.Record(new ServerSide("m", new GameDescription("g", 20).Kind<T>()),
            tap => tap.Add(1, value).RecordServerState(1))["server_state"].Single()["rows"]![0]!["values"];
}
