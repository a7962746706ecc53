using System;
using System.Collections.Generic;
using System.Linq;
using Syncscope.Native;

namespace Syncscope
{
    /// <summary>What all copies of a side's <see cref="Tap"/> share. It is its own lock.</summary>
    internal sealed unsafe class TapState
    {
        /// <summary>The values of the largest record that the format allows.</summary>
        private const int MostValues = 4_000_000;

        private readonly RecorderBase recorder;
        private readonly HashSet<Type> reportedTypes = new();
        private IntPtr native;
        private RecordKinds reportedKinds;
        private syncscope_row[] rows = new syncscope_row[256];
        private long[] values = new long[4096];
        private int rowCount, valueCount;
        private bool overflowed;

        public TapState(RecorderBase recorder, IntPtr native, SideInfo side)
        {
            (this.recorder, this.native, Role) = (recorder, native, side.Role);
            Kinds = side.Game.Kinds.ToDictionary(each => each.Type);
            Intents = side.Game.Intents.ToDictionary(each => each.Type);
            Events = side.Game.Events.ToDictionary(each => each.Type);
        }

        /// <summary>Zero once the recorder has finished, or a finalizer has freed it.</summary>
        public IntPtr Native => recorder.IsOpen ? native : IntPtr.Zero;

        public SideRole Role { get; }

        public Dictionary<Type, DescribedStruct> Kinds { get; }

        public Dictionary<Type, DescribedStruct> Intents { get; }

        public Dictionary<Type, DescribedStruct> Events { get; }

        public TextBuffer Texts { get; } = new();

        /// <summary>Waits for a call that is under way on another thread.</summary>
        public void Close()
        {
            lock (this)
            {
                native = IntPtr.Zero;
                Texts.Dispose();
            }
        }

        public void ReportUnknown(Type type, string method)
        {
            if (reportedTypes.Add(type))
            {
                recorder.Report($"{type.Name} is left out, as the side's description lacks "
                    + $".{method}<{type.Name}>()");
            }
        }

        /// <summary>Counts a record that was dropped. Only the first of a kind gets words, so that a
        /// mistake in every tick neither floods the log nor allocates.</summary>
        public void ReportRefused(RecordKinds kind, string? why)
        {
            recorder.CountRefused();
            if ((reportedKinds & kind) == 0)
            {
                reportedKinds |= kind;
                recorder.Report($"dropped a {kind} record: {why ?? Problems.LastError()}");
            }
        }

        public void AddRow<T>(syncscope_row row, DescribedStruct kind, in T state, in TapCall call)
            where T : struct
        {
            overflowed |= rowCount == MostValues || valueCount + kind.Width > MostValues;
            if (overflowed)
            {
                return;
            }
            if (rowCount == rows.Length)
            {
                Array.Resize(ref rows, 2 * rows.Length);
            }
            if (valueCount + kind.Width > values.Length)
            {
                Array.Resize(ref values, 2 * values.Length);
            }
            fixed (long* first = values)
            {
                kind.Read(state, first + valueCount, call);
            }
            rows[rowCount++] = row;
            valueCount += kind.Width;
        }

        /// <summary>Starts the next batch. False if this one was too large.</summary>
        public bool TakeRows(out ReadOnlySpan<syncscope_row> taken, out ReadOnlySpan<long> theirValues)
        {
            bool whole = !overflowed;
            taken = rows.AsSpan(0, rowCount);
            theirValues = values.AsSpan(0, valueCount);
            (rowCount, valueCount, overflowed) = (0, 0, false);
            return whole;
        }
    }
}
