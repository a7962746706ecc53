using System.Collections.Concurrent;
using System.Diagnostics;
using System.Text.Json.Nodes;

namespace Syncscope.Tests;

/// <summary>A test's own folder, outside the repository, and the programs that it runs there.</summary>
internal sealed class Workshop : IDisposable
{
    private readonly DirectoryInfo folder = Directory.CreateTempSubdirectory("syncscope ü ");

    /// <summary>What the binding reported. A test fails if it leaves any.</summary>
    public ConcurrentQueue<string> Problems { get; } = new();

    public static string Source(string path) => Path.GetFullPath(path);

    public string this[string name] => Path.Combine(folder.FullName, name);

    public void Dispose() => folder.Delete(recursive: true);

    public void ExpectProblem(string part) =>
        Expect.Contains(part, Problems.TryDequeue(out string? problem) ? problem : "no problem");

    public (int ExitCode, string Output, string Errors) Start(string program, params string[] arguments)
    {
        using Process process = Process.Start(new ProcessStartInfo(program, arguments)
        {
            WorkingDirectory = folder.FullName,
            RedirectStandardOutput = true,
            RedirectStandardError = true,
        })!;
        Task<string> errors = process.StandardError.ReadToEndAsync();
        string output = process.StandardOutput.ReadToEnd();
        process.WaitForExit();
        return (process.ExitCode, output, errors.Result);
    }

    /// <summary>The output of a program that must succeed.</summary>
    public string Run(string program, params string[] arguments)
    {
        (int exitCode, string output, string errors) = Start(program, arguments);
        Expect.That(exitCode == 0,
            $"{program} {string.Join(' ', arguments)} exits with 0, not {exitCode}\n{output}{errors}");
        return output;
    }

    public string Syncscope(params string[] arguments) => Run(Source("build/bin/syncscope"), arguments);

    public List<JsonNode> Findings(params string[] files) =>
        JsonNode.Parse(Syncscope(["analyze", .. files, "--format", "json"]))!["findings"]!
            .AsArray().Select(each => each!).ToList();

    /// <summary>A recording's JSON Lines, by the kind of record.</summary>
    public ILookup<string, JsonNode> Export(string file)
    {
        Syncscope("export", file, "-o", file + ".jsonl");
        return File.ReadLines(this[file + ".jsonl"]).Select(line => JsonNode.Parse(line)!)
            .ToLookup(line => (string)line["record"]!);
    }

    /// <summary>Records one side, at the time 1,000, and reads it back.</summary>
    public ILookup<string, JsonNode> Record(SideInfo side, Action<Tap> play)
    {
        string file = this[$"{Guid.NewGuid()}.syncdb"];
        using (var recorder = new Recorder(file))
        {
            play(recorder.AddSide(side).At(1000));
        }
        return Export(file);
    }
}
