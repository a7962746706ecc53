using System.Numerics;
using System.Runtime.InteropServices;
using Gusts;

namespace Syncscope.Tests;

/// <summary>What a tick's state costs the game's thread, in that thread's CPU time.</summary>
internal static class Benchmark
{
    private const int Rounds = 9;

    public static void Run()
    {
        Console.WriteLine("entities  ids      us a tick: median  worst round  bytes allocated");
        foreach ((int count, bool named) in new[] { (100, false), (100, true), (1000, false) })
        {
            using var shop = new Workshop();
            using var recorder = new Recorder(shop["a.syncdb"], new() { WaitWhenFull = true });
            Tap tap = recorder.AddSide(new ServerSide("m", Game.Description));
            Player[] players = Enumerable.Range(0, count)
                .Select(id => new Player { Name = $"player {id}", Rotation = Quaternion.Identity }).ToArray();

            // The first rounds only give the JIT compiler time to optimise.
            var rounds = Enumerable.Range(0, 2 * Rounds).Select(round => Play(tap, players, named, round)).ToList()[Rounds..];
            Expect.That(recorder.Finish() && recorder.Health.DroppedRecords == 0);
            double[] times = [.. rounds.Select(each => each.Us).Order()];
            Console.WriteLine($"{count,8}  {(named ? "strings" : "numbers")}  {times[Rounds / 2],17:F1}  {times[^1],11:F1}"
                + $"  {rounds.Sum(each => each.Bytes),15}");
        }
    }

    private static (double Us, long Bytes) Play(Tap tap, Player[] players, bool named, int round)
    {
        int ticks = 100_000 / players.Length;
        long bytes = GC.GetAllocatedBytesForCurrentThread();
        double spentUs = 0;
        for (int tick = round * ticks; tick < (round + 1) * ticks; tick++)
        {
            for (int id = 0; id < players.Length; id++)
            {
                players[id] = Game.Step(players[id], new Move(new(MathF.Sin(id + tick / 40), MathF.Cos(id)), tick % 90 == id % 90));
            }
            double startUs = ThreadTimeUs();
            Tap now = tap.At(tick * Game.TickUs);
            for (int id = 0; id < players.Length; id++)
            {
                _ = named ? now.Add(players[id].Name, players[id]) : now.Add(id, players[id]);
            }
            now.RecordServerState(tick);
            spentUs += ThreadTimeUs() - startUs;
        }
        return (spentUs / ticks, GC.GetAllocatedBytesForCurrentThread() - bytes);
    }

    private static unsafe double ThreadTimeUs()
    {
        const int ThreadCpuClock = 3;
        long* time = stackalloc long[2];
        Expect.That(clock_gettime(ThreadCpuClock, time) == 0);
        return time[0] * 1e6 + time[1] / 1e3;
    }

    [DllImport("libc")]
    private static extern unsafe int clock_gettime(int clock, long* time);
}
