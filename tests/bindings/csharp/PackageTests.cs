using System.Text.Json.Nodes;
using System.Text.RegularExpressions;

namespace Syncscope.Tests;

/// <summary>They use the packages in build/packages, which scripts/test_csharp.sh makes first.</summary>
internal static class PackageTests
{
    private static readonly string Packages = Workshop.Source("build/packages");
    private static readonly string Dotnet = Workshop.Source("scripts/dotnet.sh");

    public static void TheManualsProgramInstallsThePackageAndFindsItsBug(Workshop shop)
    {
        string version = shop.Syncscope("--version").Split(' ')[^1].Trim();
        string program = Regex.Matches(File.ReadAllText("docs/csharp.md"), "```csharp\n(.*?)```", RegexOptions.Singleline)
            .Single(block => block.Value.Contains("using Syncscope;")).Groups[1].Value;
        File.WriteAllText(shop["Program.cs"], program);
        File.WriteAllText(shop["Ships.csproj"], $"""
            <Project Sdk="Microsoft.NET.Sdk">
              <PropertyGroup><OutputType>Exe</OutputType><TargetFramework>net8.0</TargetFramework></PropertyGroup>
              <ItemGroup><PackageReference Include="Syncscope" Version="[{version}]" /></ItemGroup>
            </Project>
            """);
        shop.Run(Dotnet, "build", "--source", Packages, "--packages", "installed", "--output", "out");
        shop.Run(Dotnet, "out/Ships.dll");
        Expect.Json("{'cause':'rules-diverge','client':1,'field':'position_x'}", shop.Findings("ships.syncdb")[0]);

        // Without the C library the game still runs.
        Directory.Delete(shop["out/runtimes"], recursive: true);
        (int exitCode, _, string errors) = shop.Start(Dotnet, "out/Ships.dll");
        Expect.Equal(0, exitCode);
        Expect.Contains("Syncscope: cannot load libsyncscope", errors);
    }

    /// <summary>With Unity's language version and symbols, and stand-ins for its two functions.</summary>
    public static void TheUnityPackageCompilesByItself(Workshop shop)
    {
        string package = Path.Combine(Packages, "com.syncscope.recorder");
        Expect.Contains($"{JsonNode.Parse(File.ReadAllText(package + "/package.json"))!["version"]}", shop.Syncscope("--version"));
        Expect.Json("{'allowUnsafeCode':true}", JsonNode.Parse(File.ReadAllText(package + "/Runtime/Syncscope.asmdef")));
        Expect.That(File.Exists(package + "/Plugins/x86_64/libsyncscope.so"));
        File.WriteAllText(shop["Unity.cs"], """
            namespace UnityEngine { static class Debug { public static void LogWarning(object message) { } } }
            namespace Unity.Collections.LowLevel.Unsafe
            {
                static class UnsafeUtility { public static ref T As<U, T>(ref U from) => throw null!; }
            }
            """);
        File.WriteAllText(shop["Unity.csproj"], $"""
            <Project Sdk="Microsoft.NET.Sdk">
              <PropertyGroup>
                <TargetFramework>netstandard2.1</TargetFramework><LangVersion>9</LangVersion>
                <AllowUnsafeBlocks>true</AllowUnsafeBlocks><DefineConstants>UNITY_2021_3_OR_NEWER</DefineConstants>
                <CompilerResponseFile>{package}/Runtime/csc.rsp</CompilerResponseFile>
                <TreatWarningsAsErrors>true</TreatWarningsAsErrors>
              </PropertyGroup>
              <ItemGroup><Compile Include="{package}/**/*.cs" /></ItemGroup>
            </Project>
            """);
        shop.Run(Dotnet, "build");
    }
}
