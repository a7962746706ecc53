using System.Text.Json.Nodes;
using Gusts;

namespace Syncscope.Tests;

internal static class SampleTests
{
    public static void TwentySoundMatchesOnMixedLinksRaiseNoBug(Workshop shop)
    {
        var causes = new HashSet<string>();
        for (int seed = 1; seed <= 20; seed++)
        {
            Expect.That(new Match(seed, Seconds: 20).Play(shop["a.syncdb"]));
            foreach (var finding in shop.Findings("a.syncdb"))
            {
                Expect.That($"{finding["class"]}" is not ("bug" or "cheat" or "suspect"), $"seed {seed} has no {finding}");
                causes.Add($"{finding["cause"]}");
            }
        }
        Expect.That(causes.IsSupersetOf(["server-effect", "intent-late", "buffer-starved"]), "the links and gusts show");
        shop.Syncscope("verify", "a.syncdb");
    }

    /// <summary>Here client 4's first input, number 19, arrives 6 ms after its tick.</summary>
    public static void AFirstInputThatComesLateExplainsItsCorrection(Workshop shop)
    {
        Expect.That(new Match(Seed: 2, Seconds: 1).Play(shop["a.syncdb"]));
        var finding = shop.Findings("a.syncdb", "--client", "4").Single(each => (int)each["corrections"]! > 0);
        Expect.Contains("Input 19 arrived 6 ms late", $"{finding["summary"]}");
    }

    public static void AReplayTellsTheServersRulesFromTheFaultyClients(Workshop shop)
    {
        string[] command = ["replay", "a.syncdb", "--client", "1", "--format", "json", "--timeout", "600"];
        string[] program = [Environment.ProcessPath!, typeof(Match).Assembly.Location, "replay"];
        JsonNode? Replay(string against, params string[] fault) =>
            JsonNode.Parse(shop.Syncscope([.. command, "--against", against, "--", .. program, .. fault]));
        Expect.That(new Match(Seconds: 10, Fault: Fault.Speed).Play(shop["a.syncdb"]));
        Expect.Json("{'agrees_with':'server','server':{'within_rounding':0},'client':{'verdict':'differs'}}", Replay("server"));
        Expect.Json("{'agrees_with':'client','client':{'within_rounding':0}}", Replay("client", "speed"));
    }

    public static void EachPlantedBugIsNamedAndNobodyElseIsAccused(Workshop shop)
    {
        foreach ((Fault fault, string cause) in new[]
        {
            (Fault.Speed, "rules-diverge"), (Fault.ShortReplay, "ack-mismatch"), (Fault.KeepVelocity, "state-not-restored"),
        })
        {
            Expect.That(new Match(Fault: fault).Play(shop["a.syncdb"]));
            var bugs = shop.Findings("a.syncdb").Where(finding => $"{finding["class"]}" == "bug");
            Expect.Equal($"{cause} 1", string.Join(", ", bugs.Select(bug => $"{bug["cause"]} {bug["client"]}").Distinct()));
        }
    }
}
