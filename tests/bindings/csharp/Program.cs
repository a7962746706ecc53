// Runs every public method of every class whose name ends in "Tests", or those whose name contains
// the argument. Start it in the repository's root. The SDK comes with no test framework.

using System.Reflection;
using Syncscope;
using Syncscope.Tests;

if (args is ["--bench"])
{
    Benchmark.Run();
    return 0;
}

var tests = Assembly.GetExecutingAssembly().GetTypes()
    .Where(type => type.Name.EndsWith("Tests", StringComparison.Ordinal))
    .SelectMany(type => type.GetMethods(BindingFlags.Public | BindingFlags.Static))
    .Select(method => (Name: $"{method.DeclaringType!.Name}.{method.Name}", Method: method))
    .Where(test => test.Name.Contains(args.FirstOrDefault() ?? "", StringComparison.OrdinalIgnoreCase))
    .ToList();
int failures = 0;
foreach ((string name, MethodInfo method) in tests)
{
    using var workshop = new Workshop();
    Problems.Handler = workshop.Problems.Enqueue;
    try
    {
        method.Invoke(null, [workshop]);
        Expect.Equal("", string.Join('\n', workshop.Problems));
        Console.WriteLine($"ok    {name}");
    }
    catch (Exception error)
    {
        failures++;
        Console.WriteLine($"FAIL  {name}\n{error.GetBaseException()}\n{string.Join('\n', workshop.Problems)}");
    }
}
Console.WriteLine($"{tests.Count - failures} of {tests.Count} C# tests passed.");
return failures == 0 && tests.Count > 0 ? 0 : 1;
