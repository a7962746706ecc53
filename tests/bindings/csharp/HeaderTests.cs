using System.Globalization;
using System.Reflection;
using System.Runtime.InteropServices;
using System.Text.RegularExpressions;

namespace Syncscope.Tests;

/// <summary>The header's text says what there is. The C compiler says what its sizes, offsets, types
/// and values are: each test hands it the binding's as static assertions.</summary>
internal static class HeaderTests
{
    private const BindingFlags Instance = BindingFlags.Instance | BindingFlags.Public | BindingFlags.NonPublic;

    private static readonly string Include = Workshop.Source("recorder/capi/include");

    private static readonly string Header = Regex.Replace(
        string.Concat(Directory.GetFiles(Include + "/syncscope").Select(File.ReadAllText)),
        @"/\*.*?\*/", "", RegexOptions.Singleline);

    private static readonly Dictionary<string, string> PublicStructs = new()
    {
        ["syncscope_cost"] = "PacketCost",
        ["syncscope_point"] = "MapPoint",
        ["syncscope_queue_depth"] = "QueueDepth",
        ["syncscope_snapshot_entry"] = "SnapshotEntry",
    };

    /// <summary>How the constants of each enum are spelled in C, after SYNCSCOPE_.</summary>
    private static readonly Dictionary<string, string> Spellings = new()
    {
        ["Native.Status"] = "*",
        ["FieldType"] = "TYPE_*",
        ["FieldRole"] = "ROLE_*",
        ["FieldLayer"] = "LAYER_*",
        ["SeenBy"] = "SEEN_BY_*",
        ["UpAxis"] = "*_UP",
        ["ShapeType"] = "SHAPE_*",
        ["SideRole"] = "*",
        ["ByteCounting"] = "BYTES_*",
        ["TransportKind"] = "TRANSPORT_*",
        ["TickSource"] = "TICKS_*",
        ["RecordKinds"] = "KIND_*",
        ["ConnectionChange"] = "*",
        ["MarkSource"] = "MARK_*",
        ["NameSubject"] = "SUBJECT_*",
        ["LogSeverity"] = "LOG_*",
        ["PacketDirection"] = "*",
        ["PacketFate"] = "FATE_*",
        ["PacketPurpose"] = "PURPOSE_*",
        ["PacketPart"] = "PART_*",
        ["SnapshotCoverage"] = "COVERAGE_*",
        ["SnapshotOutcome"] = "SNAPSHOT_*",
        ["IntentSource"] = "SOURCE_*",
        ["IntentVerdict"] = "VERDICT_*",
        ["ActionPhase"] = "ACTION_*",
        ["RewindClamp"] = "CLAMP_*",
        ["RowChanges"] = "ROW_*",
        ["DrawnAs"] = "DISPLAY_*",
        ["JitterBufferMode"] = "BUFFER_*",
        ["ReconcileDecision"] = "DECISION_*",
    };

    public static void EveryStructHasTheLayoutThatTheCompilerGivesIt(Workshop shop)
    {
        var claims = new List<string>();
        foreach (Match found in Find(@"typedef struct (\w+) \{(.*?)\}"))
        {
            string name = found.Groups[1].Value;
            Type type = Binding(PublicStructs.GetValueOrDefault(name, "Native." + name));
            FieldInfo[] fields = type.GetFields(Instance);
            var members = Regex.Matches(found.Groups[2].Value, @"(\w+)(\[\d+\])?[,;]");
            Expect.Equal($"{name}: {string.Join(' ', members.Select(each => each.Groups[1]))}",
                $"{name}: {string.Join(' ', fields.Select(field => field.Name))}");

            claims.Add($"sizeof({name}) == {Marshal.SizeOf(type)}");
            foreach (FieldInfo field in fields)
            {
                claims.Add($"offsetof({name}, {field.Name}) == {Marshal.OffsetOf(type, field.Name)}");
                claims.Add(SameType($"__typeof__((({name}*)0)->{field.Name})", field.FieldType));
            }
        }
        Compile(shop, claims, atLeast: 500);
    }

    public static void EveryConstantHasTheValueThatTheCompilerGivesIt(Workshop shop)
    {
        static string Plain(string name) => name.Replace("_", "").ToUpperInvariant();
        var ours = Spellings.SelectMany(each => Enum.GetValues(Binding(each.Key)).Cast<Enum>()
                .Select(value => (Name: Plain("SYNCSCOPE" + each.Value.Replace("*", $"{value}")), value)))
            .ToDictionary(each => each.Name, each => Convert.ToInt64(each.value, CultureInfo.InvariantCulture));
        var claims = Find(@"enum \{(.*?)\}")
            .SelectMany(each => Regex.Matches(each.Value, @"SYNCSCOPE_\w+")).Select(each => each.Value)
            .Where(name => name != "SYNCSCOPE_ALL_KINDS") // Only the kinds of format 1.
            .Select(name => ours.TryGetValue(Plain(name), out long value)
                ? $"{name} == {value}"
                : $"!{name} && 0 /* The binding lacks it. */")
            .ToList();
        claims.Add($"SYNCSCOPE_NO_ENTITY == {Tap.NoEntity}u && SYNCSCOPE_NO_CLIENT == {Tap.NoClient}u");
        claims.Add($"SYNCSCOPE_ABSENT == {Binding("Slot").GetField("Absent")!.GetValue(null)}");
        Compile(shop, claims, atLeast: 150);
    }

    public static void EveryFunctionIsDeclaredWithItsParameters(Workshop shop)
    {
        var claims = new List<string>();
        var functions = Find(@"\nSYNCSCOPE_API\s+([\w *]+?)\s+(syncscope_\w+)\((.*?)\);");
        Expect.Equal(Find(@"\nSYNCSCOPE_API").Count, functions.Count);
        foreach (Match found in functions)
        {
            MethodInfo? method = Binding("Native.Functions").GetMethod(found.Groups[2].Value);
            Expect.That(method != null, $"the binding has {found.Groups[2]}");
            Marshal.Prelink(method!);
            string[] types = found.Groups[3].Value.Split(',').Where(each => each != "void")
                .Select(each => Regex.Replace(each.Trim(), @"\w+$", "")).ToArray();
            Expect.Equal($"{method!.Name}/{types.Length}", $"{method.Name}/{method.GetParameters().Length}");
            claims.AddRange(types.Zip(method.GetParameters(), (c, ours) => SameType(c, ours.ParameterType)));
            claims.Add(SameType(found.Groups[1].Value, method.ReturnType));
        }
        Compile(shop, claims, atLeast: 150);
    }

    public static void TheBindingGeneratesNoCodeAndIsNeverCalledBack(Workshop _)
    {
        string image = File.ReadAllText(typeof(Tap).Assembly.Location);
        Expect.Contains("System.Reflection", image);
        foreach (string forbidden in new List<string>
            { "Reflection.Emit", "Linq.Expressions", "MakeGeneric", "FunctionPointerForDelegate" })
        {
            Expect.That(!image.Contains(forbidden), "it does not use " + forbidden);
        }
        Expect.That(!Binding("Native.Functions").GetMethods().SelectMany(each => each.GetParameters())
            .Any(each => each.ParameterType.IsSubclassOf(typeof(Delegate))));
    }

    private static MatchCollection Find(string pattern) => Regex.Matches(Header, pattern, RegexOptions.Singleline);

    private static Type Binding(string name) => typeof(Tap).Assembly.GetType("Syncscope." + name, throwOnError: true)!;

    /// <summary>A C expression that holds if a C type is passed and stored like ours.</summary>
    private static string SameType(string c, Type ours)
    {
        string IsOneOf(params string[] types) =>
            string.Join(" || ", types.Select(each => $"__builtin_types_compatible_p({c}, {each})"));
        bool isPointer = ours.IsPointer || ours.IsByRef;
        Type type = isPointer ? ours.GetElementType()! : ours;
        if (ours == typeof(void) || (isPointer && type == typeof(void)))
        {
            return isPointer ? IsOneOf("const void*") : IsOneOf("void");
        }
        if (type == typeof(IntPtr) || type.IsSubclassOf(typeof(SafeHandle)))
        {
            return $"__builtin_classify_type(({c})0) == __builtin_classify_type(({(isPointer ? "void**" : "void*")})0)";
        }
        type = type.IsEnum ? Enum.GetUnderlyingType(type) : type;
        string[] names = type.Name switch
        {
            "Byte" => ["uint8_t", "char"],
            "Int64" => ["int64_t", "syncscope_value"],
            "UInt16" or "Int32" or "UInt32" or "UInt64" => [type.Name.ToLowerInvariant() + "_t"],
            "UIntPtr" => ["size_t"],
            "Single" => ["float"],
            "Double" => ["double"],
            _ when type.IsNested => [$"char[{Marshal.SizeOf(type)}]"], // A fixed buffer.
            _ => [PublicStructs.FirstOrDefault(each => each.Value == type.Name).Key ?? type.Name],
        };
        return IsOneOf(isPointer ? [.. names.SelectMany(each => new[] { each + "*", $"const {each}*" })] : names);
    }

    private static void Compile(Workshop shop, List<string> claims, int atLeast)
    {
        Expect.That(claims.Count >= atLeast, $"{claims.Count} claims are all of the header");
        File.WriteAllLines(shop["claims.c"], claims.Select(claim => $"_Static_assert({claim}, \"\");")
            .Prepend("#include <syncscope/syncscope.h>"));
        shop.Run("cc", "-fsyntax-only", "-I", Include, "claims.c");
    }
}
