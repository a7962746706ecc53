// Packets, and the snapshots and acks that they carry.

using System;
using Syncscope.Native;
using static Syncscope.Native.Functions;
using static Syncscope.Native.Spans;

namespace Syncscope
{
    public readonly unsafe partial struct Tap
    {
        /// <summary>One datagram or message, as it is sent and as it arrives.</summary>
        /// <param name="sequence">It names the packet on both sides, and must not wrap.</param>
        /// <param name="fate">By default Sent on the sender's side, and Accepted on the other.</param>
        /// <param name="firstIntent">It carries <paramref name="intentCount"/> inputs from this one.
        /// </param>
        /// <param name="rawSequence">As on the wire, in <paramref name="sequenceBits"/> bits.</param>
        public void RecordPacket(PacketDirection direction, int bytes, long? sequence = null,
            PacketFate? fate = null, PacketPurpose purpose = PacketPurpose.Play,
            long? firstIntent = null, int intentCount = 0, long? snapshotTick = null,
            ReadOnlySpan<long> events = default, ReadOnlySpan<PacketCost> costs = default,
            uint rawSequence = 0, int sequenceBits = 0)
        {
            using TapCall call = Begin();
            if (!call.IsOpen)
            {
                return;
            }
            if (bytes < 0 || intentCount is < 0 or > ushort.MaxValue)
            {
                call.Refuse(RecordKinds.Packet, "its size or its number of inputs is out of range");
                return;
            }
            bool sends = (call.State.Role == SideRole.Server) == (direction == PacketDirection.Down);
            fixed (long* firstEvent = &First(events))
            fixed (PacketCost* firstCost = &First(costs))
            {
                call.Check(RecordKinds.Packet, syncscope_record_packet(call.Native, new()
                {
                    time_us = call.TimeUs,
                    client = client,
                    epoch = epoch,
                    direction = (uint)direction,
                    bytes = (uint)bytes,
                    sequence = sequence,
                    raw_sequence = rawSequence,
                    sequence_bits = (uint)sequenceBits,
                    fate = (uint)(fate ?? (sends ? PacketFate.Sent : PacketFate.Accepted)),
                    purpose = (uint)purpose,
                    first_intent = firstIntent,
                    intent_count = (ushort)intentCount,
                    snapshot_tick = snapshotTick,
                    events = firstEvent,
                    event_count = (nuint)events.Length,
                    costs = firstCost,
                    cost_count = (nuint)costs.Length,
                }));
            }
        }

        /// <summary>A snapshot, or one datagram's part of it, as it is sent or applied.</summary>
        /// <param name="lastIntent">The newest input that its state includes.</param>
        /// <param name="baseline">The tick that it is a delta against.</param>
        /// <param name="full">By default true if there is no baseline.</param>
        /// <param name="outcome">By default Sent on the server, and Applied on a client.</param>
        /// <param name="viewHash">See <see cref="HashOf"/>.</param>
        /// <param name="entities">Server only: at least all that it left out.</param>
        public void RecordSnapshot(long tick, long? packet = null, long? lastIntent = null,
            long? baseline = null, bool? full = null, SnapshotOutcome? outcome = null,
            uint? viewHash = null, ReadOnlySpan<SnapshotEntry> entities = default, ushort part = 0,
            ushort parts = 1)
        {
            using TapCall call = Begin();
            if (!HasClient(call, RecordKinds.Snapshot))
            {
                return;
            }
            bool sends = call.State.Role == SideRole.Server;
            fixed (SnapshotEntry* first = &First(entities))
            {
                call.Check(RecordKinds.Snapshot, syncscope_record_snapshot(call.Native, new()
                {
                    time_us = call.TimeUs,
                    client = client,
                    epoch = epoch,
                    tick = tick,
                    packet = packet,
                    part = part,
                    parts = parts,
                    full = (full ?? baseline == null) ? 1u : 0u,
                    baseline = baseline,
                    last_intent = lastIntent,
                    outcome = (uint)(outcome ?? (sends ? SnapshotOutcome.Sent : SnapshotOutcome.Applied)),
                    view_hash = (long?)viewHash,
                    entities = first,
                    entity_count = (nuint)entities.Length,
                }));
            }
        }

        /// <summary>An acknowledgement, as it is sent and as it arrives.</summary>
        /// <param name="direction">Of the packet that carried it.</param>
        /// <param name="ackedBefore">Bit n acknowledges the packet ackedPacket - 1 - n.</param>
        public void RecordAck(PacketDirection direction, long? packet = null,
            long? ackedPacket = null, ulong ackedBefore = 0, long? ackedSnapshot = null,
            long? ackedIntent = null, long? ackedEvent = null)
        {
            using TapCall call = Begin();
            if (HasClient(call, RecordKinds.Ack))
            {
                call.Check(RecordKinds.Ack, syncscope_record_ack(call.Native, new()
                {
                    time_us = call.TimeUs,
                    client = client,
                    epoch = epoch,
                    direction = (uint)direction,
                    packet = packet,
                    acked_packet = ackedPacket,
                    acked_before = ackedBefore,
                    acked_snapshot = ackedSnapshot,
                    acked_intent = ackedIntent,
                    acked_event = ackedEvent,
                }));
            }
        }
    }
}
