using System.Numerics;
using Syncscope;

namespace Gusts;

internal enum Fault
{
    None,
    /// <summary>The client accelerates a tenth faster than the server.</summary>
    Speed,
    /// <summary>A replay leaves out the oldest pending input.</summary>
    ShortReplay,
    /// <summary>A rollback restores the position and forgets the velocity.</summary>
    KeepVelocity,
}

/// <summary>Predicts its own player, and interpolates the others.</summary>
internal sealed class Client(uint id, Tap tap, Connection connection, Fault fault, Random random)
{
    public const RecordKinds Supplies = RecordKinds.Connection | RecordKinds.Control
        | RecordKinds.Packet | RecordKinds.Intent | RecordKinds.Snapshot | RecordKinds.ReceivedState
        | RecordKinds.PredictedState | RecordKinds.Reconcile | RecordKinds.Frame;

    public const float FaultyAcceleration = 1.1f * Game.Acceleration;

    private const long FrameUs = 16_667;
    private const long InterpolationDelayUs = 100_000;
    private const int MostInputsInAPacket = 12;

    /// <summary>Each machine's clock starts somewhere else.</summary>
    private readonly long clockOffsetUs = random.Next();
    private readonly Bot bot = new(random);
    private readonly List<SnapshotPacket> snapshots = [];
    private readonly List<Prediction> pending = [];
    private Player me;
    private long nextFrameUs, tick, sentPackets;

    /// <summary>The least that a snapshot's arrival has been behind its tick.</summary>
    private long transitUs = long.MaxValue;

    public void Update(long nowUs)
    {
        if (nowUs < nextFrameUs)
        {
            return;
        }
        nextFrameUs += FrameUs;
        tap = tap.At(nowUs + clockOffsetUs);
        foreach (SnapshotPacket packet in connection.Down.Receive(nowUs))
        {
            Receive(packet, nowUs);
        }
        if (snapshots.Count > 0)
        {
            Predict(nowUs);
            Draw(nowUs);
        }
    }

    private void Receive(SnapshotPacket packet, long nowUs)
    {
        if (snapshots.Count == 0)
        {
            tap.RecordConnection(ConnectionChange.Connected);
            tap.RecordControl(packet.Tick, [id]);
        }
        bool isStale = snapshots.Count > 0 && packet.Tick <= snapshots[^1].Tick;
        tap.RecordPacket(PacketDirection.Down, packet.Bytes, packet.Sequence, snapshotTick: packet.Tick);
        tap.RecordSnapshot(packet.Tick, packet.Sequence, packet.LastInput,
            outcome: isStale ? SnapshotOutcome.Stale : SnapshotOutcome.Applied);
        if (isStale)
        {
            return;
        }
        snapshots.Add(packet);
        transitUs = Math.Min(transitUs, nowUs - packet.Tick * Game.TickUs);
        for (int index = 0; index < packet.Players.Length; index++)
        {
            tap.Add(index + 1, packet.Players[index]);
        }
        tap.RecordReceivedState(packet.Tick);
        Reconcile(packet, packet.Players[id - 1]);
    }

    private void Reconcile(SnapshotPacket packet, Player server)
    {
        Player? predicted = pending.Find(each => each.Tick == packet.Tick)?.Result;
        pending.RemoveAll(each => each.Tick <= packet.Tick);
        if (predicted == server)
        {
            tap.RecordReconcile(packet.Tick, id, ReconcileDecision.Matched, server, predicted,
                packet.LastInput, comparedIntent: packet.Tick);
            return;
        }

        Vector3 shown = me.Position;
        me = fault == Fault.KeepVelocity ? server with { Velocity = me.Velocity } : server;
        Player start = me;
        List<Prediction> replayed = pending.Skip(fault == Fault.ShortReplay ? 1 : 0).ToList();
        foreach (Prediction prediction in replayed)
        {
            Run(prediction, replay: true);
        }
        tap.RecordReconcile(packet.Tick, id,
            predicted == null ? ReconcileDecision.Adopted : ReconcileDecision.Snapped, server,
            predicted, packet.LastInput, predicted == null ? null : packet.Tick,
            replayed.FirstOrDefault()?.Tick, replayed.Count,
            predicted == null ? 0 : Vector3.Distance(shown, me.Position), start);
    }

    /// <summary>Runs far enough ahead of the server for most inputs to reach it in time.</summary>
    private void Predict(long nowUs)
    {
        // A real game measures these.
        long leadUs = 2 * connection.Quality.DelayUs + connection.Quality.JitterUs / 2 + 2 * Game.TickUs;
        long dueTick = (nowUs - transitUs + leadUs) / Game.TickUs;
        tick = tick == 0 ? dueTick - 1 : tick;
        while (tick < dueTick)
        {
            pending.Add(new Prediction(++tick, bot.NextMove(me)));
            tap.RecordIntent(tick, pending[^1].Move, tick);
            Run(pending[^1], replay: false);
            SendInputs(nowUs);
        }
    }

    private void Run(Prediction prediction, bool replay)
    {
        float acceleration = fault == Fault.Speed ? FaultyAcceleration : Game.Acceleration;
        prediction.Result = me = Game.Step(me, prediction.Move, acceleration);
        tap.Add(id, me).RecordPredictedState(prediction.Tick, intent: prediction.Tick, replay);
    }

    private void SendInputs(long nowUs)
    {
        Move[] moves = pending.TakeLast(MostInputsInAPacket).Select(each => each.Move).ToArray();
        var packet = new InputPacket(++sentPackets, tick - moves.Length + 1, moves);
        connection.Up.Send(packet, nowUs);
        tap.RecordPacket(PacketDirection.Up, packet.Bytes, packet.Sequence,
            firstIntent: packet.FirstTick, intentCount: moves.Length);
    }

    private void Draw(long nowUs)
    {
        double renderTick = (double)(nowUs - transitUs - InterpolationDelayUs) / Game.TickUs;
        while (snapshots.Count > 1 && snapshots[1].Tick <= renderTick)
        {
            snapshots.RemoveAt(0);
        }
        SnapshotPacket older = snapshots[0], newer = snapshots[Math.Min(1, snapshots.Count - 1)];
        bool holds = older == newer || renderTick < older.Tick;
        float share = holds ? 0 : (float)((renderTick - older.Tick) / (newer.Tick - older.Tick));
        for (int index = 0; index < older.Players.Length; index++)
        {
            if (index + 1 == id)
            {
                tap.Add(id, me, drawn: DrawnAs.Predicted);
                continue;
            }
            tap.Add(index + 1, Blend(older.Players[index], newer.Players[index], share),
                drawn: holds ? DrawnAs.Held : DrawnAs.Interpolated);
        }
        tap.RecordFrame(renderTick, predictedTick: tick,
            (long)((snapshots[^1].Tick - renderTick) * Game.TickUs), JitterBufferMode.Fixed);
    }

    private static Player Blend(Player older, Player newer, float share) => older with
    {
        Position = Vector3.Lerp(older.Position, newer.Position, share),
        Velocity = Vector3.Lerp(older.Velocity, newer.Velocity, share),
        Rotation = Quaternion.Slerp(older.Rotation, newer.Rotation, share),
    };

    private sealed record Prediction(long Tick, Move Move)
    {
        public Player Result { get; set; }
    }
}
