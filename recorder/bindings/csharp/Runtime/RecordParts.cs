// The enums and list elements that records take. syncscope_records.h explains each.

using System;

namespace Syncscope
{
    public enum ConnectionChange { Connected, Disconnected }

    public enum MarkSource { Player, Server, Correction, Bookmark }

    public enum NameSubject { Entity, Client, Text }

    public enum LogSeverity { Debug, Info, Warning, Error }

    /// <summary>Down is from the server to a client.</summary>
    public enum PacketDirection { Down, Up }

    public enum PacketFate { Sent, Accepted, Stale, Duplicate, Refused }

    public enum PacketPurpose { Play, Handshake, Disconnect, Upload }

    public enum PacketPart : byte
    {
        IpUdp, Protocol, Acks, Intent, IntentResend, Event, EventResend, Field, Entity, Rounding,
        Upload,
    }

    /// <summary>Whether a snapshot holds an entity, or else what kept it out.</summary>
    public enum SnapshotCoverage : byte { Sent, Fog, Rate, Budget, Threshold }

    public enum SnapshotOutcome { Sent, Applied, Stale, Undecodable }

    public enum IntentSource
    {
        /// <summary>The input itself ran.</summary>
        Own,
        /// <summary>An earlier input stood in for it.</summary>
        Repeated,
        /// <summary>A neutral input stood in for it.</summary>
        Idle,
        /// <summary>No input ran for this client in this tick.</summary>
        None,
        /// <summary>It came after its stand-in, so its movement was dropped.</summary>
        Late,
    }

    public enum IntentVerdict { Accepted, Refused, Flagged }

    public enum ActionPhase { Started, Confirmed, Refused, Interrupted, Ended }

    /// <summary>What kept the server from using the claimed view time.</summary>
    public enum RewindClamp { None, Cap, RoundTrip, History }

    [Flags]
    public enum RowChanges : byte
    {
        None = 0,
        /// <summary>A life starts, even if the id was in use.</summary>
        Spawned = 1,
        /// <summary>The life is over, and these values are its last.</summary>
        Removed = 2,
        Teleported = 4,
    }

    public enum DrawnAs : byte { None, Predicted, Interpolated, Extrapolated, Smoothed, Held }

    public enum JitterBufferMode { None, Fixed, Adaptive, Aligned, Fallback }

    public enum ReconcileDecision
    {
        /// <summary>No error beyond the fields' tolerance.</summary>
        Matched,
        /// <summary>Replayed from the server's state, and the difference fades out.</summary>
        Corrected,
        /// <summary>Replayed, and shown at once.</summary>
        Snapped,
        /// <summary>An error was left standing.</summary>
        Skipped,
        /// <summary>There was no prediction to compare, as after joining.</summary>
        Adopted,
    }

    /// <summary>The inputs of a client that still wait once a tick has taken its own.</summary>
    public readonly struct QueueDepth
    {
        private readonly uint client, intents;

        public QueueDepth(uint client, int intents) =>
            (this.client, this.intents) = (client, (uint)intents);
    }

    /// <summary>What one part of a packet took.</summary>
    public readonly struct PacketCost
    {
        private readonly PacketPart part;
        private readonly ushort index, field;
        private readonly float bits;

        /// <param name="index">From <see cref="GameDescription.IndexOf"/>.</param>
        /// <param name="field">From <see cref="GameDescription.FieldsOf"/>.</param>
        public PacketCost(PacketPart part, float bits, ushort index = 0, ushort field = 0) =>
            (this.part, this.bits, this.index, this.field) = (part, bits, index, field);
    }

    public readonly struct SnapshotEntry
    {
        private readonly ulong entity;
        private readonly SnapshotCoverage coverage;

        public SnapshotEntry(ulong entity, SnapshotCoverage coverage) =>
            (this.entity, this.coverage) = (entity, coverage);
    }
}
