// The two messages, and a simulated link that delays, reorders and loses them.

namespace Gusts;

/// <summary>The newest inputs that the server has not acked, so that a loss costs none.</summary>
internal sealed record InputPacket(long Sequence, long FirstTick, Move[] Moves)
{
    public int Bytes => 40 + 9 * Moves.Length;
}

/// <summary>All players after a tick. Player n has the id n + 1, and so has its client.</summary>
internal sealed record SnapshotPacket(long Sequence, long Tick, long? LastInput, Player[] Players)
{
    public int Bytes => 44 + 42 * Players.Length;
}

/// <summary>One way's least delay, the most that jitter adds, and the share that is lost.</summary>
internal sealed record LinkQuality(string Name, long DelayUs, long JitterUs, double Loss)
{
    public static readonly LinkQuality[] All =
    [
        new("lan", 1_000, 500, 0),
        new("broadband", 25_000, 5_000, 0.005),
        new("wifi", 35_000, 30_000, 0.02),
        new("mobile", 60_000, 60_000, 0.04),
        new("awful", 120_000, 120_000, 0.1),
    ];
}

internal sealed class Link<T>(LinkQuality quality, Random random)
{
    private readonly PriorityQueue<T, long> inFlight = new();
    private bool losing;

    public void Send(T packet, long nowUs)
    {
        // Losses come in bursts, of three on average.
        losing = random.NextDouble() < (losing ? 2.0 / 3 : quality.Loss / 3);
        if (!losing)
        {
            double jitter = Math.Pow(random.NextDouble(), 3) * quality.JitterUs;
            inFlight.Enqueue(packet, nowUs + quality.DelayUs + (long)jitter);
        }
    }

    public IEnumerable<T> Receive(long nowUs)
    {
        while (inFlight.TryPeek(out _, out long dueUs) && dueUs <= nowUs)
        {
            yield return inFlight.Dequeue();
        }
    }
}

internal sealed class Connection(LinkQuality quality, Random random)
{
    public LinkQuality Quality => quality;

    public Link<InputPacket> Up { get; } = new(quality, random);

    public Link<SnapshotPacket> Down { get; } = new(quality, random);
}
