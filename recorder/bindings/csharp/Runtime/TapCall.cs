using System;
using System.Collections.Generic;
using System.Globalization;
using System.Threading;
using Syncscope.Native;
using static Syncscope.Native.Functions;

namespace Syncscope
{
    /// <summary>One call on a tap. It holds the side's lock, since the C tap serves one thread at a
    /// time and must not be freed meanwhile. A closed call passes the library nothing.</summary>
    internal readonly struct TapCall : IDisposable
    {
        private readonly TapState? state;
        private readonly long? timeUs;

        public TapCall(TapState? state, long? timeUs)
        {
            if (state != null)
            {
                Monitor.Enter(state);
            }
            (this.state, this.timeUs, Native) = (state, timeUs, state?.Native ?? IntPtr.Zero);
        }

        public IntPtr Native { get; }

        public bool IsOpen => Native != IntPtr.Zero;

        public TapState State => state!;

        public long TimeUs => timeUs ?? Tap.NowUs;

        public void Dispose()
        {
            if (state != null)
            {
                Monitor.Exit(state);
            }
        }

        public syncscope_text Text(ReadOnlySpan<char> text) => State.Texts.Encode(text);

        public long TextValue(ReadOnlySpan<char> text) =>
            syncscope_text_value(Native, TimeUs, Text(text));

        public ulong EntityId(ReadOnlySpan<char> name) =>
            IsOpen && !name.IsEmpty ? syncscope_entity_id(Native, TimeUs, Text(name)) : Tap.NoEntity;

        public ulong EntityId(long number)
        {
            if (number >= 0)
            {
                return (ulong)number;
            }
            Span<char> digits = stackalloc char[20];
            number.TryFormat(digits, out int length, default, CultureInfo.InvariantCulture);
            return EntityId(digits[..length]);
        }

        public ulong EntityId(Guid guid)
        {
            Span<char> words = stackalloc char[36];
            guid.TryFormat(words, out _);
            return guid == Guid.Empty ? Tap.NoEntity : EntityId(words);
        }

        public uint ClientId(ReadOnlySpan<char> name) =>
            IsOpen && !name.IsEmpty ? syncscope_client_id(Native, TimeUs, Text(name)) : Tap.NoClient;

        public DescribedStruct? Kind<T>() =>
            IsOpen ? Find(State.Kinds, typeof(T), nameof(GameDescription.Kind)) : null;

        public DescribedStruct? Intent<T>() =>
            IsOpen ? Find(State.Intents, typeof(T), nameof(GameDescription.Intent)) : null;

        public DescribedStruct? Event<T>() =>
            IsOpen ? Find(State.Events, typeof(T), nameof(GameDescription.Event)) : null;

        /// <summary>Reads a struct into <paramref name="row"/>, which has its width.</summary>
        public unsafe syncscope_values Row<T>(DescribedStruct layout, in T value, long* row)
            where T : struct
        {
            layout.Read(value, row, this);
            return new syncscope_values { data = row, count = (nuint)layout.Width };
        }

        public void Check(RecordKinds kind, Status status)
        {
            if (status != Status.Ok)
            {
                Refuse(kind, why: null);
            }
        }

        /// <summary>Drops a record and leaves a gap, so that its lack is not taken as evidence.
        /// </summary>
        /// <param name="why">Null for the library's last error.</param>
        public void Refuse(RecordKinds kind, string? why)
        {
            if (IsOpen)
            {
                long now = TimeUs;
                syncscope_record_gap(Native, new syncscope_gap
                {
                    time_us = now,
                    until_us = now,
                    kinds = (uint)kind,
                    dropped = 1,
                    reason = Text("the game gave invalid records"),
                });
                State.ReportRefused(kind, why);
            }
        }

        private DescribedStruct? Find(Dictionary<Type, DescribedStruct> all, Type type, string method)
        {
            if (!all.TryGetValue(type, out DescribedStruct? found))
            {
                State.ReportUnknown(type, method);
            }
            return found;
        }
    }
}
