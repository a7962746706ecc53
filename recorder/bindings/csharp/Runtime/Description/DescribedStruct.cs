using System;
using System.Collections.Generic;
using System.Linq;
using Syncscope.Native;

namespace Syncscope
{
    internal sealed class DescribedField
    {
        public DescribedField(string name, string member, RecordedAttribute stated, Slot[] slots) =>
            (Name, Member, Stated, Slots) = (name, member, stated, slots);

        public string Name { get; }

        /// <summary>The outermost member that it comes from.</summary>
        public string Member { get; }

        public RecordedAttribute Stated { get; }

        public Slot[] Slots { get; }

        public FieldRole Role { get; set; }

        public string[] Enumerants { get; set; } = Array.Empty<string>();

        public bool IsPosition => Role is >= FieldRole.PositionX and <= FieldRole.PositionZ;

        public unsafe syncscope_field ToNative(PinnedArrays pins) => new()
        {
            name = pins.Text(Name),
            unit = pins.Text(Stated.Unit),
            type = (uint)Slots[0].Type,
            count = (ushort)Slots.Length,
            min = Stated.Min,
            max = Stated.Max,
            step = Stated.Step,
            tolerance = Stated.Tolerance,
            threshold = Stated.Threshold,
            layer = (uint)Stated.Layer,
            visibility = (uint)Stated.SeenBy,
            predicted = Stated.Predicted ? 1u : 0u,
            role = (uint)Role,
            enumerants = pins.Pin(Enumerants.Select(pins.Text)),
            enumerant_count = (nuint)Enumerants.Length,
        };
    }

    /// <summary>A game's struct as an entity kind, an input type or an event type.</summary>
    internal sealed class DescribedStruct
    {
        private readonly Slot[] slots;
        private readonly int[] predictedSlots, positionSlots;

        public DescribedStruct(Type type, string name, int index, List<DescribedField> fields)
        {
            (Type, Name, Index, Fields) = (type, name, (ushort)index, fields);
            slots = fields.SelectMany(field => field.Slots).ToArray();
            var bySlot = fields.SelectMany(field => field.Slots.Select(_ => field)).ToList();
            int[] Where(Func<DescribedField, bool> chosen) =>
                Enumerable.Range(0, slots.Length).Where(slot => chosen(bySlot[slot])).ToArray();
            positionSlots = Where(field => field.IsPosition);
            predictedSlots = Where(field => field.Stated.Predicted);
            predictedSlots = predictedSlots.Length > 0 ? predictedSlots : positionSlots;
        }

        public Type Type { get; }

        public string Name { get; }

        public ushort Index { get; }

        public List<DescribedField> Fields { get; }

        public int Width => slots.Length;

        public unsafe void Read<T>(T value, long* row, in TapCall call) where T : struct
        {
            fixed (byte* start = &Reinterpret.As<T, byte>(ref value))
            {
                for (int slot = 0; slot < slots.Length; slot++)
                {
                    row[slot] = slots[slot].Read(start, call);
                }
            }
        }

        /// <summary>Lists the predicted slots in which two rows differ, and counts them.</summary>
        public unsafe int Compare(long* predicted, long* server, syncscope_difference* differences)
        {
            int count = 0;
            foreach (int slot in predictedSlots)
            {
                (long ours, long theirs) = (predicted[slot], server[slot]);
                if (ours != theirs && ours != Slot.Absent && theirs != Slot.Absent)
                {
                    differences[count++] =
                        new() { slot = (ushort)slot, predicted = ours, server = theirs };
                }
            }
            return count;
        }

        /// <summary>Between the positions of two rows, in the coordinates that both have.</summary>
        public unsafe double Distance(long* one, long* other)
        {
            double squares = 0;
            foreach (int slot in positionSlots)
            {
                if (one[slot] != Slot.Absent && other[slot] != Slot.Absent)
                {
                    double apart = slots[slot].Type == FieldType.Real
                        ? ((double*)one)[slot] - ((double*)other)[slot]
                        : (double)one[slot] - other[slot];
                    squares += apart * apart;
                }
            }
            return Math.Sqrt(squares);
        }

        public unsafe syncscope_layout ToNative(PinnedArrays pins) => new()
        {
            name = pins.Text(Name),
            fields = pins.Pin(Fields.Select(field => field.ToNative(pins))),
            field_count = (nuint)Fields.Count,
        };
    }
}
