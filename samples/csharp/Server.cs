using System.Numerics;
using Syncscope;

namespace Gusts;

/// <summary>Runs one input of each client in each tick, and repeats the last for one that is missing.
/// </summary>
internal sealed class Server
{
    public const RecordKinds Supplies = RecordKinds.Connection | RecordKinds.Control
        | RecordKinds.Packet | RecordKinds.Intent | RecordKinds.IntentApplied | RecordKinds.Influence
        | RecordKinds.Snapshot | RecordKinds.ServerState;

    private const int TicksPerSnapshot = 2;
    private const double GustsPerSecond = 0.15;

    private static readonly ushort[] GustFields =
        Game.Description.FieldsOf<Player>(nameof(Player.Velocity));

    private readonly Random random;
    private readonly Player[] players;
    private readonly ClientSlot[] clients;
    private Tap tap;
    private long tick;

    public Server(Tap tap, Connection[] connections, Random random)
    {
        (this.tap, this.random) = (tap.At(0), random);
        clients = connections.Select((each, index) => new ClientSlot((uint)index + 1, each)).ToArray();
        players = clients.Select(client => new Player
        {
            Position = new Vector3(6f * client.Id - 18, 0, 0),
            Rotation = Quaternion.Identity,
            OnGround = true,
            Team = client.Id % 2 == 0 ? Team.Red : Team.Blue,
            Name = $"{client.Connection.Quality.Name} {client.Id}",
        }).ToArray();
        foreach (ClientSlot client in clients)
        {
            this.tap.For(client.Id).RecordConnection(ConnectionChange.Connected);
            this.tap.For(client.Id).RecordControl(fromTick: 1, [client.Id]);
        }
    }

    public void Update(long nowUs)
    {
        tap = tap.At(nowUs);
        foreach (ClientSlot client in clients)
        {
            foreach (InputPacket packet in client.Connection.Up.Receive(nowUs))
            {
                Receive(client, packet);
            }
        }
        if (nowUs >= (tick + 1) * Game.TickUs)
        {
            Step();
            if (tick % TicksPerSnapshot == 0)
            {
                SendSnapshots(nowUs);
            }
        }
    }

    private void Receive(ClientSlot client, InputPacket packet)
    {
        Tap sender = tap.For(client.Id);
        sender.RecordPacket(PacketDirection.Up, packet.Bytes, packet.Sequence,
            firstIntent: packet.FirstTick, intentCount: packet.Moves.Length);
        long number = packet.FirstTick;
        foreach (Move move in packet.Moves)
        {
            if (client.Moves.TryAdd(number, move))
            {
                sender.RecordIntent(number, move, tick: number);
            }
            number++;
        }
    }

    private void Step()
    {
        tick++;
        foreach (ClientSlot client in clients)
        {
            ref Player player = ref players[client.Id - 1];
            player = Game.Step(player, NextMove(client));
            if (random.NextDouble() < GustsPerSecond / Game.TickRate)
            {
                player.Velocity += new Vector3(random.Next(-12, 13), 4, random.Next(-12, 13));
                tap.RecordInfluence(tick, client.Id, GustFields, "gust");
            }
            tap.Add(client.Id, player);
        }
        tap.RecordServerState(tick);
    }

    private Move NextMove(ClientSlot client)
    {
        Tap of = tap.For(client.Id);
        if (client.Moves.TryGetValue(tick, out Move move))
        {
            client.LastRun = tick;
            of.RecordIntentApplied(tick, sequence: tick);
            return move;
        }
        if (client.LastRun is long last)
        {
            of.RecordIntentApplied(tick, sequence: tick, IntentSource.Repeated, repeated: last);
            return client.Moves[last];
        }
        of.RecordIntentApplied(tick, sequence: null, IntentSource.Idle);
        return default;
    }

    private void SendSnapshots(long nowUs)
    {
        foreach (ClientSlot client in clients)
        {
            var packet = new SnapshotPacket(
                tick / TicksPerSnapshot, tick, client.LastRun == null ? null : tick, [.. players]);
            client.Connection.Down.Send(packet, nowUs);
            Tap to = tap.For(client.Id);
            to.RecordPacket(PacketDirection.Down, packet.Bytes, packet.Sequence, snapshotTick: tick);
            to.RecordSnapshot(tick, packet.Sequence, packet.LastInput);
        }
    }

    private sealed record ClientSlot(uint Id, Connection Connection)
    {
        public Dictionary<long, Move> Moves { get; } = [];

        /// <summary>The newest input that came in time.</summary>
        public long? LastRun { get; set; }
    }
}
