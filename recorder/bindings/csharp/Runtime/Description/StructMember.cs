using System;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;
using System.Runtime.CompilerServices;
using System.Text.RegularExpressions;

namespace Syncscope
{
    /// <summary>A field of a game's struct, or the one behind an auto-property.</summary>
    internal sealed class StructMember
    {
        private const BindingFlags Instance =
            BindingFlags.Instance | BindingFlags.Public | BindingFlags.NonPublic;

        private readonly bool isPublic, isLeftOut;

        private StructMember(FieldInfo field)
        {
            Field = field;
            Match backing = Regex.Match(field.Name, "^<(.+)>k__BackingField$");
            Name = backing.Success ? backing.Groups[1].Value : field.Name;
            // Stripping may remove an unused property from one side's build, and never its field.
            isPublic = field.IsPublic || backing.Success;
            PropertyInfo? property = field.DeclaringType!.GetProperty(Name, Instance);
            Attribute = field.GetCustomAttribute<RecordedAttribute>()
                ?? property?.GetCustomAttribute<RecordedAttribute>();
            isLeftOut = field.IsDefined(typeof(NotRecordedAttribute))
                || property?.IsDefined(typeof(NotRecordedAttribute)) == true;
        }

        public FieldInfo Field { get; }

        public string Name { get; }

        public RecordedAttribute? Attribute { get; }

        public string RecordedName => Attribute?.Name ?? SnakeCase(Name);

        /// <summary>The type, or what a nullable holds.</summary>
        public Type Type => Nullable.GetUnderlyingType(Field.FieldType) ?? Field.FieldType;

        /// <summary>The elements of a fixed buffer or an inline array, or 0.</summary>
        public int InlineLength => Field.GetCustomAttribute<FixedBufferAttribute>()?.Length
            ?? Type.CustomAttributes
                .Where(each => each.AttributeType.Name == "InlineArrayAttribute")
                .Select(each => (int)each.ConstructorArguments[0].Value)
                .FirstOrDefault();

        /// <summary>The members that are recorded, in the order of their declaration. A struct that
        /// shows none, such as a fixed-point number, is recorded by its private fields.</summary>
        public static List<StructMember> Of(Type type)
        {
            var all = type.GetFields(Instance).Select(field => new StructMember(field)).ToList();
            foreach (PropertyInfo property in type.GetProperties(Instance))
            {
                if (property.IsDefined(typeof(RecordedAttribute))
                    && all.All(member => member.Name != property.Name))
                {
                    throw new NotSupportedException($"{type.Name}.{property.Name} is computed, and "
                        + "only fields and auto-properties can be recorded");
                }
            }
            bool Shows(StructMember member) => member.isPublic || member.Attribute != null;
            bool showsAny = all.Any(Shows);
            return all.Where(member => !member.isLeftOut && (!showsAny || Shows(member))).ToList();
        }

        public static string SnakeCase(string name) => Regex.Replace(
            Regex.Replace(name, @"^m?_+(?=.)|`\d+$", ""),
            @"(?<=[\p{Ll}\d])(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll}{2})", "_").ToLowerInvariant();
    }
}
