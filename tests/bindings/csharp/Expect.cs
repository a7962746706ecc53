using System.Runtime.CompilerServices;
using System.Text.Json.Nodes;

namespace Syncscope.Tests;

internal static class Expect
{
    public static void That(bool holds, [CallerArgumentExpression(nameof(holds))] string what = "")
    {
        if (!holds)
        {
            throw new InvalidOperationException("not so: " + what);
        }
    }

    public static void Equal<T>(T expected, T actual) =>
        That(Equals(expected, actual), $"expected {expected}, got {actual}");

    public static void Contains(string part, string? whole) =>
        That(whole?.Contains(part) == true, $"'{part}' is in '{whole}'");

    /// <summary>Objects may have more members than expected. A null stands for a missing one too.
    /// Single quotes stand for double ones.</summary>
    public static void Json(string expected, JsonNode? actual) =>
        That(Matches(JsonNode.Parse(expected.Replace('\'', '"')), actual),
            $"expected {expected}\ngot {actual?.ToJsonString()}");

    private static bool Matches(JsonNode? expected, JsonNode? actual) => (expected, actual) switch
    {
        (JsonObject wanted, JsonObject got) => wanted.All(each => Matches(each.Value, got[each.Key])),
        (JsonArray wanted, JsonArray got) =>
            wanted.Count == got.Count && wanted.Zip(got, Matches).All(same => same),
        (JsonValue wanted, JsonValue got) when wanted.TryGetValue(out decimal number) =>
            got.TryGetValue(out decimal other) && number == other,
        _ => expected?.ToString() == actual?.ToString(),
    };
}
