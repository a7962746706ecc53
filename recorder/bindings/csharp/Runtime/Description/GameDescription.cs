using System;
using System.Collections.Generic;
using System.Linq;
using Syncscope.Native;

namespace Syncscope
{
    /// <summary>What every side of a game records: its tick rate, and the structs that hold its
    /// entities, inputs and events. A mistake in it is reported when a side is added.</summary>
    public sealed class GameDescription
    {
        private readonly string name;
        private readonly double tickRate;
        private readonly List<syncscope_shape> shapes = new();
        private string? mistake;

        /// <param name="tickRate">The server's steps in a second.</param>
        public GameDescription(string name, double tickRate) =>
            (this.name, this.tickRate) = (name, tickRate);

        /// <summary>By default Y if any position has three coordinates, and otherwise Z.</summary>
        public UpAxis? Up { get; set; }

        public IList<MapPoint> Boundary { get; } = new List<MapPoint>();

        public IList<MapPoint[]> Obstacles { get; } = new List<MapPoint[]>();

        internal List<DescribedStruct> Kinds { get; } = new();

        internal List<DescribedStruct> Intents { get; } = new();

        internal List<DescribedStruct> Events { get; } = new();

        /// <summary>Adds a kind of entity, named after its struct by default.</summary>
        public GameDescription Kind<T>(string? name = null, BodyShape shape = default)
            where T : struct
        {
            syncscope_shape body = shape.Native;
            body.size = Sizes.Of<syncscope_shape>();
            body.kind = (ushort)Kinds.Count;
            shapes.Add(body);
            return Add<T>(Kinds, name);
        }

        /// <summary>Adds a type of input.</summary>
        public GameDescription Intent<T>(string? name = null) where T : struct =>
            Add<T>(Intents, name);

        public GameDescription Event<T>(string? name = null) where T : struct =>
            Add<T>(Events, name);

        /// <summary>The number of a kind, input type or event type, for a <see cref="PacketCost"/>.
        /// </summary>
        public ushort IndexOf<T>() where T : struct => Find(typeof(T))?.Index ?? ushort.MaxValue;

        /// <summary>The numbers of the fields that some members of a struct became, for an influence
        /// or a <see cref="PacketCost"/>. It allocates, so keep the result.</summary>
        public ushort[] FieldsOf<T>(params string[] members) where T : struct
        {
            List<DescribedField> fields = Find(typeof(T))?.Fields ?? new();
            foreach (string unknown in members.Except(fields.Select(field => field.Member)))
            {
                Problems.Report($"{typeof(T).Name} has no recorded member called {unknown}");
            }
            return Enumerable.Range(0, fields.Count)
                .Where(index => members.Contains(fields[index].Member))
                .Select(index => (ushort)index).ToArray();
        }

        internal unsafe syncscope_description ToNative(PinnedArrays pins)
        {
            if (mistake != null)
            {
                throw new NotSupportedException("game description: " + mistake);
            }
            var extras = Kinds.SelectMany(kind => kind.Fields.Select((field, index) =>
                new syncscope_field_ex
                {
                    size = Sizes.Of<syncscope_field_ex>(),
                    kind = kind.Index,
                    field = (ushort)index,
                    owner_step = field.Stated.StatedOwnerStep,
                })).ToList();
            bool is3D = Kinds.Any(kind => kind.Fields.Any(each => each.Role == FieldRole.PositionZ));
            return new syncscope_description
            {
                size = Sizes.Of<syncscope_description>(),
                up = (uint)(Up ?? (is3D ? UpAxis.Y : UpAxis.Z)),
                name = pins.Text(name),
                tick_rate = tickRate,
                kinds = pins.Pin(Kinds.Select(each => each.ToNative(pins))),
                kind_count = (nuint)Kinds.Count,
                intents = pins.Pin(Intents.Select(each => each.ToNative(pins))),
                intent_count = (nuint)Intents.Count,
                events = pins.Pin(Events.Select(each => each.ToNative(pins))),
                event_count = (nuint)Events.Count,
                boundary = Polygon(Boundary, pins),
                obstacles = pins.Pin(Obstacles.Select(each => Polygon(each, pins))),
                obstacle_count = (nuint)Obstacles.Count,
                fields_ex = pins.Pin(extras),
                field_ex_count = (nuint)extras.Count,
                shapes = pins.Pin(shapes),
                shape_count = (nuint)shapes.Count,
            };
        }

        private static unsafe syncscope_polygon Polygon(IList<MapPoint> points, PinnedArrays pins) =>
            new() { points = pins.Pin(points), point_count = (nuint)points.Count };

        private DescribedStruct? Find(Type type) =>
            Kinds.Concat(Intents).Concat(Events).FirstOrDefault(each => each.Type == type);

        private GameDescription Add<T>(List<DescribedStruct> list, string? name) where T : struct
        {
            try
            {
                if (list.Any(each => each.Type == typeof(T)))
                {
                    mistake ??= $"{typeof(T).Name} is added twice; give each its own struct";
                }
                list.Add(new DescribedStruct(typeof(T),
                    name ?? StructMember.SnakeCase(typeof(T).Name), list.Count, FieldFinder<T>.Find()));
            }
            catch (Exception error)
            {
                mistake ??= error.Message;
            }
            return this;
        }
    }
}
