using System.Runtime.CompilerServices;
using static Syncscope.Tests.RecordTests;

namespace Syncscope.Tests;

internal static class RecorderTests
{
    public static void ARecorderThatCannotStartSaysWhyAndIgnoresRecords(Workshop shop)
    {
        File.WriteAllText(shop["taken.syncdb"], "precious");
        using var recorder = new Recorder(shop["taken.syncdb"]);
        Tap tap = recorder.AddSide(new ServerSide("m", Game));
        PlayServer(tap);
        PlayClient(default);
        shop.ExpectProblem("taken.syncdb");
        Expect.That(!tap.IsRecording && recorder.Path == null && !recorder.Finish());
        Expect.Equal("precious", File.ReadAllText(shop["taken.syncdb"]));
    }

    public static void AFaultyRecordLeavesAGapAndIsReportedOnce(Workshop shop)
    {
        using var recorder = new Recorder(shop["a.syncdb"]);
        Tap tap = recorder.AddSide(new ServerSide("m", Game)).At(5);
        for (int tick = 1; tick <= 3; tick++)
        {
            tap.RecordSnapshot(tick);
            tap.RecordPacket((PacketDirection)9, 10);
            tap.Add(1, new Boom(1)).Add(2, new Rock(2)).RecordServerState(tick);
        }
        shop.ExpectProblem("dropped a Snapshot record: it names no client; record it on tap.For(client)");
        shop.ExpectProblem("dropped a Packet record: an enum member");
        shop.ExpectProblem("Boom is left out, as the side's description lacks .Kind<Boom>()");
        Expect.Equal(0, shop.Problems.Count);
        recorder.Dispose();
        shop.Problems.Clear(); // The writer tells of the gaps too.
        Expect.Equal(6, recorder.Health.DroppedRecords);

        var records = shop.Export("a.syncdb");
        Expect.Equal("snapshot packet", string.Join(' ', records["gap"].Select(gap => gap["kinds"]![0]).Take(2)));
        Expect.Json("{'tick':3,'rows':[{'id':2}]}", records["server_state"].Last());
    }

    public static void EntitiesThatAreNeverRecordedTakeBoundedMemory(Workshop shop)
    {
        var records = shop.Record(new ServerSide("m", Game), tap =>
        {
            for (int id = 0; id < 1_100_000; id++)
            {
                tap.Add(id, new Ship(default, Hat: null!));
            }
            tap.RecordServerState(1);
            tap.Add(1, new Rock(1)).RecordServerState(2);
        });
        shop.ExpectProblem("the entities that were added take more than 32 MB");
        shop.Problems.Clear();
        Expect.Json("{'tick':2,'rows':[{'id':1}]}", records["server_state"].Single());
    }

    public static void AHandlerThatThrowsDoesNotReachTheGame(Workshop shop)
    {
        Problems.Handler = _ => throw new InvalidOperationException();
        using var recorder = new Recorder(null!);
        Expect.Contains("the path is empty", recorder.Health.Problem);
        using var flight = new FlightRecorder(null!);
        Expect.That(flight.Health.Failing && flight.TakeClip() == null && flight.TakeMark() == null);
    }

    public static void ThreadsMayShareATapEvenWhileItIsDisposedOf(Workshop shop)
    {
        const int Threads = 4, Each = 2000;
        var recorder = new Recorder(shop["a.syncdb"], new() { WaitWhenFull = true });
        Tap tap = recorder.AddSide(new ServerSide("m", Game)).At(1);
        using var done = new CountdownEvent(Threads);
        var threads = Enumerable.Range(0, Threads).Select(number => new Thread(() =>
        {
            for (int line = 0; line < Each; line++)
            {
                tap.RecordLog(LogSeverity.Info, $"{number} {line}");
            }
            done.Signal();
            while (tap.IsRecording)
            {
                tap.RecordCounter("late", 1);
                Thread.Yield();
            }
            PlayServer(tap);
        })).ToList();
        threads.ForEach(thread => thread.Start());
        done.Wait();
        recorder.Dispose();
        threads.ForEach(thread => thread.Join());
        recorder.Dispose();
        Expect.Equal(Threads * Each, shop.Export("a.syncdb")["log"].Select(line => $"{line["text"]}").Distinct().Count());
    }

    public static void ATapKeepsItsRecorderAndAForgottenOneFinishesItsFile(Workshop shop)
    {
        static void Collect()
        {
            GC.Collect();
            GC.WaitForPendingFinalizers();
        }
        [MethodImpl(MethodImplOptions.NoInlining)]
        Tap Open() => new Recorder(shop["a.syncdb"]).AddSide(new ServerSide("m", Game));
        [MethodImpl(MethodImplOptions.NoInlining)]
        void Play()
        {
            Tap tap = Open();
            Collect();
            tap.RecordRound("kept");
        }
        Play();
        Collect();
        Expect.Json("{'name':'kept'}", shop.Export("a.syncdb")["round"].Single());
    }

    public static void AClipsSenderIsNamedAsItsTapWas(Workshop shop)
    {
        static byte[] ClipOf(Func<Tap, Tap> name)
        {
            using var flight = new FlightRecorder(new ClientSide("m", Game));
            Tap tap = name(flight.Tap.At(50_000));
            tap.RecordConnection(ConnectionChange.Connected);
            tap.RecordMark("here");
            Expect.That(flight.Finish());
            return flight.TakeClip()!;
        }

        const ulong Account = 76_561_197_960_287_930;
        using var folder = new RecordingFolder(shop["reports"]);
        Expect.That(folder.Store(ClipOf(tap => tap.For("xK3_a")), "m", "xK3_a") != null);
        Expect.That(folder.Store(ClipOf(tap => tap.For(Account)), "m", Account) != null);
        Expect.That(folder.Store(ClipOf(tap => tap.For(-7)), "m", -7) != null);
        Expect.That(folder.Store(ClipOf(tap => tap.For("xK3_a")), "m", "xK3_b") == null);
        shop.ExpectProblem("another side");
    }

    public static void ACorrectionBecomesAClipInTheServersFolder(Workshop shop)
    {
        using var flight = new FlightRecorder(new ClientSide("m", Game, 4),
            new() { Keep = TimeSpan.FromSeconds(3), CorrectionThreshold = 2, WaitWhenFull = true });
        for (int tick = 1; tick <= 400; tick++)
        {
            Tap tap = flight.Tap.At(tick * 50_000);
            tap.Add(1, new Ship(new(tick, 0))).RecordPredictedState(tick);
            tap.RecordReconcile(tick, 1, ReconcileDecision.Snapped, new Ship(new(tick == 390 ? 3 : 1, 0)), default(Ship));
        }
        CorrectionMark? mark = flight.TakeMark();
        Expect.That(mark is { Tick: 390, TimeUs: 19_500_000, Text.Length: > 0 } && flight.TakeMark() == null);
        Expect.That(flight.Finish());
        byte[] clip = flight.TakeClip()!;

        using var folder = new RecordingFolder(shop["reports"]);
        Expect.That(folder.Store(clip, "m", client: 5) == null && folder.Problem != null);
        shop.ExpectProblem("client");
        var ticks = shop.Export(folder.Store(clip, "m", client: 4)!)["predicted_state"].Select(each => (int)each["tick"]!).ToList();
        Expect.That(ticks[0] is > 280 and <= 330 && ticks[^1] == 400, $"the clip has the last 3 s, not {ticks[0]}..{ticks[^1]}");

        using Recorder recorder = folder.Record(new ServerSide("m", Game), out Tap server);
        folder.Dispose();
        server.RecordRound("outlives");
        Expect.That(recorder.Finish());
        Expect.Equal(1, shop.Export(recorder.Path!)["round"].Count());
        Expect.That(folder.Store(clip) == null);
        shop.ExpectProblem("the folder is not open");
    }
}
