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
