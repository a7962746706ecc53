using System;
using System.Diagnostics.CodeAnalysis;

namespace Syncscope
{
    [SuppressMessage("Naming", "CA1720", Justification = "The names of the recording format.")]
    public enum FieldType { Real, Angle, Integer, Bool, Enum, Entity, Text }

    public enum FieldRole
    {
        /// <summary>On a vector: its members get PositionX, PositionY and PositionZ.</summary>
        Position = -1,
        None,
        PositionX,
        PositionY,
        PositionZ,
        Facing,
        Radius,
        Team,
        Label,
        Health,
        MaxHealth,
        /// <summary>On a quaternion whose members are x, y, z and w.</summary>
        Orientation,
        Parent,
    }

    public enum FieldLayer { Dynamic, Slow }

    public enum SeenBy { Everyone, Team, Owner, Server }

    public enum UpAxis { Z, Y }

    internal enum ShapeType { None, Sphere, Capsule, Box }

    internal enum SideRole { Server, Client }

    /// <summary>What a packet's size counts: the whole IP datagram, or what the game sent.</summary>
    public enum ByteCounting { Wire, Payload }

    public enum TransportKind { Udp, Tcp, WebSocket }

    /// <summary>What a side's ticks count: the server's steps, its own, or nothing.</summary>
    public enum TickSource { Server, Own, None }

    [Flags]
    public enum RecordKinds
    {
        None = 0,
        Connection = 1 << 0,
        Control = 1 << 1,
        TickTiming = 1 << 2,
        Packet = 1 << 3,
        Intent = 1 << 4,
        IntentApplied = 1 << 5,
        Influence = 1 << 6,
        Snapshot = 1 << 7,
        Ack = 1 << 8,
        ServerState = 1 << 9,
        ReceivedState = 1 << 10,
        PredictedState = 1 << 11,
        Reconcile = 1 << 12,
        Frame = 1 << 13,
        Action = 1 << 14,
        Rewind = 1 << 15,
        Event = 1 << 16,
        Notice = 1 << 17,
        Mark = 1 << 18,
        Gap = 1 << 19,
        Round = 1 << 20,
        Name = 1 << 21,
        Log = 1 << 22,
        Counter = 1 << 23,
    }
}
