// Connections, timing, marks, and the game's own words.

using System;
using Syncscope.Native;
using static Syncscope.Native.Functions;
using static Syncscope.Native.Spans;

namespace Syncscope
{
    public readonly unsafe partial struct Tap
    {
        public void RecordConnection(ConnectionChange change, long? tick = null,
            ReadOnlySpan<char> playerName = default, ReadOnlySpan<char> address = default,
            ReadOnlySpan<char> reason = default)
        {
            using TapCall call = Begin();
            if (HasClient(call, RecordKinds.Connection))
            {
                call.Check(RecordKinds.Connection, syncscope_record_connection(call.Native, new()
                {
                    time_us = call.TimeUs,
                    client = client,
                    epoch = epoch,
                    change = (uint)change,
                    tick = tick,
                    player_name = call.Text(playerName),
                    address = call.Text(address),
                    reason = call.Text(reason),
                }));
            }
        }

        /// <summary>The entities that a client predicts, until its next such record.</summary>
        /// <param name="owned">Those that its own inputs drive, if they are not the same.</param>
        public void RecordControl(long fromTick, ReadOnlySpan<ulong> predicted,
            ReadOnlySpan<ulong> owned = default)
        {
            using TapCall call = Begin();
            if (!HasClient(call, RecordKinds.Control))
            {
                return;
            }
            fixed (ulong* firstPredicted = &First(predicted), firstOwned = &First(owned))
            {
                var record = new syncscope_control
                {
                    time_us = call.TimeUs,
                    client = client,
                    epoch = epoch,
                    from_tick = fromTick,
                    entities = firstPredicted,
                    entity_count = (nuint)predicted.Length,
                };
                call.Check(RecordKinds.Control, owned.IsEmpty
                    ? syncscope_record_control(call.Native, record)
                    : syncscope_record_control_ex(call.Native, new()
                    {
                        size = Sizes.Of<syncscope_control_ex>(),
                        @base = record,
                        owned = firstOwned,
                        owned_count = (nuint)owned.Length,
                    }));
            }
        }

        /// <summary>Server: one tick's work. Record it <see cref="At"/> the tick's start.</summary>
        public void RecordTickTiming(long tick, long durationUs,
            ReadOnlySpan<QueueDepth> queues = default)
        {
            using TapCall call = Begin();
            if (!call.IsOpen)
            {
                return;
            }
            fixed (QueueDepth* first = &First(queues))
            {
                call.Check(RecordKinds.TickTiming, syncscope_record_tick_timing(call.Native, new()
                {
                    time_us = call.TimeUs,
                    tick = tick,
                    duration_us = durationUs,
                    queues = first,
                    queue_count = (nuint)queues.Length,
                }));
            }
        }

        /// <summary>A decision that has no record of its own.</summary>
        /// <param name="topic">A fixed word for programs.</param>
        public void RecordNotice(ReadOnlySpan<char> topic, ReadOnlySpan<char> text,
            long? tick = null, double? amount = null)
        {
            using TapCall call = Begin();
            if (call.IsOpen)
            {
                call.Check(RecordKinds.Notice, syncscope_record_notice(call.Native, new()
                {
                    time_us = call.TimeUs,
                    client = MaybeClient,
                    epoch = epoch,
                    tick = tick,
                    topic = call.Text(topic),
                    text = call.Text(text),
                    amount = amount,
                }));
            }
        }

        /// <summary>"Something is wrong here." A flight recorder makes a clip of it.</summary>
        public void RecordMark(ReadOnlySpan<char> text, long? tick = null,
            MarkSource source = MarkSource.Player)
        {
            using TapCall call = Begin();
            if (call.IsOpen)
            {
                call.Check(RecordKinds.Mark, syncscope_record_mark(call.Native, new()
                {
                    time_us = call.TimeUs,
                    client = MaybeClient,
                    tick = tick,
                    source = (uint)source,
                    text = call.Text(text),
                }));
            }
        }

        /// <summary>Records that the game itself left out. The recorder notes its own losses.</summary>
        public void RecordGap(long fromUs, long untilUs, RecordKinds kinds, ulong dropped = 0,
            ReadOnlySpan<char> reason = default)
        {
            using TapCall call = Begin();
            if (call.IsOpen)
            {
                call.Check(RecordKinds.Gap, syncscope_record_gap(call.Native, new()
                {
                    time_us = fromUs,
                    until_us = untilUs,
                    kinds = (uint)kinds,
                    dropped = dropped,
                    reason = call.Text(reason),
                }));
            }
        }

        /// <summary>A round or map begins, and its ticks need not go on from those before.</summary>
        public void RecordRound(ReadOnlySpan<char> name)
        {
            using TapCall call = Begin();
            if (call.IsOpen)
            {
                call.Check(RecordKinds.Round, syncscope_record_round(call.Native, new()
                {
                    size = Sizes.Of<syncscope_round>(),
                    time_us = call.TimeUs,
                    name = call.Text(name),
                }));
            }
        }

        /// <summary>Gives words to an id that the game chose itself.</summary>
        public void RecordName(NameSubject subject, ulong key, ReadOnlySpan<char> text)
        {
            using TapCall call = Begin();
            if (call.IsOpen)
            {
                call.Check(RecordKinds.Name, syncscope_record_name(call.Native, new()
                {
                    size = Sizes.Of<syncscope_name>(),
                    subject = (uint)subject,
                    time_us = call.TimeUs,
                    key = key,
                    text = call.Text(text),
                }));
            }
        }

        /// <summary>A line of the game's log.</summary>
        public void RecordLog(LogSeverity severity, ReadOnlySpan<char> text,
            ReadOnlySpan<char> category = default, long? tick = null, ulong? entity = null)
        {
            using TapCall call = Begin();
            if (call.IsOpen)
            {
                call.Check(RecordKinds.Log, syncscope_record_log(call.Native, new()
                {
                    size = Sizes.Of<syncscope_log>(),
                    level = (uint)severity,
                    time_us = call.TimeUs,
                    client = MaybeClient,
                    tick = tick,
                    entity = entity,
                    category = call.Text(category),
                    text = call.Text(text),
                }));
            }
        }

        /// <summary>The value of one of the game's counters, such as its live projectiles.</summary>
        public void RecordCounter(ReadOnlySpan<char> name, double value,
            ReadOnlySpan<char> unit = default, long? tick = null)
        {
            using TapCall call = Begin();
            if (call.IsOpen)
            {
                call.Check(RecordKinds.Counter, syncscope_record_counter(call.Native, new()
                {
                    size = Sizes.Of<syncscope_counter>(),
                    time_us = call.TimeUs,
                    client = MaybeClient,
                    tick = tick,
                    name = call.Text(name),
                    unit = call.Text(unit),
                    value = value,
                }));
            }
        }
    }
}
